// Work that must not grow with the size of the cluster. These tests count steps; none reads a clock.
import { apis } from '@tidemark/shared'
import { expect, onTestFinished, test, vi } from 'vitest'
import * as embeddedProtocol from './coordinator/classic/embedded-protocol.ts'
import { OffsetTable } from './coordinator/offsets/offset-table.ts'
import { orders, pair } from './coordinator/testing/members.ts'
import { Rig } from './coordinator/testing/rig.ts'
import { appendRecords } from './inspect/seed.ts'
import { PartitionLog } from './log/partition-log.ts'

const MANY = Array.from({ length: 200 }, (_, index) => index)

function restoreSpies() {
  onTestFinished(() => void vi.restoreAllMocks())
}

test("a member's subscription is read once, however many partitions it commits as it gives them up", async () => {
  restoreSpies()
  const rig = new Rig()
  rig.cluster.growTopic(rig.cluster.requireTopic('orders'), MANY.length)
  const [leader, follower] = await pair(rig)
  leader.owned = orders(...MANY)
  await Promise.all([leader.join(), follower.join()])
  await leader.sync([
    [leader, []],
    [follower, []],
  ])
  const reads = vi.spyOn(embeddedProtocol, 'readSubscription')
  for (const partition of MANY) expect(await rig.commit(leader, 0n, { partition })).toBe('NONE')

  expect(reads).toHaveBeenCalledTimes(1)
  expect(rig.group().findings()).toEqual([])
})

test('records without a key take turns across appends, with no look at the other partitions', () => {
  restoreSpies()
  const { cluster } = new Rig()
  cluster.createTopic({ name: 'wide', partitions: MANY.length })
  const append = () => appendRecords(cluster, 'wide', [{ value: 'x' }], {})[0]?.partition
  expect(append()).toBe(0)
  const reads = vi.spyOn(PartitionLog.prototype, 'endOffset', 'get')

  expect([append(), append()]).toEqual([1, 2])
  expect(reads.mock.calls.length).toBeLessThan(10)
})

test('deleting a topic removes its committed and pending offsets, and reads no other group', async () => {
  restoreSpies()
  const rig = new Rig()
  for (const index of MANY) await rig.commit({ groupId: `other-${index}` }, 0n)
  const [open, aborted] = [rig.producer('open'), rig.producer('aborted')]
  await rig.commit({}, 0n, { topic: 'refunds' })
  await rig.commitIn(open, {}, 0n, { topic: 'refunds', partition: 1 })
  await rig.commitIn(aborted, { groupId: 'undone' }, 0n, { topic: 'refunds' })
  await rig.end(aborted, 'abort')
  const reads = vi.spyOn(OffsetTable.prototype, 'committed')
  rig.cluster.deleteTopic(rig.cluster.requireTopic('refunds'))
  expect(reads).not.toHaveBeenCalled()

  await rig.end(open, 'commit')
  const { groups } = await rig.send(apis.OffsetFetch, { groups: [{ groupId: 'billing', topics: null }] })
  expect(groups).toMatchObject([{ errorCode: 0, topics: [] }])
  expect(rig.group('undone').log()).toHaveLength(1)
  expect(rig.group('other-7').committed('orders', 0)).toBe(0n)
})
