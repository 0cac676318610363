import { KafkaError, readBatch } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { Ledger } from './ledger.ts'
import { PartitionQueue, type Sequencing } from './partition-queue.ts'
import { PendingBatch } from './pending-batch.ts'
import { SendGroup } from './receiver.ts'

const lostReply = new KafkaError('NETWORK_EXCEPTION', 'lost', { outcomeUnknown: true })
const outOfOrder = new KafkaError('OUT_OF_ORDER_SEQUENCE_NUMBER', 'gap')
const refused = new KafkaError('POLICY_VIOLATION', 'refused')

/** A queue of one-record batches, the first of which is already acknowledged unless `cold`. */
function setUp(
  count: number,
  { cold = false, sequencing = 'idempotent' as Sequencing, producerEpoch = 0 } = {},
) {
  const queue = new PartitionQueue({ topic: 't', partition: 0 }, sequencing, new Ledger())
  const identity = { producerId: 7n, producerEpoch }
  const fates = Array.from({ length: count + (cold ? 0 : 1) }, () => {
    const batch = new PendingBatch({ at: 0, round: 0 }, 0)
    const group = new SendGroup(1)
    batch.append({ topic: 't', value: 'x' }, 0, 1000, group, 0)
    queue.batches.push(batch)
    return group.done.catch((error) => error)
  }).slice(cold ? 0 : 1)
  function sendAll(leader = 'a', now = 0) {
    queue.mend()
    const sent: PendingBatch[] = []
    for (let batch = queue.next(leader, now); batch; batch = queue.next(leader, now)) {
      queue.start(batch, leader, 'none', identity)
      sent.push(batch)
    }
    return sent as [PendingBatch, PendingBatch, PendingBatch, ...PendingBatch[]]
  }
  if (!cold) queue.acknowledge(sendAll()[0], 0n, 0)
  return { queue, sendAll, fates, identity }
}

const stamps = (batches: PendingBatch[]) =>
  batches
    .map((batch) => readBatch(batch.bytes))
    .map((header) => `${header?.producerEpoch}:${header?.baseSequence}`)

test('one batch goes alone until the broker knows the producer, and then five', () => {
  expect(stamps(setUp(9, { cold: true }).sendAll())).toEqual(['0:0'])
  expect(stamps(setUp(9).sendAll())).toEqual(['0:1', '0:2', '0:3', '0:4', '0:5'])
})

test('a new leader, a long silence or no idempotence each allow only one batch', () => {
  expect(setUp(9).sendAll('b')).toHaveLength(1)
  expect(setUp(9).sendAll('a', 3_600_000)).toHaveLength(1)
  expect(setUp(9, { sequencing: 'none' }).sendAll()).toHaveLength(1)
})

test('nothing new follows a retry, which would push it out of what the broker remembers', () => {
  const { queue, sendAll } = setUp(9)
  const [first, ...later] = sendAll()
  queue.attemptFailed(first, lostReply, 0)
  for (const batch of later) queue.acknowledge(batch, 9n, 0)
  expect(stamps(sendAll())).toEqual(['0:1'])
})

test('the numbers of a refused batch go to those behind it', () => {
  const { queue, sendAll } = setUp(2)
  const [first, second] = sendAll()
  expect(queue.attemptFailed(first, refused, 0)).toBe(true)
  queue.abandon(refused)
  expect(sendAll()).toEqual([])
  expect(queue.attemptFailed(second, outOfOrder, 0)).toBe(false)
  expect(stamps(sendAll())).toEqual(['0:1'])
})

test('giving up a batch that may be stored takes a new epoch, and fails the others that may be', async () => {
  const { queue, sendAll, fates } = setUp(3)
  const [first, second, third] = sendAll()
  queue.attemptFailed(first, lostReply, 0)
  queue.attemptFailed(second, lostReply, 0)
  queue.attemptFailed(third, outOfOrder, 0)
  queue.abandon(new KafkaError('TIMED_OUT', 'late'))
  expect(sendAll()).toEqual([third])
  expect(stamps([third])).toEqual(['1:0'])
  expect(await Promise.all(fates.slice(0, 2))).toMatchObject([
    { outcomeUnknown: true },
    { outcomeUnknown: true },
  ])
})

test('a broker that forgot the producer gets a batch again only if it cannot be in the log', async () => {
  const forgotten = new KafkaError('UNKNOWN_PRODUCER_ID', 'forgotten')
  const clean = setUp(1)
  clean.queue.attemptFailed(clean.sendAll()[0], forgotten, 0)
  clean.queue.resequence(forgotten)
  expect(stamps(clean.sendAll())).toEqual(['1:0'])

  const doubtful = setUp(1)
  doubtful.queue.attemptFailed(doubtful.sendAll()[0], lostReply, 0)
  doubtful.queue.attemptFailed(doubtful.sendAll()[0], forgotten, 0)
  doubtful.queue.resequence(forgotten)
  expect(await doubtful.fates[0]).toMatchObject({ code: 'UNKNOWN_PRODUCER_ID', outcomeUnknown: true })
})

test('after the last epoch the partition asks for a new producer id', () => {
  const { queue, sendAll, identity } = setUp(1, { producerEpoch: 0x7ffe })
  const [batch] = sendAll()
  queue.attemptFailed(batch, outOfOrder, 0)
  queue.resequence(outOfOrder)
  queue.mend()
  expect(queue.spentIdentity).toBe(identity)
  queue.start(batch, 'a', 'none', { producerId: 8n, producerEpoch: 0 })
  expect(readBatch(batch.bytes)).toMatchObject({ producerId: 8n, producerEpoch: 0, baseSequence: 0 })
})
