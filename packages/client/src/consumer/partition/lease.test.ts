import { encodeBatch, KafkaError, seededRandom, VirtualClock } from '@tidemark/shared'
import { expect, it } from 'vitest'
import { ByteBudget } from './byte-budget.ts'
import { Lease } from './lease.ts'
import { Pauses } from './pauses.ts'
import { Throughput } from './throughput.ts'

function rig(limitBytes = 1 << 20) {
  const failures: KafkaError[] = []
  const budget = new ByteBudget(limitBytes)
  const throughput = new Throughput(new VirtualClock())
  const host = {
    budget,
    throughput,
    wantsFetch: () => undefined,
    fail: (error: KafkaError) => void failures.push(error),
  }
  const lease = (nextOffset = 0n) => new Lease(host, new Pauses(), { topic: 't', partition: 0, nextOffset })
  return { failures, budget, lease }
}

/** Takes records and finishes them. */
function work(lease: Lease, maxRecords: number) {
  const chunk = lease.take(maxRecords)
  if (chunk !== null) lease.finish(chunk, 0, chunk.records.length)
  return chunk?.records ?? []
}

const batch = (base: number, count: number, fields = {}, size = 4) =>
  encodeBatch(
    Array.from({ length: count }, (_, index) => ({ value: `${base + index}`.padEnd(size), timestampMs: 0 })),
    { baseOffset: BigInt(base), ...fields },
  ).bytes

it('gives the leader epoch of the data just before an offset', () => {
  const lease = rig().lease()
  lease.buffer.append(
    'b:1',
    Buffer.concat([batch(0, 2, { leaderEpoch: 3 }), batch(2, 2, { leaderEpoch: 5 })]),
    [],
    true,
  )
  while (lease.readable) work(lease, 10)
  expect([0n, 1n, 2n, 3n, 4n].map((offset) => lease.buffer.leaderEpochAt(offset))).toEqual([null, 3, 3, 5, 5])
})

it('WIRE-13 ignores a partial last batch, but not one that would be fetched for ever', () => {
  const { lease, failures } = rig()
  const stub = batch(2, 2).subarray(0, 40)
  const reading = lease()
  reading.buffer.append('b:1', Buffer.concat([batch(0, 2), stub]), [], true)
  reading.buffer.append('b:1', stub, [], false)
  expect([reading.buffer.fetchOffset, reading.fetchable]).toEqual([2n, true])
  reading.buffer.append('b:1', stub, [], true)
  expect([work(reading, 10).length, failures]).toEqual([2, []])
  expect([work(reading, 10), failures]).toMatchObject([
    [],
    [{ code: 'CORRUPT_MESSAGE', offset: 2n, broker: 'b:1' }],
  ])
})

it('closes other leases’ decompressed batches under pressure, and reopens them in place', () => {
  const { lease, budget } = rig(50_000)
  const leases = Array.from({ length: 10 }, () => lease())
  for (const each of leases) each.buffer.append('b:1', batch(0, 40, { compression: 'gzip' }, 1000), [], true)
  for (let offset = 0n; offset < 40n; offset += 10n) {
    for (const each of leases) expect(work(each, 10)[0]?.offset).toBe(offset)
    expect(budget.usedBytes).toBeLessThan(100_000)
  }
  expect(budget.usedBytes).toBe(0)
})

it('frees every byte when it ends, and counts none afterwards', () => {
  const { lease, budget } = rig()
  const ending = lease()
  ending.buffer.append('b:1', batch(0, 5, { compression: 'gzip' }), [], true)
  const chunk = ending.take(1)
  ending.end(new KafkaError('CLOSED', 'closed'))
  ending.finish(chunk, 0)
  expect([budget.usedBytes, ending.signal.aborted, work(ending, 1)]).toEqual([0, true, []])
})

it('never throws, skips or alters a record when one byte that the checksum covers is damaged', () => {
  const random = seededRandom(1)
  for (let run = 0; run < 500; run++) {
    const batches = [batch(0, 3), batch(3, 3, { compression: 'gzip' }), batch(6, 3)]
    const index = Math.floor(random.next() * 3)
    const victim = batches[index] as Buffer
    const at = 16 + Math.floor(random.next() * (victim.length - 16))
    victim[at] = (victim[at] as number) ^ (1 + Math.floor(random.next() * 255))
    const { lease, failures } = rig()
    const reading = lease()
    const values: number[] = []
    for (let fetches = 0; fetches < 3 && failures.length === 0; fetches++) {
      reading.buffer.append(
        'b:1',
        Buffer.concat(batches.slice(Number(reading.buffer.fetchOffset) / 3)),
        [],
        true,
      )
      while (reading.readable) values.push(...work(reading, 2).map(({ value }) => Number(value)))
    }
    expect(values).toEqual(Array.from({ length: index * 3 }, (_, offset) => offset))
    expect(failures).toMatchObject([{ offset: BigInt(index * 3), retriable: false }])
  }
})
