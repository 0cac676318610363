import { type BatchHeader, COMPRESSIONS, encodeBatch, encodeMarker, sealBatch } from '@tidemark/shared'
import { describe, expect, it, vi } from 'vitest'
import { range } from '../../../../shared/src/testing/numbers.ts'
import { BatchBuffer } from '../partition/batch-buffer.ts'
import { consume, offsets, world } from '../testing/world.ts'

const t0 = { topic: 't', partition: 0 }
const batch = (at: number[], fields: Partial<BatchHeader> = {}) =>
  encodeBatch(
    at.map((offset) => ({ offset: BigInt(offset), value: 'x', timestampMs: 1_893_456_000_000 })),
    { baseOffset: BigInt(at[0] ?? 0), ...fields },
  ).bytes
const inTransaction = (producerId: bigint, at: number[]) =>
  batch(at, { producerId, producerEpoch: 0, baseSequence: 0, transactional: true })
const marker = (producerId: bigint, outcome: 'abort' | 'commit') =>
  encodeMarker({ outcome, producerId, producerEpoch: 0, coordinatorEpoch: 0, timestampMs: 1_893_456_000_000 })
    .bytes

describe('unusual logs', () => {
  it('F9 a thinned batch and an empty one are passed over', async () => {
    const w = await world()
    const thinned = batch([2], { baseOffset: 0n, lastOffsetDelta: 9 })
    const empty = batch([], { baseOffset: 10n, lastOffsetDelta: 4 })
    await w.cluster.appendBatches('t', 0, Buffer.concat([thinned, empty, batch([20])]))
    const consumer = await w.start({ maxPartitionFetchBytes: 1, onAssigned: (_, self) => self.seek(t0, 5n) })
    expect(offsets(await w.read(consumer, 1))).toEqual([20])
  })

  it.each([
    ['read_committed', 0n, [6, 7]],
    ['read_committed', 2n, [6, 7]],
    ['read_uncommitted', 0n, [0, 1, 3, 4, 6, 7]],
  ] as const)('F10 %s from offset %s delivers %j and ends with no lag', async (isolation, from, expected) => {
    const w = await world()
    const log = [
      [inTransaction(1n, [0, 1]), marker(1n, 'abort')],
      [inTransaction(2n, [3, 4]), marker(2n, 'abort')],
      [inTransaction(1n, [6, 7]), marker(1n, 'commit')],
    ]
    await w.cluster.appendBatches('t', 0, Buffer.concat(log.flat()))
    const consumer = await w.start({ isolation, onAssigned: (_, self) => self.seek(t0, from) })
    const seen = consume(consumer)
    await w.until(() => w.committed() === 9n)
    expect(seen).toEqual(expected.map((offset) => `t-0@${offset}`))
    expect(consumer.metrics().lag).toBe(0n)
  })

  it('F17 every codec decodes with no setup', async () => {
    const w = await world()
    for (const compression of COMPRESSIONS)
      await w.cluster.append('t', [{ value: compression }], { compression })
    // One raw snappy block, as librdkafka writes it: the length, then a single literal.
    const plain = encodeBatch([{ value: 'raw', timestampMs: w.clock.now() }])
    const records = plain.bytes.subarray(61)
    const raw = Buffer.concat([
      plain.bytes.subarray(0, 61),
      Buffer.from([records.length, (records.length - 1) << 2]),
      records,
    ])
    await w.cluster.appendBatches('t', 0, sealBatch(raw, { ...plain, compression: 'snappy' }).bytes)
    const values = (await w.read(await w.start(), 6)).map(({ value }) => value?.toString())
    expect(values).toEqual([...COMPRESSIONS, 'raw'])
  })

  it('a failed checksum stops the consumer at that batch, naming broker, partition and offset', async () => {
    const w = await world()
    await w.cluster.append('t', [{ value: 'good' }, { value: 'POISON' }, { value: 'later' }], {
      recordsPerBatch: 1,
    })
    const { transport } = w.runtime
    const connect = transport.connect.bind(transport)
    transport.connect = (address, options, listener) =>
      connect(address, options, {
        ...listener,
        onFrame(frame) {
          if (frame.includes('POISON')) frame.write('p', frame.indexOf('POISON'))
          listener.onFrame(frame)
        },
      })
    const consumer = await w.start()
    const seen = consume(consumer)
    const subject = { code: 'CORRUPT_MESSAGE', broker: w.cluster.brokers[0], ...t0, offset: 1n }
    await expect(w.run(consumer.closed)).rejects.toMatchObject(subject)
    expect([seen, w.committed()]).toEqual([['t-0@0'], 1n])
  })
})

describe('fetching', () => {
  it('follows leaders through moves, stops and dropped connections, in order and once', async () => {
    const w = await world({ nodes: 3, topics: { t: 3 } })
    const seen = consume(await w.start())
    const disturbances = [
      () => w.cluster.moveLeader('t', 0, 3),
      () => w.cluster.node(3).stop(),
      () => w.cluster.node(1).disconnect(),
      () => w.cluster.fault({ api: 'Fetch', times: 3 }, { error: 'FETCH_SESSION_ID_NOT_FOUND' }),
      () => w.cluster.node(3).start(),
    ]
    for (const [round, disturb] of disturbances.entries()) {
      await disturb()
      for (const partition of range(0, 3)) await w.fill(10, partition)
      await w.until(() => seen.length >= (round + 1) * 30, 5000)
    }
    for (const partition of range(0, 3)) {
      const own = seen.filter((entry) => entry.startsWith(`t-${partition}`))
      expect(own).toEqual(range(0, 50).map((offset) => `t-${partition}@${offset}`))
    }
  })

  it('turns health bad while a partition cannot be fetched, and stops on a refusal', async () => {
    const w = await world()
    const consumer = await w.start()
    const fault = w.cluster.fault({ api: 'Fetch' }, { error: 'KAFKA_STORAGE_ERROR' })
    await w.clock.advance(10_000)
    expect(consumer.health()).toMatchObject({
      healthy: false,
      state: 'stalled',
      reason: expect.stringMatching(/STORAGE/),
    })
    fault.remove()
    await w.until(() => consumer.health().healthy)
    w.cluster.fault({ api: 'Fetch' }, { error: 'TOPIC_AUTHORIZATION_FAILED' })
    await expect(w.run(consumer.closed)).rejects.toMatchObject({ code: 'TOPIC_AUTHORIZATION_FAILED' })
  })
})

describe('the byte budget', () => {
  const BUDGET = 256 * 1024
  const value = Buffer.alloc(1000)

  it.each(['none', 'gzip'] as const)('bounds a backlog over many partitions (%s)', async (compression) => {
    const w = await world({ nodes: 2, topics: { t: 20 } })
    const records = range(0, 8000).map((index) => ({ value, partition: index % 20 }))
    await w.cluster.append('t', records, { compression, recordsPerBatch: 40 })
    const consumer = await w.start({ maxBufferedBytes: BUDGET })
    let peak = 0
    const served = new Set<number>()
    for (let count = 0; count < 8000; count += 25) {
      await w.clock.advance(20)
      for (const { partition } of await w.read(consumer, 25)) if (count < 4000) served.add(partition)
      peak = Math.max(peak, consumer.metrics().bufferedBytes)
    }
    expect(peak).toBeGreaterThan(40_000)
    expect(peak).toBeLessThanOrEqual(BUDGET)
    expect(served.size).toBe(20)
  })

  it.each([
    { pace: 'keeps up', pauseMs: 0, portionKiB: [64, 128] },
    { pace: 'is slow', pauseMs: 50, portionKiB: [16] },
  ])('gives each partition portions of $portionKiB KiB while the program $pace', async (given) => {
    const w = await world({ topics: { t: 8 } })
    const records = range(0, 4000).map((index) => ({ value: Buffer.alloc(950), partition: index % 8 }))
    await w.cluster.append('t', records, { recordsPerBatch: 1 })
    const consumer = await w.start({ maxBufferedBytes: 2 * BUDGET })
    const append = vi.spyOn(BatchBuffer.prototype, 'append')
    const served = new Set()
    for (let count = 0; count < 2000; count += 20) {
      if (given.pauseMs > 0) await w.clock.advance(given.pauseMs)
      for (const { partition } of await w.read(consumer, 20)) served.add(partition)
    }
    const sizes = append.mock.calls.map(([, data]) => data.length)
    append.mockRestore()
    expect(Math.round(Math.max(...sizes) / 1024)).toBeOneOf(given.portionKiB)
    expect(served.size).toBe(8)
  })

  it('lets a record larger than itself through', async () => {
    const w = await world()
    await w.cluster.append(
      't',
      range(0, 3).map(() => ({ value: Buffer.alloc(50_000) })),
    )
    expect(offsets(await w.read(await w.start({ maxBufferedBytes: 1000 }), 3))).toEqual([0, 1, 2])
  })

  it('is not held by a paused partition, which loses nothing', async () => {
    const w = await world({ topics: { t: 2 } })
    await w.cluster.append(
      't',
      range(0, 300).map(() => ({ value, partition: 0 })),
      { recordsPerBatch: 300 },
    )
    const consumer = await w.start({ maxBufferedBytes: BUDGET })
    await w.read(consumer, 5)
    consumer.pause([t0])
    await w.fill(1, 1)
    expect((await w.read(consumer, 1))[0]?.partition).toBe(1)
    consumer.resume()
    expect(offsets(await w.read(consumer, 295))).toEqual(range(5, 300))
  })
})
