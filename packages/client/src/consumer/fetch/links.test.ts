import { MemoryNetwork, virtualRuntime } from '@tidemark/shared'
import { describe, expect, it } from 'vitest'
import { range } from '../../../../shared/src/testing/numbers.ts'
import { consume, world } from '../testing/world.ts'

const MIB = 2 ** 20
const RACK_AWARE = { 'replica.selector.class': 'org.apache.kafka.common.replica.RackAwareReplicaSelector' }

/** Twelve partitions that hold `sizeMib` together, behind a link. Each value begins with its offset. */
async function backlog(roundTripMs: number, sizeMib: number) {
  const runtime = virtualRuntime()
  const transport = new MemoryNetwork(runtime.clock, () => roundTripMs / 2)
  const w = await world({ topics: { t: 12 }, runtime: { ...runtime, transport } })
  const count = 12 * Math.floor((sizeMib * 64) / 12)
  const records = range(0, count).map((index) => {
    const value = Buffer.alloc(MIB / 64, index % 12)
    value.writeUInt32BE(Math.floor(index / 12))
    return { value, partition: index % 12 }
  })
  await w.cluster.append('t', records, { recordsPerBatch: 4 })
  async function read(options = {}, wanted = count, pauseMs = 0) {
    const consumer = await w.start(options)
    const startedAtMs = w.clock.monotonic()
    const kept = []
    let peakBytes = 0
    while (kept.length < wanted) {
      peakBytes = Math.max(peakBytes, consumer.metrics().bufferedBytes)
      kept.push(...(await w.run(consumer.poll({ maxRecords: pauseMs > 0 ? 4 : 500 }))))
      if (pauseMs > 0) await w.clock.advance(pauseMs)
    }
    const roundTrips = (w.clock.monotonic() - startedAtMs) / roundTripMs
    return { kept, peakMib: peakBytes / MIB, roundTrips, consumer }
  }
  return { w, read }
}

const isIntact = ({ value, offset, partition }) =>
  value.readUInt32BE() === Number(offset) && value.at(-1) === partition && value[8000] === partition

describe('a distant broker', () => {
  it('is read many megabytes a round trip, and kept values outlive the memory that they came in', async () => {
    const { read } = await backlog(60, 96)
    const { kept, roundTrips, peakMib } = await read()
    // A window that stayed at a quarter of 16 MiB would take 24.
    expect(roundTrips).toBeLessThan(10)
    expect(peakMib).toBeLessThanOrEqual(40)
    expect(kept.filter(isIntact)).toHaveLength(6144)
    expect(Math.max(...kept.map(({ value }) => value.buffer.byteLength))).toBeLessThan(MIB / 2)
  })

  it('gets no more room than a program has given', async () => {
    const { read } = await backlog(60, 24)
    const { roundTrips, peakMib } = await read({ maxBufferedBytes: 4 * MIB })
    expect(peakMib).toBeLessThanOrEqual(4)
    expect(roundTrips).toBeGreaterThanOrEqual(12)
  })

  it('gets no more room while the program is slow', async () => {
    const { read } = await backlog(60, 48)
    expect((await read({}, 400, 20)).peakMib).toBeLessThanOrEqual(8.5)
  })

  it('still serves a quiet partition while others have a backlog', async () => {
    const { w, read } = await backlog(60, 48)
    const t0 = { topic: 't', partition: 0 }
    const { consumer } = await read({ onAssigned: (_, self) => self.seek(t0, 'latest') }, 100)
    await w.fill(1, 0)
    const seen = consume(consumer)
    await w.until(() => seen.includes('t-0@256'), 200)
  })
})

it('reads on for other partitions when a quick program stops at once', async () => {
  const { w, read } = await backlog(60, 96)
  const { consumer, kept } = await read({}, 2000)
  const paused = range(1, 12).map((partition) => ({ topic: 't', partition }))
  consumer.pause(paused)
  await w.clock.advance(1000)
  const seen = consume(consumer)
  await w.until(() => seen.includes('t-0@511'), 5000)
  expect([seen.length + kept.filter(({ partition }) => partition === 0).length, w.logs]).toEqual([512, []])
})

describe('a consumer with a rack', () => {
  async function racks(config = RACK_AWARE) {
    const topics = { t: { partitions: 1, replicationFactor: 3 } }
    const w = await world({ nodes: 3, racks: ['a', 'b', 'c'], topics, config })
    await w.cluster.moveLeader('t', 0, 1)
    const seen = consume(await w.start({ rack: 'c' }))
    /** Writes a record, and gives the nodes that are asked once it has been read. */
    async function source() {
      const { length } = seen
      await w.fill(1)
      await w.until(() => seen.length > length, 5000)
      await w.clock.advance(600)
      const before = w.cluster.requests({ api: 'Fetch' }).length
      await w.clock.advance(2000)
      const later = w.cluster.requests({ api: 'Fetch' }).slice(before)
      return [...new Set(later.map(({ node }) => node))]
    }
    return { w, seen, source }
  }

  it('reads from its own, from the leader while that is down, and from its own again', async () => {
    const { w, seen, source } = await racks()
    expect(await source()).toEqual([3])
    await w.run(w.cluster.node(3).stop())
    expect(await source()).toEqual([1])
    await w.run(w.cluster.node(3).start())
    await w.clock.advance(30_000)
    expect(await source()).toEqual([3])
    expect(seen).toEqual(['t-0@0', 't-0@1', 't-0@2'])
  })

  it.each(['OFFSET_OUT_OF_RANGE', 'OFFSET_NOT_AVAILABLE', 'KAFKA_STORAGE_ERROR'])(
    'keeps its position when a follower that the leader still names answers %s',
    async (error) => {
      const { w, seen, source } = await racks()
      await source()
      w.cluster.fault({ api: 'Fetch', node: 3 }, { error })
      expect(await source()).toEqual([1])
      expect(seen).toEqual(['t-0@0', 't-0@1'])
    },
  )

  it('asks a new leader again', async () => {
    const { w, source } = await racks()
    await source()
    await w.cluster.moveLeader('t', 0, 2)
    await w.clock.advance(31_000)
    expect(await source()).toEqual([3])
  })

  it('reads from the leader of brokers that have no selector', async () => {
    expect(await (await racks({})).source()).toEqual([1])
  })
})
