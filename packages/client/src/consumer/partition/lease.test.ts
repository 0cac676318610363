import { gunzipSync, gzipSync } from 'node:zlib'
import {
  COMPRESSIONS,
  encodeBatch,
  encodeMarker,
  KafkaError,
  placeBatch,
  readBatch,
  sealBatch,
  seededRandom,
  VirtualClock,
} from '@tidemark/shared'
import { expect, it } from 'vitest'
import { range } from '../../../../shared/src/testing/numbers.ts'
import { ByteBudget } from './byte-budget.ts'
import { FramePool } from './frame-pool.ts'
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

const drain = (lease: Lease, maxRecords: number) => {
  const records = []
  while (lease.readable) records.push(...work(lease, maxRecords))
  return records
}
const numbersIn = (records) => records.map(({ offset, value }) => [Number(offset), Number(value)])
const pairs = (offsets: number[]) => offsets.map((offset) => [offset, offset])
const small = (compression) => range(0, 100).map((index) => batch(3 * index, 3, { compression }, 40))

it.each(COMPRESSIONS)('takes many small batches at once, and from the middle of one (%s)', (compression) => {
  for (const maxRecords of [1, 7, 512]) {
    const reading = rig(16 << 20).lease(4n)
    reading.buffer.append('b:1', Buffer.concat(small(compression).slice(1)), [], true)
    const first = work(reading, maxRecords)
    expect(first.length).toBeGreaterThanOrEqual(Math.min(maxRecords, 150))
    expect(numbersIn([...first, ...drain(reading, maxRecords)])).toEqual(pairs(range(4, 300)))
  }
})

it.each(COMPRESSIONS)('leaves out the aborted among small batches (%s)', (compression) => {
  const reading = rig(16 << 20).lease()
  const log = range(0, 40).flatMap((index) => {
    const producer = { producerId: BigInt(index % 2), producerEpoch: 0 }
    const outcome = index % 2 === 0 ? 'commit' : 'abort'
    const marker = encodeMarker({ ...producer, outcome, coordinatorEpoch: 0, timestampMs: 0 })
    placeBatch(marker, BigInt(2 * index + 1), -1)
    return [batch(2 * index, 1, { ...producer, compression, transactional: true }), marker.bytes]
  })
  const aborted = range(0, 20).map((index) => ({ producerId: 1n, firstOffset: BigInt(4 * index + 2) }))
  reading.buffer.append('b:1', Buffer.concat(log), aborted, true)
  expect(numbersIn(drain(reading, 512))).toEqual(pairs(range(0, 20).map((index) => 4 * index)))
  expect(reading.checkpoint().nextOffset).toBe(80n)
})

/** The batch with other bytes for its records, and a checksum that fits them. */
const restored = (bytes: Buffer, change: (stored: Buffer) => Buffer) =>
  sealBatch(Buffer.concat([bytes.subarray(0, 61), change(bytes.subarray(61))]), readBatch(bytes)).bytes

it.each(COMPRESSIONS)(
  'stops at a small batch that is cut short, after those before it (%s)',
  (compression) => {
    const { lease, failures } = rig(16 << 20)
    const reading = lease()
    const log = small(compression)
    log[20] = restored(log[20], (stored) => stored.subarray(0, -6))
    reading.buffer.append('b:1', Buffer.concat(log), [], true)
    expect(numbersIn(drain(reading, 512))).toEqual(pairs(range(0, 60)))
    expect(failures).toMatchObject([{ code: 'CORRUPT_MESSAGE', offset: 60n }])
  },
)

it('reads small gzip batches that have padding, or several members', () => {
  const reading = rig(16 << 20).lease()
  const log = small('gzip')
  log[5] = restored(log[5], (stored) => Buffer.concat([stored, Buffer.alloc(4)]))
  log[80] = restored(log[80], (stored) => {
    const plain = gunzipSync(stored)
    return Buffer.concat([gzipSync(plain.subarray(0, 50)), gzipSync(plain.subarray(50))])
  })
  reading.buffer.append('b:1', Buffer.concat(log), [], true)
  expect(numbersIn(drain(reading, 512))).toEqual(pairs(range(0, 300)))
})

it('reads on in a batch whose frame has gone to another response', () => {
  const frames = new FramePool()
  const reading = rig().lease()
  const bytes = Buffer.concat([batch(0, 10), batch(10, 10)])
  const frame = frames.allocate(8 << 20)
  reading.buffer.append('b:1', frame.subarray(0, bytes.copy(frame)), [], true, frames)
  const first = work(reading, 3)
  frames.tidy(0)
  frame.fill(0, 0, bytes.length)
  expect(numbersIn([...first, ...drain(reading, 4)])).toEqual(pairs(range(0, 20)))
})
