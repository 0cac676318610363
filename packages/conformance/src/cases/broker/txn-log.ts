import { NO_OFFSET } from '../../probe/group.ts'
import { recordsOf } from '../../probe/partition.ts'
import { Producer } from '../../probe/producer.ts'
import { equal, has, present, within } from '../../run/verdict.ts'
import type { BrokerCase } from './case-context.ts'
import { OFFSETS_IN_TRANSACTIONS, TRANSACTIONS } from './common-needs.ts'
import { settledOffset } from './txn-offsets.ts'

const COMMITTED = { committedOnly: true }

export const transactionLogCases: BrokerCase[] = [
  {
    id: 'TXN-07',
    title: 'A new producer aborts what the last one left open',
    rule: 'InitProducerId on a known transactional id keeps the producer id and raises the epoch, after aborting any open transaction.',
    needs: { apis: { ...TRANSACTIONS, ...OFFSETS_IN_TRANSACTIONS } },
    async run(t) {
      const [topic, group, old] = [await t.topic(), await t.group(), await t.producer()]
      await old.write(topic, ['open'])
      await old.stage(group, topic, 1)
      const successor = await new Producer(t.probe, old.transactionalId).init()
      equal('the producer id', successor.producerId, old.producerId)
      within('the epoch', successor.producerEpoch, { min: old.producerEpoch + 1 })
      await t.time.eventually('the last stable offset', () => topic.end(COMMITTED), 2)
      has('a read_committed fetch', await topic.fetch(0, COMMITTED), {
        aborted: [{ producerId: old.producerId, firstOffset: 0 }],
      })
      equal('the offset of the open transaction', await settledOffset(t, group, topic), NO_OFFSET)
    },
  },
  {
    id: 'TXN-08',
    title: 'The old producer is fenced everywhere',
    rule: 'A replaced producer gets INVALID_PRODUCER_EPOCH from Produce and TxnOffsetCommit. Its requests to the transaction coordinator get PRODUCER_FENCED from v2, and INVALID_PRODUCER_EPOCH in older versions.',
    needs: {
      apis: {
        ...OFFSETS_IN_TRANSACTIONS,
        AddPartitionsToTxn: [1, 2],
        AddOffsetsToTxn: [1, 2],
        EndTxn: [1, 2],
      },
    },
    async run(t) {
      const [topic, group, old] = [await t.topic(), await t.group(), await t.producer()]
      await old.write(topic, ['before'])
      await old.stage(group, topic, 1)
      await new Producer(t.probe, old.transactionalId).init()
      equal('Produce', await old.produce(topic, ['after']), 'INVALID_PRODUCER_EPOCH')
      equal('TxnOffsetCommit', await old.commitOffsets(group, [[topic, 2]]), ['INVALID_PRODUCER_EPOCH'])
      for (const [version, error] of [
        [1, 'INVALID_PRODUCER_EPOCH'],
        [2, 'PRODUCER_FENCED'],
      ] as const) {
        equal(`AddPartitionsToTxn v${version}`, await old.addPartition(topic, { version }), error)
        equal(`AddOffsetsToTxn v${version}`, await old.addGroup(group, { version }), error)
        equal(`EndTxn v${version}`, await old.requestEnd('commit', { version }), error)
      }
    },
  },
  {
    id: 'TXN-09',
    title: 'An overdue transaction is aborted',
    rule: 'The coordinator aborts a transaction that outlives its time-out, and fences its producer. A time-out above transaction.max.timeout.ms gets INVALID_TRANSACTION_TIMEOUT.',
    needs: { apis: { ...TRANSACTIONS, EndTxn: 2 } },
    slow: true,
    async run(t) {
      const tooLong = t.setting('transaction.max.timeout.ms', 900_000) + 1
      equal(
        'a time-out above the limit',
        await new Producer(t.probe, t.name()).requestInit(tooLong),
        'INVALID_TRANSACTION_TIMEOUT',
      )
      const timeoutMs = 8000
      const [topic, producer] = [await t.topic(), await t.producer(timeoutMs)]
      const startedAt = t.time.now()
      await producer.write(topic, ['overdue'])
      await t.time.eventually('the last stable offset', () => topic.end(COMMITTED), 2)
      within('the age in ms of the transaction at its end', t.time.now() - startedAt, { min: timeoutMs - 50 })
      has('a read_committed fetch', await topic.fetch(0, COMMITTED), {
        aborted: [{ producerId: producer.producerId, firstOffset: 0 }],
      })
      equal('a late commit', await producer.requestEnd('commit', { version: 2 }), 'PRODUCER_FENCED')
    },
  },
  {
    id: 'TXN-10',
    title: 'A marker takes one offset in each partition',
    rule: 'Ending a transaction appends a transactional control batch of one record to each of its partitions. The key holds version 0 and the type, which is 0 for abort or 1 for commit. The value holds version 0 and the coordinator epoch.',
    needs: { apis: TRANSACTIONS },
    async run(t) {
      const [[first, second], producer] = [await t.partitions(2), await t.producer()]
      await producer.write(first, ['a', 'b', 'c'])
      await producer.write(second, ['d'])
      await producer.end('commit')
      await producer.write(second, ['e'])
      await producer.end('abort')
      await t.time.eventually(
        'the ends of both logs',
        async () => [await first.end(), await second.end()],
        [4, 4],
      )
      for (const [partition, key] of [
        [first, '00000001'],
        [second, '00000000'],
      ] as const) {
        const batch = present('the last batch', (await partition.read()).at(-1))
        has("the marker's batch", batch, {
          baseOffset: 3n,
          recordCount: 1,
          control: true,
          transactional: true,
          producerId: producer.producerId,
        })
        const [marker] = recordsOf(batch)
        equal(
          "the marker's key, value length and value version",
          [marker?.key?.toString('hex'), marker?.value?.length, marker?.value?.readInt16BE(0)],
          [key, 6, 0],
        )
      }
    },
  },
  {
    id: 'TXN-11',
    title: 'An open transaction holds back everything after it',
    rule: 'The last stable offset is the first offset of the oldest open transaction. A read_committed fetch stops there, even if the records beyond are not transactional.',
    needs: { apis: TRANSACTIONS },
    async run(t) {
      const [topic, older, newer] = [await t.topic(), await t.producer(), await t.producer()]
      await topic.append(['before'])
      await older.write(topic, ['older'])
      await topic.append(['between'])
      await newer.write(topic, ['newer'])
      has('a read_committed fetch', await topic.fetch(0, COMMITTED), {
        offsets: [0],
        lastStableOffset: 1,
        highWatermark: 4,
      })
      has('a read_uncommitted fetch', await topic.fetch(0), { offsets: [0, 1, 2, 3] })
      await older.end('commit')
      const stable = async (): Promise<number[]> => (await topic.fetch(0, COMMITTED)).offsets
      await t.time.eventually('a read_committed fetch once the older one ends', stable, [0, 1, 2])
      await newer.end('commit')
      await t.time.eventually('a read_committed fetch once both end', stable, [0, 1, 2, 3, 4, 5])
    },
  },
  {
    id: 'TXN-12',
    title: 'The client filters aborted records',
    rule: 'The broker sends aborted records and markers like any others. A read_committed fetch also lists the producer id and first offset of each aborted transaction.',
    needs: { apis: TRANSACTIONS },
    async run(t) {
      const [topic, producer] = [await t.topic(), await t.producer()]
      await producer.write(topic, ['kept'])
      await producer.end('commit')
      await producer.write(topic, ['dropped', 'dropped'])
      await producer.end('abort')
      await t.time.eventually('the last stable offset', () => topic.end(COMMITTED), 5)
      const aborted = [{ producerId: producer.producerId, firstOffset: 2 }]
      has('a read_committed fetch', await topic.fetch(0, COMMITTED), { offsets: [0, 1, 2, 3, 4], aborted })
      has('one from inside the transaction', await topic.fetch(3, COMMITTED), { aborted })
      has('a read_uncommitted fetch', await topic.fetch(0), { offsets: [0, 1, 2, 3, 4], aborted: [] })
    },
  },
  {
    id: 'TXN-13',
    title: 'EndTxn can be repeated but not reversed',
    rule: 'Up to v4, repeating the outcome of the last transaction succeeds. The opposite outcome, or ending a transaction that never began, gets INVALID_TXN_STATE.',
    needs: { apis: TRANSACTIONS },
    async run(t) {
      const [topic, producer] = [await t.topic(), await t.producer()]
      for (const outcome of ['commit', 'abort'] as const)
        equal(`${outcome} before any transaction`, await producer.requestEnd(outcome), 'INVALID_TXN_STATE')
      for (const [outcome, opposite] of [
        ['commit', 'abort'],
        ['abort', 'commit'],
      ] as const) {
        await producer.write(topic, ['record'])
        await producer.end(outcome)
        equal(`a repeated ${outcome}`, await producer.requestEnd(outcome), 'NONE')
        equal(`${opposite} after ${outcome}`, await producer.requestEnd(opposite), 'INVALID_TXN_STATE')
      }
      equal('the end of the log', await topic.end(), 4)
    },
  },
  {
    id: 'TXN-14',
    title: 'Transaction version 2 enrols by itself and bumps the epoch',
    rule: 'Produce v12 and TxnOffsetCommit v5 add their partitions to the transaction. EndTxn v5 raises the epoch and can be retried with the previous one. An empty transaction can be aborted but not committed.',
    needs: { apis: { Produce: 12, TxnOffsetCommit: 5, EndTxn: 5 }, features: { 'transaction.version': 2 } },
    async run(t) {
      const [topic, group, producer] = [await t.topic(), await t.group(), await t.producer()]
      const { producerEpoch } = producer
      equal(
        'Produce without AddPartitionsToTxn',
        await producer.produce(topic, ['record'], { version: 12 }),
        'NONE',
      )
      equal(
        'TxnOffsetCommit without AddOffsetsToTxn',
        await producer.commitOffsets(group, [[topic, 1]], { version: 5 }),
        ['NONE'],
      )
      equal('EndTxn', await producer.requestEnd('commit', { version: 5 }), 'NONE')
      equal('the next epoch', producer.producerEpoch, producerEpoch + 1)
      equal(
        'a retry with the previous epoch',
        await producer.requestEnd('commit', { version: 5, producerEpoch }),
        'NONE',
      )
      equal('the epoch after the retry', producer.producerEpoch, producerEpoch + 1)
      has('the offset', await settledOffset(t, group, topic), { error: 'NONE', offset: 1 })
      await t.time.eventually('the last stable offset', () => topic.end(COMMITTED), 2)
      equal(
        'committing an empty transaction',
        await producer.requestEnd('commit', { version: 5 }),
        'INVALID_TXN_STATE',
      )
      equal('aborting an empty transaction', await producer.requestEnd('abort', { version: 5 }), 'NONE')
      equal('the epoch after that', producer.producerEpoch, producerEpoch + 2)
    },
  },
]
