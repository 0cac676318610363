import { apis, type Random } from '@tidemark/shared'
import type { TransactionalProducer } from '../../transaction/transaction-coordinator.ts'
import { ClassicMember, ConsumerMember } from './members.ts'
import type { Claim, Rig } from './rig.ts'

export const GROUP_IDS = ['billing', 'audit']
const TOPICS = ['orders', 'refunds']
const MINUTE_MS = 60_000

type Operation = () => unknown

/** Returns a function that does one random thing to the rig's groups. Most are valid; some are refused. */
export function randomOperations(rig: Rig, random: Random): () => Promise<void> {
  const pick = <T>(items: readonly T[]): T => items[Math.floor(random.next() * items.length)] as T
  const classics = GROUP_IDS.flatMap((id) =>
    [null, null, 'pod'].map((instance) => new ClassicMember(rig, instance, id)),
  )
  const consumers = GROUP_IDS.flatMap((id) =>
    ['a', 'b', 'pod'].map((name) => new ConsumerMember(rig, name, id)),
  )
  const producers = ['t1', 't2'].map((id): TransactionalProducer => rig.producer(id))
  const subscription = (): string[] => pick([['orders'], TOPICS, ['refunds'], []])
  const place = () => ({ topic: pick(TOPICS), partition: pick([0, 1]) })
  const offset = (): bigint => BigInt(Math.floor(random.next() * 100))
  const claim = (): Claim => pick([pick(classics), pick(consumers), { groupId: pick(GROUP_IDS) }])
  const instanceOf = ({ memberId }: ConsumerMember) => ({ instanceId: memberId === 'pod' ? 'pod' : null })

  const weighted: [number, Operation][] = [
    [
      6,
      () => {
        const member = pick(classics)
        if (random.next() < 0.3) member.topics = subscription()
        if (member.groupInstanceId !== null && random.next() < 0.3) member.memberId = ''
        member.owned = pick([member.assignment, []])
        void member.join({}, pick([member.groupInstanceId === null ? 3 : 5, 9]))
      },
    ],
    [
      6,
      () => {
        const member = pick(classics)
        void member.sync(
          member.joined?.members.map((each, partition) => [each, [{ topic: 'orders', partition }]]),
        )
      },
    ],
    [1, () => pick(classics).heartbeat()],
    [2, () => pick(classics).leave()],
    [
      2,
      () => {
        const member = pick(consumers)
        return member.join({
          ...instanceOf(member),
          subscribedTopicNames: subscription(),
          serverAssignor: pick([null, 'range']),
        })
      },
    ],
    [
      5,
      () => {
        const member = pick(consumers)
        const change = pick([
          {},
          {},
          {},
          { subscribedTopicNames: subscription() },
          { subscribedTopicRegex: pick(['', 'ord.*', '.*s']) },
        ])
        return member.generationId > 0 && member.heartbeat(change)
      },
    ],
    [
      3,
      () => {
        const member = pick(consumers)
        return member.heartbeat({ ...instanceOf(member), memberEpoch: pick([-1, -1, -2]) })
      },
    ],
    [
      6,
      () =>
        pick([false, false, true])
          ? rig.commit({ ...claim(), groupInstanceId: null }, offset(), {
              ...place(),
              version: 4,
              retentionTimeMs: 5000n,
            })
          : rig.commit(claim(), offset(), place()),
    ],
    [4, () => rig.commitIn(pick(producers), claim(), offset(), place())],
    [3, () => rig.end(pick(producers), pick(['commit', 'commit', 'abort']))],
    [
      1,
      () => {
        const topics = [{ name: pick(TOPICS), partitions: [{ partitionIndex: pick([0, 1]) }] }]
        return rig.send(apis.OffsetDelete, { groupId: pick(GROUP_IDS), topics })
      },
    ],
    [1, () => rig.send(apis.DeleteGroups, { groupsNames: [pick(GROUP_IDS)] })],
    [
      1,
      () => {
        const topic = rig.cluster.topics.get('refunds')
        if (topic === undefined) rig.cluster.createTopic({ name: 'refunds', partitions: 2 })
        else if (random.next() < 0.5) rig.cluster.deleteTopic(topic)
        else rig.cluster.growTopic(topic, topic.partitions.length + 1)
      },
    ],
    [1, () => rig.group(pick(GROUP_IDS)).moveCoordinator(pick([1, 2]), { loadingMs: pick([0, 0, 0, 1]) })],
    [2, () => rig.advance(pick([1, 1, 6000, 31_000, 3 * MINUTE_MS]))],
  ]
  const operations = weighted.flatMap(([weight, operation]) => Array<Operation>(weight).fill(operation))
  return async () => {
    await pick(operations)()
    await rig.advance(0)
  }
}
