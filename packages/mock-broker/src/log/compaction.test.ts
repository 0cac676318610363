import { encodeMarker, readBatches, seededRandom, verifyChecksum } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { DAY_MS, offsetsIn, startRig, type WireRig } from '../testing/wire-rig.ts'

const start = (config = {}) =>
  startRig({ topics: { t: { config: { 'cleanup.policy': 'compact', ...config } } } })
const inTransaction = (producerId: bigint) => ({ producerId, producerEpoch: 0, transactional: true })
const stage = (rig: WireRig, ...batches: Buffer[]) =>
  rig.cluster.appendBatches('t', 0, Buffer.concat(batches))
const marker = (rig: WireRig, producerId: bigint, outcome: 'commit' | 'abort') =>
  encodeMarker({ outcome, producerId, producerEpoch: 0, coordinatorEpoch: 0, timestampMs: rig.cluster.now() })
    .bytes

async function stored(rig: WireRig) {
  const batches = readBatches((await rig.fetch()).records as Buffer)
  batches.forEach(verifyChecksum)
  return batches
}

test('the latest record of each key survives, at its offset, in a batch that keeps its span', async () => {
  const rig = await start()
  await stage(
    rig,
    rig.batch(['a=1']),
    rig.batch(['a=2', 'b=1', 'c=1'], { compression: 'gzip' }),
    rig.batch(['a=3', 'c=2']),
  )
  expect(rig.cluster.compact('t')).toBe(3)
  expect(rig.contents()).toEqual(['2:b=1', '4:a=3', '5:c=2'])
  expect((await stored(rig))[0]).toMatchObject({
    baseOffset: 1n,
    lastOffsetDelta: 2,
    recordCount: 1,
    compression: 'gzip',
  })
  expect(rig.cluster.topic('t').partitions).toMatchObject([{ startOffset: 0n, endOffset: 6n }])
})

test('a tombstone survives until its horizon, and the last batch stays as a header', async () => {
  const rig = await start()
  const timestampMs = rig.cluster.now()
  await stage(rig, rig.batch(['a=1']), rig.batch(['a=']))
  rig.cluster.compact('t')
  rig.cluster.compact('t')
  expect(rig.cluster.records('t')).toMatchObject([{ offset: 1n, value: null, timestampMs }])
  expect(await stored(rig)).toMatchObject([{ deleteHorizon: true, baseTimestampMs: timestampMs + DAY_MS }])
  await rig.cluster.advanceTime(DAY_MS + 15_000)
  expect(await stored(rig)).toMatchObject([{ baseOffset: 1n, recordCount: 0 }])
})

test("a live producer's last batch stays as a header", async () => {
  const rig = await start()
  await rig.produce(rig.batch(['a=1'], { producerId: 3n, producerEpoch: 0, baseSequence: 0 }))
  await rig.produce(rig.batch(['a=2']))
  rig.cluster.compact('t')
  expect(await stored(rig)).toMatchObject([
    { producerId: 3n, baseSequence: 0, recordCount: 0 },
    { recordCount: 1 },
  ])
})

test('aborted records go and evict nothing, and a marker goes some time after its data', async () => {
  const rig = await start()
  await stage(rig, rig.batch(['a=1'], inTransaction(1n)), marker(rig, 1n, 'commit'))
  await stage(rig, rig.batch(['a=2'], inTransaction(2n)), marker(rig, 2n, 'abort'), rig.batch(['b=1']))
  rig.cluster.compact('t')
  expect(rig.contents('read_uncommitted')).toEqual(['0:a=1', '4:b=1'])
  rig.cluster.compact('t')
  expect(offsetsIn((await rig.fetch()).records)).toEqual([0, 1, 3, 4])
  await rig.cluster.advanceTime(2 * DAY_MS)
  expect(offsetsIn((await rig.fetch()).records)).toEqual([0, 1, 4])
})

test('cleaning stops at an open transaction', async () => {
  const rig = await start()
  await stage(rig, rig.batch(['a=1']), rig.batch(['a=2'], inTransaction(1n)))
  expect(rig.cluster.compact('t')).toBe(0)
  await stage(rig, marker(rig, 1n, 'commit'))
  expect(rig.cluster.compact('t')).toBe(1)
})

test('the background cleaner leaves the active segment and young segments alone', async () => {
  const rig = await start({ 'segment.ms': 1000, 'min.compaction.lag.ms': 60_000 })
  await stage(rig, rig.batch(['a=1', 'a=2']))
  await rig.cluster.advanceTime(2000)
  await stage(rig, rig.batch(['a=3']))
  await rig.cluster.advanceTime(30_000)
  expect(rig.contents()).toHaveLength(3)
  await rig.cluster.advanceTime(60_000)
  expect(rig.contents()).toEqual(['1:a=2', '2:a=3'])
})

test('the background cleaner waits for the dirty ratio, or for the longest lag', async () => {
  const rig = await start({ 'segment.ms': 1000, 'max.compaction.lag.ms': 600_000 })
  await stage(rig, rig.batch(['a=1', `big=${'x'.repeat(1000)}`]))
  rig.cluster.compact('t')
  await stage(rig, rig.batch(['a=2']))
  await rig.cluster.advanceTime(2000)
  await stage(rig, rig.batch(['z=1']))
  await rig.cluster.advanceTime(500_000)
  expect(rig.contents()).toContain('0:a=1')
  await rig.cluster.advanceTime(200_000)
  expect(rig.contents()).not.toContain('0:a=1')
})

test('a topic that is not compacted says how to make it so, and then loses its keyless records', async () => {
  const rig = await startRig()
  await stage(rig, rig.batch(['keyless', 'a=1']))
  expect(() => rig.cluster.compact('t')).toThrow("{ 'cleanup.policy': 'compact' }")
  await rig.cluster.configureTopic('t', { 'cleanup.policy': 'compact' })
  rig.cluster.compact('t')
  expect(rig.contents()).toEqual(['1:a=1'])
})

test.each([1, 2, 3, 4, 5, 6, 7, 8])(
  'a reader builds the same table with and without compaction (seed %i)',
  async (seed) => {
    const random = seededRandom(seed)
    const pick = (count: number) => Math.floor(random.next() * count)
    const [cleaned, plain] = [await start({ 'segment.ms': 1000 }), await startRig()]
    const tableOf = (rig: WireRig) =>
      [...new Map(rig.cluster.records('t').map(({ key, value }) => [`${key}`, value?.toString()]))]
        .filter(([, v]) => v)
        .sort()
    let removed = 0
    for (let step = 0; step < 200; step++) {
      const [kind, producerId] = [pick(10), BigInt(pick(3))]
      const records = Array.from({ length: 1 + pick(3) }, () => `k${pick(6)}=${pick(4) === 0 ? '' : step}`)
      const batch =
        kind < 4
          ? marker(cleaned, producerId, kind < 2 ? 'commit' : 'abort')
          : cleaned.batch(records, kind < 7 ? inTransaction(producerId) : {})
      for (const rig of [cleaned, plain]) await stage(rig, batch)
      if (pick(8) === 0) removed += cleaned.cluster.compact('t')
      if (pick(8) === 0) await cleaned.cluster.advanceTime(pick(2 * DAY_MS))
      expect(tableOf(cleaned)).toEqual(tableOf(plain))
    }
    expect(removed).toBeGreaterThan(0)
  },
)
