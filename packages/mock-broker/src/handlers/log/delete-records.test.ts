import { apis, errorName } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { startRig } from '../../testing/wire-rig.ts'

test('the log start moves only forward, within the log, and not on a compacted topic', async () => {
  const rig = await startRig({ topics: { t: 1, c: { config: { 'cleanup.policy': 'compact' } } } })
  await rig.cluster.append('t', [{ value: 'a' }, { value: 'b' }, { value: 'c' }])
  const remove = async (offset: bigint, name = 't') => {
    const { topics } = await rig.send(apis.DeleteRecords, { topics: [{ name, partitions: [{ offset }] }] })
    return topics[0]?.partitions.map(
      ({ errorCode, lowWatermark }) => `${errorName(errorCode)} ${lowWatermark}`,
    )[0]
  }
  expect(await remove(2n)).toBe('NONE 2')
  expect(rig.contents()).toEqual(['2:=c'])
  expect(await remove(1n)).toBe('NONE 2')
  expect(await remove(4n)).toBe('OFFSET_OUT_OF_RANGE -1')
  expect(await remove(-2n)).toBe('OFFSET_OUT_OF_RANGE -1')
  expect(await remove(-1n)).toBe('NONE 3')
  expect(await remove(0n, 'c')).toBe('POLICY_VIOLATION -1')
  expect(await remove(0n, 'missing')).toBe('UNKNOWN_TOPIC_OR_PARTITION -1')
})
