import { setTimeout as delay } from 'node:timers/promises'
import type { AdapterSettings } from '../../adapters/client-adapter.ts'
import { equal, within } from '../../run/verdict.ts'
import {
  type ClientCase,
  type ClientContext,
  type Consumer,
  fill,
  MANUAL_COMMITS,
  RARE_COMMITS,
  range,
  type Scene,
  SHORT_SESSION_MS,
  showOffsets,
} from './client-context.ts'

const SHORT_SESSION = { sessionTimeoutMs: SHORT_SESSION_MS }
const PAST_SESSION_MS = SHORT_SESSION_MS * 1.5
/** A cooperative handover takes two rounds. */
const MAX_ROUNDS = 3

/** A consumer that has finished the fifteen records in each of two partitions. */
async function soleOwner(
  t: ClientContext,
  settings: Partial<AdapterSettings>,
): Promise<Scene & { first: Consumer }> {
  const scene = await t.scene({ partitions: 2, records: 15 })
  const first = await t.running(scene, settings)
  for (const partition of [0, 1])
    await t.delivers('the records of the first member', first, range(0, 15), partition)
  await t.linger(first, 'before a second member joins', 1)
  return { ...scene, first }
}

/** Adds a member, and returns the committed offset of the partition that it takes, as it first looks that up. */
async function handOver(t: ClientContext, scene: Scene): Promise<number[]> {
  const second = await t.consumer(scene, MANUAL_COMMITS)
  const stored: number[] = []
  second.wire.intercept('OffsetFetch', async (request, forward) => {
    const asked =
      (request.groups[0] ?? request).topics?.flatMap(({ partitionIndexes }) => partitionIndexes) ?? []
    for (const log of scene.logs)
      if (asked.includes(log.partition)) stored.push(await scene.group.committed(log))
    return forward()
  })
  second.start()
  await t.until('the second member looks up an offset', () => stored.length > 0)
  return stored.slice(0, 1)
}

function lastGeneration(members: Consumer[]): number {
  return Math.max(...members.flatMap((member) => member.generations()))
}

export const membershipCases: ClientCase[] = [
  {
    id: 'CLIENT-07',
    title: 'A handover comes after the commit',
    rule: 'When a new owner looks up a partition, the work of the old one is already committed: automatically, or by a commit inside the revocation callback.',
    async run(t) {
      equal('the offset that a new owner finds', await handOver(t, await soleOwner(t, RARE_COMMITS)), [15])
      await t.given('a commit in the callback', ['commit', 'revoke-callback'], async () => {
        const scene = await soleOwner(t, MANUAL_COMMITS)
        scene.first.onRevoked = () =>
          Promise.all(
            [0, 1].map((partition) =>
              t.settles('a commit in the callback', scene.first.call('commit', partition, 15)),
            ),
          )
        equal('the offset after a commit in the revocation callback', await handOver(t, scene), [15])
      })
    },
  },
  {
    id: 'CLIENT-08',
    title: 'Lost partitions are forgotten',
    rule: 'The group drops a member that has read to 10, and its offset is set to 4 meanwhile. The member rejoins and reads from 4: it neither keeps nor commits its old position.',
    async run(t) {
      const scene = await t.scene({ records: 10 })
      const { group, log } = scene
      const consumer = await t.running(scene, RARE_COMMITS)
      await t.delivers('the records', consumer, range(0, 10))
      await t.linger(consumer, 'before the member is dropped', 1)
      const joins = consumer.wire.hold('JoinGroup')
      await t.evict(group, await t.memberIds(group))
      await group.store(log, 4)
      await t.until('the dropped member rejoins', () => joins.reached)
      joins.open()
      await t.until('the group is stable again', () => t.isShared(group, 1))
      await t.linger(consumer, 'after rejoining', 2)
      await fill(log, 1)
      await t.delivers('the records around a loss of membership', consumer, [
        ...range(0, 10),
        ...range(4, 11),
      ])
    },
  },
  {
    id: 'CLIENT-18',
    title: 'A stuck consumer gives up its partitions',
    rule: 'Heartbeats go on while a record is in hand, until the limit between polls has passed; then the member leaves. A consumer that is assigned by hand commits without joining.',
    needs: ['processing-deadline'],
    slow: true,
    async run(t) {
      const scene = await t.scene({ records: 5 })
      const { group, log } = scene
      const consumer = await t.consumer(scene, { ...SHORT_SESSION, maxPollIntervalMs: SHORT_SESSION_MS })
      const gate = consumer.holdAt(2)
      consumer.start()
      await t.until('the handler gets record 2', () => gate.reached)
      const before = consumer.wire.seen('Heartbeat').length
      await t.until('the stuck member leaves', async () => (await t.memberIds(group)).length === 0)
      within('the heartbeats while a record was in hand', consumer.wire.seen('Heartbeat').length - before, {
        min: 1,
      })
      within('the offset of a member that was stuck at record 2', await group.committed(log), { max: 2 })

      await t.given('assignment by hand', ['manual-assignment', 'commit'], async () => {
        const alone = { ...scene, group: await t.group() }
        const manual = await t.running(alone, { ...MANUAL_COMMITS, partitions: [0] })
        await t.delivers('the records of a partition assigned by hand', manual, range(0, 5))
        await t.succeeds('a commit without membership', manual.call('commit', 0, 5))
        equal('its offset', await alone.group.committed(log), 5)
        equal('its JoinGroup requests', manual.wire.seen('JoinGroup').length, 0)
      })
    },
  },
  {
    id: 'F5',
    title: 'A member stops working on a partition that it has lost',
    rule: 'A member is dropped while its handler holds record 5, and another takes the partition to 50. When the handler ends, the member handles none of the records that it had buffered, and commits nothing below 50.',
    slow: true,
    async run(t) {
      const scene = await t.scene({ records: 50 })
      const { group, log } = scene
      const first = await t.consumer(scene)
      const handler = first.holdAt(5)
      first.start()
      await t.until('the handler gets record 5', () => handler.reached)
      const joins = first.wire.hold('JoinGroup')
      await t.evict(group, await t.memberIds(group))
      const second = await t.running(scene)
      await t.commits('the offset of the second owner', group, log, 50)
      await t.close(second)
      const storedBefore = first.storedOffsets().length
      joins.open()
      // Some clients rejoin only once the handler has ended.
      await t.within(5000, 'the first member rejoins', () => first.generations().length > 1)
      handler.open()
      await fill(log, 1)
      await t.delivers('the records of the member that was dropped', first, [...range(0, 6), 50])
      await t.commits('the offset at the end', group, log, 51)
      equal(
        'its commits below 50',
        first
          .storedOffsets()
          .slice(storedBefore)
          .filter((offset) => offset < 50),
        [],
      )
    },
  },
  {
    id: 'F6',
    title: 'A clean rebalance repeats nothing',
    rule: 'A member finishes 30 records with no timer commit due, and a second one joins. No record is handled twice.',
    async run(t) {
      const scene = await soleOwner(t, RARE_COMMITS)
      const members = [scene.first, await t.running(scene, RARE_COMMITS)]
      await t.until('two members share the topic', () => t.isShared(scene.group, 2))
      await t.linger(scene.first, 'after the rebalance', 2)
      await fill(scene.logs, 1)
      for (const partition of [0, 1]) {
        const handled = (): number[] => members.flatMap((member) => member.offsets(partition))
        await t.until('a new record is handled', () => handled().includes(15))
        equal('the records handled across a rebalance', showOffsets(handled()), '0-15')
      }
    },
  },
  {
    id: 'F11',
    title: 'A slow handler keeps its membership',
    rule: 'A handler waits for one and a half sessions, and the member stays in its group. If a handler blocks the thread for that long, the member stays or the client reports the loss.',
    slow: true,
    async run(t) {
      const waiting = async (): Promise<void> => {
        // A client may send heartbeats from the fetch loop of an idle broker, so every broker gets work.
        const scene = await t.scene({ partitions: t.probe.nodeIds.length, records: 3 })
        const consumer = await t.consumer(scene, SHORT_SESSION)
        const gate = consumer.holdAt(1)
        consumer.start()
        await t.until('the handler gets record 1', () => gate.reached)
        const isDropped = await t.within(
          PAST_SESSION_MS,
          'while a handler waits',
          async () => (await t.memberIds(scene.group)).length === 0,
        )
        equal('the member after a handler waited past its session', isDropped ? 'dropped' : 'kept', 'kept')
        gate.open()
        await t.delivers('the records around a slow handler', consumer, range(0, 3))
        await t.commits('the offset after a slow handler', scene.group, scene.log, 3)
      }
      const blocking = async (): Promise<void> => {
        const scene = await t.scene({ records: 3 })
        const consumer = await t.consumer(scene, SHORT_SESSION)
        consumer.handler = () => (consumer.deliveries.length === 2 ? { blockMs: PAST_SESSION_MS } : undefined)
        consumer.start()
        await t.until('the records after a blocked thread are handled', () => consumer.offsets().includes(2))
        await t.linger(consumer, 'after a blocked thread')
        const isKept = consumer.generations().length === 1 && (await t.memberIds(scene.group)).length === 1
        if (!isKept)
          within('the reports of a membership lost to a blocked thread', consumer.lossReports, { min: 1 })
      }
      await waiting()
      await t.given('a blocked thread', ['loss-report'], blocking)
    },
  },
  {
    id: 'F12',
    title: 'A backlog does not hold up a rebalance',
    rule: 'A second member joins while the first has 40 seconds of fetched work. The first rejoins within the rebalance time-out, the group settles in at most three rounds, and every record is handled.',
    slow: true,
    async run(t) {
      const count = 200
      const scene = await t.scene({ partitions: 2, records: count })
      const settings = { sessionTimeoutMs: 10_000, rebalanceTimeoutMs: 10_000 }
      const members = [await t.consumer(scene, settings), await t.consumer(scene, settings)] as const
      for (const member of members) member.handler = () => delay(100, undefined)
      members[0].start()
      await t.until('the first member is at work', () => members[0].deliveries.length >= 3)
      const [before, [firstId]] = [lastGeneration([...members]), await t.memberIds(scene.group)]
      members[1].start()
      await t.until('two members share the topic', () => t.isShared(scene.group, 2))
      await t.linger(members[1], 'after the rebalance')
      equal(
        'the first member',
        (await t.memberIds(scene.group)).includes(firstId ?? '') ? 'kept' : 'dropped',
        'kept',
      )
      within('the rounds of rebalancing', lastGeneration([...members]) - before, { max: MAX_ROUNDS })
      for (const member of members) member.handler = () => undefined
      for (const partition of [0, 1]) {
        const handled = (): Set<number> => new Set(members.flatMap((member) => member.offsets(partition)))
        for (let done = handled().size; done < count; done = handled().size)
          await t.until(
            `the rest of the backlog is handled, after ${done} of ${count} records`,
            () => handled().size > done,
          )
      }
    },
  },
  {
    id: 'F13',
    title: 'Commits during a rebalance start no further one',
    rule: 'Members commit every 100 ms under steady traffic, and a third joins while SyncGroup takes two seconds. The group settles in at most three rounds.',
    slow: true,
    async run(t) {
      const scene = await t.scene({ partitions: 3 })
      const settings = { commitIntervalMs: 100 }
      const members = [await t.running(scene, settings), await t.running(scene, settings)]
      const third = await t.consumer(scene, settings)
      await t.until('two members share the topic', () => t.isShared(scene.group, 2))
      await t.until('both know their generation', () =>
        members.every((member) => member.generations().includes(lastGeneration(members))),
      )
      const before = lastGeneration(members)
      members.push(third)
      for (const { wire } of members) wire.intercept('SyncGroup', (_, forward) => delay(2000).then(forward))
      third.start()
      const rounds = (): number => lastGeneration(members) - before
      const underTraffic = (isMet: () => unknown) => async (): Promise<unknown> => {
        await fill(scene.logs, 1)
        return rounds() > MAX_ROUNDS || isMet()
      }
      await t.until(
        'three members share the topic',
        underTraffic(() => t.isShared(scene.group, 3)),
      )
      await t.within(
        3000,
        'after the rebalance',
        underTraffic(() => false),
      )
      within('the rounds of rebalancing', rounds(), { max: MAX_ROUNDS })
    },
  },
  {
    id: 'F14',
    title: 'Failing heartbeats are reported',
    rule: 'On a quiet topic, a normal rebalance raises no alarm. When the coordinator then refuses every heartbeat and join, the client reports a loss or an error.',
    needs: ['loss-report'],
    slow: true,
    async run(t) {
      const scene = await t.scene({ records: 1 })
      const consumer = await t.running(scene, SHORT_SESSION)
      await t.delivers('the record', consumer, [0])
      const joined = consumer.generations().length
      consumer.wire.refuse('Heartbeat', 'REBALANCE_IN_PROGRESS')
      await t.until('the member rejoins', () => consumer.generations().length > joined)
      await t.linger(consumer, 'after a normal rebalance', 2)
      equal('the alarms in a normal rebalance', consumer.lossReports, 0)
      consumer.mustLive = false
      for (const name of ['Heartbeat', 'JoinGroup'] as const)
        consumer.wire.refuse(name, 'COORDINATOR_NOT_AVAILABLE', { times: Infinity })
      await t.until(
        'failing heartbeats are reported',
        () => consumer.lossReports > 0 || (consumer.stoppedBy !== null && !consumer.hasExited),
      )
    },
  },
]
