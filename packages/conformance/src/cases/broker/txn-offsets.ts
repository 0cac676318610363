import { ClassicMember, intrude, stabilize } from '../../probe/classic-member.ts'
import { ConsumerMember } from '../../probe/consumer-member.ts'
import { type Group, NO_OFFSET, type Place, type StoredOffset } from '../../probe/group.ts'
import { GroupLog } from '../../probe/group-log.ts'
import { equal, has, oneOf } from '../../run/verdict.ts'
import type { BrokerCase, CaseContext } from './case-context.ts'
import { CONSUMER_PROTOCOL, OFFSETS_IN_TRANSACTIONS } from './common-needs.ts'

/** The offset once no transaction has one pending for the partition. */
export function settledOffset(t: CaseContext, group: Group, place: Place): Promise<StoredOffset> {
  return t.time.poll(
    () => group.fetch(place, { requireStable: true }),
    ({ error }) => error !== 'UNSTABLE_OFFSET_COMMIT',
  )
}

export const transactionalOffsetCases: BrokerCase[] = [
  {
    id: 'TXN-01',
    title: "An offset shares its transaction's fate",
    rule: 'TxnOffsetCommit writes transactional records, checked like a plain commit. A commit marker makes them visible; an abort marker leaves the earlier offsets standing.',
    needs: { apis: OFFSETS_IN_TRANSACTIONS },
    async run(t) {
      const [{ group, topic }, producer] = [await t.lastingGroup(), await t.producer()]
      await producer.stage(group, topic, 5)
      equal('the offset while pending', await group.committed(topic), 1)
      await producer.end('abort')
      has('the offset after an abort', await settledOffset(t, group, topic), { error: 'NONE', offset: 1 })
      await producer.stage(group, topic, 6, { leaderEpoch: 3, metadata: 'inside' })
      const metadata = 'a'.repeat(t.setting('offset.metadata.max.bytes', 4096) + 1)
      const refused = await producer.commitOffsets(group, [
        [t.missingTopic(), 7],
        [topic, 7, { metadata }],
      ])
      equal('a missing topic and oversized metadata', refused, [
        'UNKNOWN_TOPIC_OR_PARTITION',
        'OFFSET_METADATA_TOO_LARGE',
      ])
      await producer.end('commit')
      equal('the offset after a commit', await settledOffset(t, group, topic), {
        error: 'NONE',
        offset: 6,
        leaderEpoch: 3,
        metadata: 'inside',
      })
      await t.part('the records', {}, async () => {
        const log = await GroupLog.open(group)
        await producer.stage(group, topic, 8)
        has('the batch of a pending offset', (await log.take())[0]?.batch, {
          transactional: true,
          producerId: producer.producerId,
        })
      })
    },
  },
  {
    id: 'TXN-02',
    title: 'The effects of EndTxn may lag its answer',
    rule: 'EndTxn can be answered before the markers are written. Until they are, a stable fetch gets UNSTABLE_OFFSET_COMMIT and never the old offset; then the new offset and the records appear.',
    needs: { apis: OFFSETS_IN_TRANSACTIONS },
    async run(t) {
      const [{ group, topic }, producer] = [await t.lastingGroup(), await t.producer()]
      for (const round of [1, 2, 3]) {
        await producer.write(topic, ['record'])
        await producer.stage(group, topic, round + 1)
        await producer.end('commit')
        oneOf('a plain fetch just after EndTxn', await group.committed(topic), [round, round + 1])
        has('the first stable answer after EndTxn', await settledOffset(t, group, topic), {
          error: 'NONE',
          offset: round + 1,
        })
        await t.time.eventually('the last stable offset', () => topic.end({ committedOnly: true }), round * 2)
      }
    },
  },
  {
    id: 'TXN-03',
    title: 'The later record wins, not the later marker',
    rule: 'If a plain commit follows a pending offset for the same partition, the plain commit stands even after the transaction commits.',
    needs: { apis: OFFSETS_IN_TRANSACTIONS },
    async run(t) {
      const [topic, group, producer] = [await t.topic(), await t.group(), await t.producer()]
      await producer.stage(group, topic, 20)
      await group.store(topic, 10)
      await producer.end('commit')
      has('the offset after the transaction commits', await settledOffset(t, group, topic), {
        error: 'NONE',
        offset: 10,
      })
    },
  },
  {
    id: 'TXN-04',
    title: 'A memberless transactional commit is never fenced',
    rule: 'TxnOffsetCommit without member fields is accepted by a live group of either protocol, and creates a group that does not exist.',
    needs: { apis: { ...OFFSETS_IN_TRANSACTIONS, TxnOffsetCommit: [2, 3] } },
    async run(t) {
      const [topic, unknown, live, producer] = [
        await t.topic(),
        await t.group(),
        await t.group(),
        await t.producer(),
      ]
      await producer.stage(unknown, topic, 1)
      equal('the state of a group that did not exist', await unknown.state(), 'Empty')
      const [member] = await stabilize(live, { topics: [topic] })
      await producer.stage(live, topic, 2)
      await intrude(live, member)
      equal('v2 during a rebalance', await producer.commitOffsets(live, [[topic, 3]], { version: 2 }), [
        'NONE',
      ])
      await t.part('a KIP-848 group', CONSUMER_PROTOCOL, async () => {
        const modern = await t.group()
        await new ConsumerMember(modern, topic).join(1)
        await producer.stage(modern, topic, 4)
      })
      await producer.end('commit')
      has("the live group's offset", await settledOffset(t, live, topic), { error: 'NONE', offset: 3 })
    },
  },
  {
    id: 'TXN-05',
    title: 'A transactional commit that names a member is fenced',
    rule: 'From v3, the member id, instance id and generation are checked as for a plain commit, but CompletingRebalance is no obstacle. An unknown group or a wrong KIP-848 epoch gets ILLEGAL_GENERATION.',
    needs: { apis: { ...OFFSETS_IN_TRANSACTIONS, TxnOffsetCommit: 3, JoinGroup: 5 } },
    async run(t) {
      const [topic, group, producer] = [await t.topic(), await t.group(), await t.producer()]
      const answer = async (target: Group, identity: object): Promise<string | undefined> => {
        await producer.addGroup(target)
        return (await producer.commitOffsets(target, [[topic, 1]], identity))[0]
      }
      equal(
        'a generation in an unknown group',
        await answer(group, { memberId: 'm', generation: 1 }),
        'ILLEGAL_GENERATION',
      )
      const member = new ClassicMember(group, { instanceId: 'one' })
      await member.join()
      const { identity } = member
      equal(
        'a stranger',
        await answer(group, { memberId: 'm', generation: identity.generation }),
        'UNKNOWN_MEMBER_ID',
      )
      equal('a wrong generation', await answer(group, { ...identity, generation: 99 }), 'ILLEGAL_GENERATION')
      equal(
        "another member's instance id",
        await answer(group, { ...identity, memberId: 'm' }),
        'FENCED_INSTANCE_ID',
      )
      equal('the offset after the refusals', await group.fetch(topic, { requireStable: true }), NO_OFFSET)
      equal('a member in CompletingRebalance', await answer(group, identity), 'NONE')
      await t.part('a KIP-848 group', CONSUMER_PROTOCOL, async () => {
        const modern = await t.group()
        const { id, epoch } = await new ConsumerMember(modern, topic).join(1)
        equal(
          'a wrong member epoch',
          await answer(modern, { memberId: id, generation: epoch + 1 }),
          'ILLEGAL_GENERATION',
        )
      })
    },
  },
  {
    id: 'TXN-06',
    title: 'The group must be added to the transaction first',
    rule: 'Without AddOffsetsToTxn, TxnOffsetCommit gets INVALID_TXN_STATE, or TRANSACTION_ABORTABLE in v4. A wrong producer id gets INVALID_PRODUCER_ID_MAPPING.',
    needs: { apis: OFFSETS_IN_TRANSACTIONS },
    async run(t) {
      const [topic, group, producer] = [await t.topic(), await t.group(), await t.producer()]
      // Kafka verifies the requests of several clients in one batch, and one's version picks the error for all.
      const refused = async (check: string, expected: string, version?: number): Promise<void> => {
        const isEither = (error?: string): boolean =>
          error === 'INVALID_TXN_STATE' || error === 'TRANSACTION_ABORTABLE'
        const commit = (): Promise<string[]> => producer.commitOffsets(group, [[topic, 1]], { version })
        equal(check, await t.time.poll(commit, ([error]) => error === expected || !isEither(error), 5000), [
          expected,
        ])
      }
      await refused('a commit outside a transaction', 'INVALID_TXN_STATE')
      await t.part('the newer error', { apis: { TxnOffsetCommit: 4 } }, () =>
        refused('the same in v4', 'TRANSACTION_ABORTABLE', 4),
      )
      const mapping = 'INVALID_PRODUCER_ID_MAPPING'
      const { producerId } = await t.producer()
      equal(
        'AddOffsetsToTxn with a wrong producer id',
        await producer.addGroup(group, { producerId }),
        mapping,
      )
      equal(
        'a commit with a wrong producer id',
        await producer.commitOffsets(group, [[topic, 1]], { producerId }),
        [mapping],
      )
      equal(
        'a commit with an unknown transactional id',
        await producer.commitOffsets(group, [[topic, 1]], { transactionalId: t.name() }),
        [mapping],
      )
      equal('the offset', await group.fetch(topic, { requireStable: true }), NO_OFFSET)
    },
  },
]
