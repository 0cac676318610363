import { seededRandom } from '@tidemark/shared'
import { expect, it } from 'vitest'
import { FUZZ_FACTOR } from '../../../../shared/src/testing/fuzzing.ts'
import { range } from '../../../../shared/src/testing/numbers.ts'
import { rangeAssignor } from '../../index.ts'
import type { PullConsumer } from '../pull/pull-consumer.ts'
import { consume, world } from '../testing/world.ts'

const KINDS = [{}, { assignors: [rangeAssignor()] }, { protocol: 'consumer' as const }]
const APIS = [
  'JoinGroup',
  'SyncGroup',
  'Heartbeat',
  'ConsumerGroupHeartbeat',
  'OffsetCommit',
  'OffsetFetch',
  'Fetch',
  'ListOffsets',
  'Metadata',
] as const
const ACTIONS = [
  { disconnect: 'after-apply' },
  { disconnect: 'before-apply' },
  { delayMs: 700 },
  { delayMs: 8000, when: 'after-apply' },
] as const

it.each(range(1, 1 + 6 * FUZZ_FACTOR))(
  'a group loses nothing to random faults and then settles (seed %i)',
  async (seed) => {
    const w = await world({ nodes: 3, topics: { t: 4 } }, seed)
    const random = seededRandom(seed)
    const pick = <T>(items: readonly T[]) => items[Math.floor(random.next() * items.length)] as T
    const group = w.cluster.group('g')
    const seen: string[] = []
    const members: PullConsumer[] = []
    const pending: Promise<unknown>[] = []
    const options = {
      ...KINDS[seed % 3],
      sessionTimeoutMs: 6000,
      commitIntervalMs: 500,
      startTimeoutMs: 200_000,
    }
    const join = () =>
      pending.push(w.create(options).then((member) => members.push(member) && consume(member, seen)))
    const events = [
      join,
      () => members.length > 1 && pending.push(members.shift()?.close() as Promise<void>),
      () => w.cluster.fault({ api: pick(APIS), times: 2 }, pick(ACTIONS)),
      () => w.cluster.fault({ api: pick(APIS), times: 2 }, pick(ACTIONS)),
      () => w.cluster.moveLeader('t', pick([0, 1, 2, 3]), pick([1, 2, 3])),
      () => group.moveCoordinator(pick([1, 2, 3]), { loadingMs: 300 }),
      () => w.cluster.node(pick([1, 2, 3])).disconnect(),
      () => group.members().length > 0 && group.expireMember(pick(group.members()).memberId),
    ]
    join()
    await w.run(Promise.all(pending))
    for (const _ of range(0, 30)) {
      for (const partition of range(0, 4)) await w.fill(2, partition)
      if (!group.describe()?.loading) await pick(events)()
      await w.clock.advance(random.next() * 1000)
    }
    await w.run(Promise.all(pending))
    const settled = () =>
      members.every((member) => member.health().state === 'consuming') &&
      members.flatMap((member) => member.assignment()).length === 4 &&
      range(0, 4).every((partition) => w.committed(partition) === 60n)
    await w.until(settled, 200_000)
    expect(new Set(seen).size).toBe(240)
  },
)
