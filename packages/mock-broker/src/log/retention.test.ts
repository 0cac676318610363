import { expect, test } from 'vitest'
import { DAY_MS, startRig } from '../testing/wire-rig.ts'

test('old segments go whole, the active one included, and offsets go on', async () => {
  const rig = await startRig({
    topics: { t: { config: { 'retention.ms': 2 * DAY_MS, 'segment.ms': 1000 } } },
  })
  await rig.cluster.append('t', [{ value: 'old' }])
  await rig.cluster.advanceTime(DAY_MS)
  await rig.cluster.append('t', [{ value: 'new' }])
  await rig.cluster.advanceTime(1.5 * DAY_MS)
  expect(rig.contents()).toEqual(['1:=new'])
  await rig.cluster.advanceTime(DAY_MS)
  expect(rig.contents()).toEqual([])
  expect(await rig.cluster.append('t', [{ value: 'next' }])).toMatchObject([{ offset: 2n }])
})

test('retention by size never takes the log below its limit', async () => {
  const rig = await startRig({
    topics: { t: { config: { 'retention.ms': -1, 'retention.bytes': 1500, 'segment.ms': 1 } } },
  })
  const records = [0, 10, 20, 30].map((timestampMs) => ({ value: 'x'.repeat(1000), timestampMs }))
  await rig.cluster.append('t', records, { recordsPerBatch: 1 })
  await rig.cluster.advanceTime(300_000)
  expect(rig.cluster.topic('t').partitions).toMatchObject([{ startOffset: 2n, endOffset: 4n }])
})

test('records are deleted after a week', async () => {
  const rig = await startRig()
  await rig.cluster.append('t', [{ value: 'a' }])
  await rig.cluster.advanceTime(8 * DAY_MS)
  expect(rig.contents()).toEqual([])
})
