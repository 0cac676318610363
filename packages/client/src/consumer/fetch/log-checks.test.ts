import { apis, BrokerVersions } from '@tidemark/shared'
import { expect, it, onTestFinished, vi } from 'vitest'
import { offsets, world } from '../testing/world.ts'

it('a consumer follows a new leader that does not offer OffsetForLeaderEpoch', async () => {
  const { find } = BrokerVersions.prototype
  const spy = vi.spyOn(BrokerVersions.prototype, 'find').mockImplementation(function (
    this: BrokerVersions,
    api,
    wanted,
  ) {
    return api === apis.OffsetForLeaderEpoch ? null : find.call(this, api, wanted)
  })
  onTestFinished(() => spy.mockRestore())
  const w = await world({ nodes: 2 })
  await w.cluster.append('t', [{ value: 'before' }])
  const consumer = await w.start()
  await w.read(consumer, 1)
  await w.cluster.moveLeader('t', 0, 2)
  await w.cluster.append('t', [{ value: 'after' }])
  expect(offsets(await w.read(consumer, 1))).toEqual([1])
  expect(spy).toHaveBeenCalledWith(apis.OffsetForLeaderEpoch, expect.anything())
})
