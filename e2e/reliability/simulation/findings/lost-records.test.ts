// Bugs that the simulation, or reading for it, has found, each reduced to the steps that show it.
import { positionAfter } from '@tidemark/client'
import { decodeSkipMap, encodeSkipMap } from '@tidemark/shared'
import { describe, expect, it } from 'vitest'
import { CompletionTracker } from '../../../../packages/client/src/consumer/partition/completion-tracker.ts'
import { heard, offsets, world } from '../../../../packages/client/src/consumer/testing/world.ts'
import { append, valuesOf } from './steps.ts'

describe('lost records', () => {
  it('keeps the records in hand out of a commit in onRevoked', async () => {
    const w = await world({ topics: { t: 2 } })
    const first = await w.start({
      autoCommit: false,
      drainTimeoutMs: 100,
      onRevoked: (_, self) => self.commitSync(),
    })
    await Promise.all([w.fill(4, 0), w.fill(4, 1)])
    await w.clock.advance(100)
    await w.run(first.poll({ maxRecords: 1 }))
    await w.read(first, 7)
    const revoked = heard(first, 'revoked')
    const handedOver = first.metrics().partitions.map(({ nextOffset }) => nextOffset)
    expect(handedOver).toEqual([4n, 4n])
    await w.start({ autoCommit: false })
    await w.until(() => revoked.length > 0)
    expect([w.committed(0), w.committed(1)].sort()).toEqual([0n, 1n])
  })

  it('notices a second truncation before it has read past the first', async () => {
    const w = await world()
    await append(w, 'a', 'b', 'c', 'd')
    const consumer = await w.start()
    await w.read(consumer, 4)
    await w.run(consumer.poll({ timeoutMs: 0 }))
    const resets = heard(consumer, 'offsetReset')
    await w.cluster.moveLeader('t', 0, 1, { truncateTo: 3n })
    await w.until(() => resets.length === 1)
    await w.cluster.moveLeader('t', 0, 1, { truncateTo: 1n })
    await append(w, 'x', 'y', 'z')
    expect(valuesOf(await w.read(consumer, 3))).toEqual(['x', 'y', 'z'])
  })

  it('notices a truncation below a start that it looked up', async () => {
    const w = await world()
    await append(w, 'a', 'b', 'c')
    const consumer = await w.start({ startFrom: 'latest' })
    await w.cluster.moveLeader('t', 0, 1, { truncateTo: 1n })
    await append(w, 'x', 'y', 'z')
    expect(valuesOf(await w.read(consumer, 3))).toEqual(['x', 'y', 'z'])
  })

  it('does not let the commit of a truncated record pass its successors', async () => {
    const w = await world()
    await append(w, 'a', 'b', 'c')
    const first = await w.start({ autoCommit: false })
    await w.clock.advance(100)
    const inHand = await w.run(first.poll())
    const resets = heard(first, 'offsetReset')
    await w.cluster.moveLeader('t', 0, 1, { truncateTo: 1n })
    await append(w, 'x', 'y', 'z')
    await w.until(() => resets.length === 1)
    await w.run(first.commitSync(inHand.slice(-1).map(positionAfter)))
    await w.run(first.close())
    expect(valuesOf(await w.read(await w.start(), 3))).toEqual(['x', 'y', 'z'])
  })

  it('refuses a position past unreached records also where an earlier owner left a skip map', async () => {
    const w = await world()
    await w.fill(4)
    const onRecord = ({ offset }: { offset: bigint }) => (offset === 2n ? undefined : new Promise(() => {}))
    const options = { groupId: 'g', topics: ['t'], ordering: 'none', drainTimeoutMs: 0, onRecord } as const
    const first = await w.run(w.client().pushConsumer(options))
    await w.until(() => first.metrics().handlers.succeeded === 1)
    await w.run(first.close())
    const second = await w.start({ autoCommit: false })
    const records = await w.run(second.poll())
    for (const { offset } of records) if (offset === 0n) break
    await expect(w.run(second.commitSync(records.map(positionAfter)))).rejects.toMatchObject({
      code: 'UNFINISHED_WORK',
    })
    expect(offsets(await w.read(second, 1))).toEqual([0])
  })

  it.each(['while it is gone', 'before it starts over', 'afterwards'])(
    'reads a recreated topic from its start despite a seek to an old record %s',
    async (when) => {
      const w = await world()
      await w.fill(3)
      const consumer = await w.start({ partitions: [{ topic: 't', partition: 0 }] })
      const [, , last] = await w.read(consumer, 3)
      const resets = heard(consumer, 'offsetReset')
      const seek = () => consumer.seek(when === 'afterwards' ? last : { topic: 't', partition: 0 }, 2n)
      await w.cluster.deleteTopic('t')
      await w.clock.advance(2000)
      if (when === 'while it is gone') await seek()
      const lookUp = w.cluster.hold({ api: 'ListOffsets' })
      await w.cluster.createTopic('t', 1)
      await w.fill(4)
      await w.until(() => lookUp.hits > 0)
      if (when === 'before it starts over') await seek()
      lookUp.release()
      await w.until(() => resets.length === 1)
      if (when === 'afterwards') await seek()
      expect(offsets(await w.read(consumer, 4))).toEqual([0, 1, 2, 3])
    },
  )

  it('does not apply a position that was on its way while the topic was recreated', async () => {
    const w = await world()
    await w.fill(2)
    const first = await w.start()
    await w.read(first, 2)
    await w.run(first.commitSync().then(() => first.close()))
    const late = w.cluster.hold({ api: 'OffsetFetch', times: 1 }, 'after-apply')
    const client = w.client()
    const starting = client.pullConsumer({ groupId: 'g', partitions: [{ topic: 't', partition: 0 }] })
    await w.run(late.reached)
    await w.cluster.deleteTopic('t')
    await w.cluster.createTopic('t', 1)
    await w.fill(3)
    await w.run(client.admin.describeTopics(['t']))
    late.release()
    expect(offsets(await w.read(await w.run(starting), 3))).toEqual([0, 1, 2])
  })

  it('does not start a recreated topic at the earliest offset of the one before', async () => {
    const w = await world()
    await w.fill(3)
    await w.cluster.deleteRecords('t', 0, 2n)
    const late = w.cluster.hold({ api: 'ListOffsets', times: 1 }, 'after-apply')
    const client = w.client()
    const starting = client.pullConsumer({ groupId: 'g', partitions: [{ topic: 't', partition: 0 }] })
    await w.run(late.reached)
    await w.cluster.deleteTopic('t')
    await w.cluster.createTopic('t', 1)
    await w.fill(3)
    await w.run(client.admin.describeTopics(['t']))
    late.release()
    expect(offsets(await w.read(await w.run(starting), 3))).toEqual([0, 1, 2])
  })

  it('does not give an inherited skip map the epoch of a later leader', () => {
    const topicId = 'A'.repeat(22)
    const metadata = encodeSkipMap({
      baseOffset: 6n,
      topicId,
      leaderEpoch: 0,
      finished: [{ start: 7n, end: 9n }],
    })
    const tracker = new CompletionTracker({ nextOffset: 6n, leaderEpoch: 1, metadata, topicId })
    expect(decodeSkipMap(tracker.checkpoint().metadata)?.leaderEpoch).toBe(0)
  })

  it('drops an inherited skip map when a later leader has written only a marker', () => {
    const topicId = 'A'.repeat(22)
    const finished = [{ start: 2n, end: 9n }]
    const metadata = encodeSkipMap({ baseOffset: 0n, topicId, leaderEpoch: 0, finished })
    const tracker = new CompletionTracker({ nextOffset: 0n, leaderEpoch: null, metadata, topicId })
    expect(decodeSkipMap(tracker.checkpoint().metadata)?.finished).toEqual(finished)
    tracker.add([], 1n, 1)
    expect(tracker.checkpoint()).toEqual({ nextOffset: 1n, leaderEpoch: 1, metadata: '' })
  })
})
