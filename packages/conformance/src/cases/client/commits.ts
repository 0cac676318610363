import { equal, present, within } from '../../run/verdict.ts'
import {
  type ClientCase,
  type ClientContext,
  type Consumer,
  fill,
  MANUAL_COMMITS,
  RARE_COMMITS,
  range,
  type Scene,
} from './client-context.ts'

/** Longer than the usual default commit interval of five seconds. */
const DEFAULT_INTERVAL_WAIT_MS = 7000

/** A consumer with automatic commits off that has handled the scene's twenty records. */
async function caughtUp(t: ClientContext): Promise<Scene & { consumer: Consumer }> {
  const scene = await t.scene({ records: 20 })
  const consumer = await t.running(scene, MANUAL_COMMITS)
  await t.delivers('the records', consumer, range(0, 20))
  return { ...scene, consumer }
}

/** Commits 10, and then 20 while the first is in flight. The first then meets a retriable error. */
async function overtake(t: ClientContext, method: 'commit' | 'commitAsync'): Promise<void> {
  const { group, log, consumer } = await caughtUp(t)
  consumer.wire.refuse('OffsetCommit', 'COORDINATOR_LOAD_IN_PROGRESS')
  const gate = consumer.wire.hold('OffsetCommit')
  const older = consumer.call(method, 0, 10)
  await t.until('the first commit is sent', () => gate.reached)
  const newer = consumer.call(method, 0, 20)
  await t.succeeds('a call into the process while a commit is in flight', consumer.call('ping'))
  gate.open()
  await t.settles('the older commit', older)
  await t.succeeds('the newer commit', newer)
  await t.linger(consumer, 'after both commits')
  equal('the offset after an older commit failed and a newer one succeeded', await group.committed(log), 20)
}

export const commitCases: ClientCase[] = [
  {
    id: 'CLIENT-01',
    title: 'A commit names the next record to read',
    rule: 'After record 41 an automatic commit stores 42, for each assigned partition. An explicit commit stores the position that it is given.',
    async run(t) {
      const scene = await t.scene({ partitions: 2, records: 42 })
      const consumer = await t.running(scene)
      for (const log of scene.logs) {
        await t.delivers('the records', consumer, range(0, 42), log.partition)
        await t.commits('the offset after record 41', scene.group, log, 42)
      }
      await t.given('a given position', ['commit'], async () => {
        const { group, log, consumer: manual } = await caughtUp(t)
        await t.succeeds('a commit', manual.call('commit', 0, 7))
        await t.commits('the offset after a commit of 7', group, log, 7)
      })
    },
  },
  {
    id: 'CLIENT-02',
    title: 'Fetching a record does not commit it',
    rule: 'With its default commit policy, a consumer that is killed in the handler of record 5 of 20 loses nothing: the next one gets records 5 to 19.',
    slow: true,
    async run(t) {
      const scene = await t.scene({ records: 20 })
      const { group, log } = scene
      const first = await t.consumer(scene, { commitIntervalMs: undefined })
      const gate = first.holdAt(5)
      first.start()
      await t.until('the handler gets record 5', () => gate.reached)
      await t.within(
        DEFAULT_INTERVAL_WAIT_MS,
        'while a handler is busy',
        async () => (await group.committed(log)) > 5,
      )
      await t.crash(first, group)
      await fill(log, 1)
      const second = await t.running(scene)
      await t.until('the next consumer reaches the end', () => second.offsets().includes(20))
      const finished = [...first.offsets().filter((offset) => offset !== 5), ...second.offsets()]
      equal(
        'the records lost in a crash',
        range(0, 20).filter((offset) => !finished.includes(offset)),
        [],
      )
    },
  },
  {
    id: 'CLIENT-06',
    title: 'Automatic commits keep up, and can be turned off',
    rule: 'A running consumer keeps committing its progress, without waiting for a close or a rebalance. With automatic commits off it commits nothing, even as it closes.',
    async run(t) {
      const scene = await t.scene()
      const consumer = await t.running(scene)
      for (const end of [5, 10]) {
        await fill(scene.log, 5)
        await t.commits('the offset of a running consumer', scene.group, scene.log, end)
      }
      await t.delivers('the records', consumer, range(0, 10))
      const { group, log, consumer: manual } = await caughtUp(t)
      await t.linger(manual, 'with automatic commits off')
      await t.close(manual)
      equal('the offset with automatic commits off', await group.committed(log), -1)
    },
  },
  {
    id: 'CLIENT-09',
    title: 'Closing commits, and then leaves',
    rule: 'Once close has resolved, finished work is committed and the member has left its group. A static member keeps its place.',
    async run(t) {
      const scene = await t.scene({ records: 10 })
      const consumer = await t.running(scene, RARE_COMMITS)
      await t.delivers('the records', consumer, range(0, 10))
      await t.linger(consumer, 'before closing', 1)
      await t.close(consumer)
      equal('the offset after closing', await scene.group.committed(scene.log), 10)
      await t.within(5000, 'after closing', async () => (await t.memberIds(scene.group)).length === 0)
      equal('the members after closing', await t.memberIds(scene.group), [])
      await t.given('a static member', ['static-membership'], async () => {
        const fixed = await t.running(scene, { instanceId: 'fixed' })
        await fill(scene.log, 1)
        await t.delivers('the record of a static member', fixed, [10])
        await t.close(fixed)
        equal('the number of members after a static one closed', (await t.memberIds(scene.group)).length, 1)
      })
    },
  },
  {
    id: 'CLIENT-10',
    title: 'An asynchronous commit never overwrites a newer one',
    rule: 'A fire-and-forget commit of 10 meets a retriable error after a commit of 20 was asked for. Both report an outcome, and 20 stays stored.',
    needs: ['commit-async'],
    run: (t) => overtake(t, 'commitAsync'),
  },
  {
    id: 'CLIENT-11',
    title: 'An awaited commit outlasts passing errors',
    rule: 'An awaited commit is stored although its first attempt meets a loading, moved or missing coordinator, a time-out, an unknown topic or a closed connection.',
    needs: ['commit'],
    slow: true,
    async run(t) {
      const { group, log, consumer } = await caughtUp(t)
      const errors = [
        'COORDINATOR_LOAD_IN_PROGRESS',
        'NOT_COORDINATOR',
        'COORDINATOR_NOT_AVAILABLE',
        'REQUEST_TIMED_OUT',
        'disconnect',
        'UNKNOWN_TOPIC_OR_PARTITION',
      ] as const
      for (const [index, error] of errors.entries()) {
        const fault = consumer.wire.refuse('OffsetCommit', error)
        await t.succeeds(`a commit that meets ${error} once`, consumer.call('commit', 0, index + 1))
        equal(`the offset after a commit that met ${error}`, await group.committed(log), index + 1)
        equal('the refused attempts', fault.count, 1)
      }
    },
  },
  {
    id: 'CLIENT-12',
    title: 'A refused commit is not a success',
    rule: 'A commit that is refused for good rejects. One that meets a rebalance rejects or is stored. One from a member that the group has dropped rejects, and is not sent again over the offset of the next owner.',
    needs: ['commit'],
    async run(t) {
      for (const [error, times] of [
        ['OFFSET_METADATA_TOO_LARGE', Infinity],
        ['REBALANCE_IN_PROGRESS', 1],
      ] as const) {
        const { group, log, consumer } = await caughtUp(t)
        consumer.mustLive = false
        consumer.wire.refuse('OffsetCommit', error, { times })
        const { state } = await t.settles(`a commit that meets ${error}`, consumer.call('commit', 0, 5))
        if (state === 'resolved')
          equal(`the offset after a commit met ${error} and resolved`, await group.committed(log), 5)
        await consumer.kill()
      }

      const { group, log, consumer } = await caughtUp(t)
      const [commits, joins] = [consumer.wire.hold('OffsetCommit'), consumer.wire.hold('JoinGroup')]
      const late = consumer.call('commit', 0, 3)
      await t.until('the commit is sent', () => commits.reached)
      await t.evict(group, await t.memberIds(group))
      await group.store(log, 20)
      commits.open()
      joins.open()
      const { state } = await t.settles('the commit of a dropped member', late)
      await t.linger(consumer, 'after a fenced commit')
      equal('the offset that the next owner stored', await group.committed(log), 20)
      equal('the commit of a dropped member', state, 'rejected')
    },
  },
  {
    id: 'F4',
    title: 'Offsets mean the same to every client',
    rule: 'A group that another client left at 10 resumes at record 10, and after record 19 stores 20 for the next.',
    async run(t) {
      const scene = await t.scene({ records: 20 })
      const { group, log } = scene
      await group.store(log, 10)
      const consumer = await t.running(scene)
      await t.delivers('the records after an offset of 10', consumer, range(10, 20))
      await t.until('the last records are committed', async () => (await group.committed(log)) >= 19)
      if ((await group.committed(log)) === 19) await t.linger(consumer, 'after the last record', 6)
      equal('the offset after record 19', await group.committed(log), 20)
    },
  },
  {
    id: 'F7',
    title: 'Closing lets running handlers finish and commit',
    rule: 'Close is called while up to five handlers run, each of which commits as it ends. Every commit is stored, and no further record is started.',
    needs: ['commit', 'concurrency'],
    async run(t) {
      const scene = await t.scene({ partitions: 5 })
      const consumer = await t.consumer(scene, { ...MANUAL_COMMITS, concurrency: 5 })
      const gate = consumer.holdAt(0)
      await fill(scene.logs, 1)
      consumer.start()
      // A client may share out its work by broker or by fetch, and so run fewer than it is allowed to.
      await t.until('a handler runs', () => gate.reached)
      await t.within(5000, 'five handlers run', () => gate.reached === 5)
      const running = [...consumer.deliveries]
      await fill(scene.logs, 1)
      consumer.mustLive = false
      const closing = consumer.call('close')
      await t.succeeds('a call into the process while it closes', consumer.call('ping'))
      for (const { partition } of running)
        await t.succeeds('a commit from a handler while closing', consumer.call('commit', partition, 1))
      gate.open()
      await t.succeeds('closing', closing)
      for (const { partition } of running)
        equal(
          'the offset after closing',
          await scene.group.committed(present('a partition', scene.logs[partition])),
          1,
        )
      within(
        'the records started after close was called',
        consumer.deliveries.filter(({ offset }) => offset > 0).length,
        { max: 0 },
      )
    },
  },
  {
    id: 'F8',
    title: 'Overlapping commits end at the newer offset',
    rule: 'A commit of 10 meets a retriable error after a commit of 20 was asked for. The event loop stays free, both calls settle, and 20 stays stored.',
    needs: ['commit'],
    run: (t) => overtake(t, 'commit'),
  },
]
