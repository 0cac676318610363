import { stabilize } from '../../probe/classic-member.ts'
import { ConsumerMember } from '../../probe/consumer-member.ts'
import type { Group, Place } from '../../probe/group.ts'
import { equal, within } from '../../run/verdict.ts'
import type { BrokerCase, CaseContext } from './case-context.ts'
import { CONSUMER_PROTOCOL, OFFSETS_IN_TRANSACTIONS } from './common-needs.ts'
import type { Needs } from './needs.ts'

const RETENTION = 'offsets.retention.minutes'
const SWEEP = 'offsets.retention.check.interval.ms'
const SHORT_RETENTION: Needs = { settings: { [RETENTION]: { max: 1 }, [SWEEP]: { max: 5000 } } }
const RETENTION_MS = 60_000
/** The distance between two events whose effects a case must tell apart. */
const GAP_MS = 20_000
/** How late a sweep may be on a busy machine. With the sweep's interval, it stays under the gap. */
const LATE_MS = 10_000
const EARLY_MS = 250

type KeepAlive = () => Promise<unknown>

/** When an event happened: at some moment between these two. */
interface Moment {
  from: number
  to: number
}

async function timed(t: CaseContext, event: () => Promise<unknown>): Promise<Moment> {
  const from = t.time.now()
  await event()
  return { from, to: t.time.now() }
}

async function passUntil(t: CaseContext, time: number, keepAlive?: KeepAlive): Promise<void> {
  while (t.time.now() < time) {
    await t.time.sleep(Math.min(time - t.time.now(), keepAlive ? 2000 : Infinity))
    await keepAlive?.()
  }
}

/** Fails unless the offset goes `lifeMs` after `since`. Both bounds rest on what was seen, so a slow poll fails neither. */
async function expires(
  t: CaseContext,
  what: string,
  [group, place]: [Group, Place],
  since: Moment,
  { lifeMs = RETENTION_MS, keepAlive }: { lifeMs?: number; keepAlive?: KeepAlive } = {},
): Promise<void> {
  const latest = lifeMs + t.setting(SWEEP) + LATE_MS
  for (;;) {
    await keepAlive?.()
    const askedAt = t.time.now()
    if ((await group.committed(place)) === -1) break
    within(`the age in ms of ${what}, which is still there`, askedAt - since.to, { max: latest })
    await t.time.sleep(askedAt - since.from < lifeMs - 5000 ? 2000 : 500)
  }
  within(`the age in ms at which ${what} was gone`, t.time.now() - since.from, { min: lifeMs - EARLY_MS })
}

/** Lets one more sweep pass, and fails if the offset is gone. */
async function survives(
  t: CaseContext,
  what: string,
  [group, place]: [Group, Place],
  keepAlive?: KeepAlive,
): Promise<void> {
  await passUntil(t, t.time.now() + 2 * t.setting(SWEEP), keepAlive)
  equal(what, await group.committed(place), 1)
}

const cases: BrokerCase[] = [
  {
    id: 'EXPIRE-01',
    title: 'An offset lasts for the retention time',
    rule: 'An offset is returned until it is offsets.retention.minutes old. The next sweep, one every offsets.retention.check.interval.ms, removes it.',
    async run(t) {
      const [topic, group] = [await t.topic(), await t.group()]
      await expires(t, 'the offset', [group, topic], await timed(t, () => group.store(topic, 1)))
    },
  },
  {
    id: 'EXPIRE-02',
    title: "A simple group's offsets age one by one",
    rule: 'In a group that never had members, each partition ages from its own last commit, even a repeated one. Reading the partition or its offset renews nothing.',
    async run(t) {
      const [[idle, renewed], group] = [await t.partitions(2), await t.group()]
      const first = await timed(t, () =>
        group.commitMany([
          [idle, 1],
          [renewed, 1],
        ]),
      )
      await t.time.sleep(GAP_MS)
      const second = await timed(t, () => group.store(renewed, 1))
      await expires(t, 'an offset that is being read', [group, idle], first, {
        keepAlive: () => idle.fetch(0),
      })
      await expires(t, 'an offset that was committed again', [group, renewed], second)
    },
  },
  {
    id: 'EXPIRE-03',
    title: "An emptied group's offsets age together",
    rule: 'Once the last member has left a classic group, all of its offsets age from that moment. A later memberless commit does not restart the clock, but a new member stops it.',
    async run(t) {
      const [[early, late], group, rejoined] = [await t.partitions(2), await t.group(), await t.group()]
      await rejoined.store(early, 1)
      await (await stabilize(rejoined, { topics: [early] }))[0].leave()
      const [member] = await stabilize(group, { topics: [early] })
      await group.store(early, 1, member.identity)
      await t.time.sleep(GAP_MS / 2)
      const emptied = await timed(t, () => member.leave())
      await t.time.sleep(GAP_MS)
      await group.store(late, 1)
      await stabilize(rejoined, { topics: [early] })
      await expires(t, 'an offset from before the group was Empty', [group, early], emptied)
      await expires(t, 'an offset from after', [group, late], emptied)
      await survives(t, 'the offset of a group that a member joined again', [rejoined, early])
    },
  },
  {
    id: 'EXPIRE-04',
    title: 'A live classic group keeps what it subscribes to',
    rule: 'In a Stable consumer group, only offsets of topics that no member subscribes to expire. Nothing expires during a rebalance, or in a live group of another protocol type.',
    async run(t) {
      const [read, unread] = [await t.topic(), await t.topic()]
      const [group, rebalancing, foreign] = [await t.group(), await t.group(), await t.group()]
      const [stuck] = await stabilize(rebalancing, { topics: [read] }, { topics: [read] })
      await rebalancing.store(unread, 1, stuck.identity)
      // A leave starts a rebalance that holds no request open, and the other member never rejoins.
      await stuck.leave()
      await foreign.store(unread, 1, (await stabilize(foreign, { protocolType: 'connect' }))[0].identity)
      const [member] = await stabilize(group, { topics: [read] })
      const committed = await timed(t, () =>
        group.commitMany(
          [
            [read, 1],
            [unread, 1],
          ],
          member.identity,
        ),
      )
      await expires(t, 'the offset of an unread topic', [group, unread], committed)
      await survives(t, 'the offset of a subscribed topic', [group, read])
      equal('the offset of a rebalancing group', await rebalancing.committed(unread), 1)
      equal('the offset of another protocol type', await foreign.committed(unread), 1)
    },
  },
  {
    id: 'EXPIRE-05',
    title: "A KIP-848 group's offsets age from their commit",
    rule: 'Offsets of subscribed topics never expire; all others age from their last commit. So an old offset goes in the first sweep after the last member leaves.',
    needs: CONSUMER_PROTOCOL,
    async run(t) {
      const [read, unread, group] = [await t.topic(), await t.topic(), await t.group()]
      const member = await new ConsumerMember(group, read).join(1)
      const keepAlive = (): Promise<void> => member.acknowledge()
      const committed = await timed(t, () =>
        group.commitMany(
          [
            [read, 1],
            [unread, 1],
          ],
          member.identity,
        ),
      )
      await expires(t, 'the offset of an unread topic', [group, unread], committed, { keepAlive })
      await survives(t, 'the offset of a subscribed topic', [group, read], keepAlive)
      await expires(
        t,
        'an old offset after the last leave',
        [group, read],
        await timed(t, () => member.leave()),
        { lifeMs: 0 },
      )
    },
  },
  {
    id: 'EXPIRE-06',
    title: 'A commit can set its own retention',
    rule: "An offset that is committed with a retention time expires after that time, instead of the broker's. It still stays while its topic is subscribed to, or while a transaction has an offset pending for its partition.",
    needs: { apis: { OffsetCommit: 4, ...OFFSETS_IN_TRANSACTIONS } },
    async run(t) {
      const [[brief, pending], simple, live, producer] = [
        await t.partitions(2),
        await t.group(),
        await t.group(),
        await t.producer(),
      ]
      const own = { version: 4, retentionMs: 5000 }
      await live.store(brief, 1, { ...(await stabilize(live, { topics: [brief] }))[0].identity, ...own })
      await producer.stage(simple, pending, 2)
      await simple.store(pending, 1, own)
      const committed = await timed(t, () => simple.store(brief, 1, own))
      await expires(t, 'an offset with its own retention', [simple, brief], committed, {
        lifeMs: own.retentionMs,
      })
      await survives(t, 'such an offset beside a pending one', [simple, pending])
      equal('such an offset of a subscribed topic', await live.committed(brief), 1)
    },
  },
  {
    id: 'EXPIRE-07',
    title: 'An Empty group without offsets is deleted',
    rule: 'A sweep deletes an Empty group that has no offsets left. One that never committed goes in the next sweep, without waiting for the retention time.',
    async run(t) {
      const [topic, barren, group] = [await t.topic(), await t.group(), await t.group()]
      const committed = await timed(t, () => group.store(topic, 1))
      await (await stabilize(barren, {}))[0].leave()
      await t.time.eventually(
        'the state of a group that never committed',
        () => barren.state(),
        'Dead',
        t.setting(SWEEP) + LATE_MS,
      )
      equal('the state of a group with an offset', await group.state(), 'Empty')
      await expires(t, 'the last offset', [group, topic], committed)
      await t.time.eventually(
        'the state of the group after that',
        () => group.state(),
        'Dead',
        t.setting(SWEEP) + LATE_MS,
      )
    },
  },
]

export const expireCases: BrokerCase[] = cases.map((testCase) => ({
  ...testCase,
  slow: true,
  needs: { ...SHORT_RETENTION, ...testCase.needs },
}))
