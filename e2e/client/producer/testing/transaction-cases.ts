import { expect, test } from 'vitest'
import { clientFor, newTopic } from '../../../support/clients.ts'
import { eventually } from '../../../support/eventually.ts'
import { uniqueName } from '../../../support/kafka/index.ts'
import { readValues } from './read-back.ts'

/** Behaviour that is the same under both transaction versions. Topics have ids from Kafka 2.8. */
export function transactionCases(target: { readonly brokers: string[]; readonly topicIds?: false }): void {
  if (target.topicIds !== false) recreatedTopicCase(target)

  test('readers see committed transactions and not aborted ones', async () => {
    const client = clientFor(target.brokers)
    const topic = await newTopic(client, 2)
    const producer = client.transactionalProducer({ transactionalId: uniqueName('tx') })
    const both = (value: string) => [0, 1].map((partition) => ({ topic, partition, value }))
    await producer.transaction((tx) => tx.sendMany(both('first')))
    const failing = producer.transaction(async (tx) => {
      await tx.sendMany(both('thrown'))
      void tx.sendMany(both('unsent'))
      throw new Error('no')
    })
    await expect(failing).rejects.toThrow('no')
    await producer.transaction(() => undefined)
    const explicit = await producer.begin()
    await explicit.sendMany(both('aborted'))
    await explicit.abort()
    await producer.transaction((tx) => void tx.sendMany(both('unawaited')))
    expect((await readValues(target.brokers, topic)).sort()).toEqual([
      'first',
      'first',
      'unawaited',
      'unawaited',
    ])
  })

  test('a failed send keeps the transaction from committing, even if it is caught', async () => {
    const client = clientFor(target.brokers)
    const topic = await newTopic(client, 1, { 'max.message.bytes': 1000 })
    const producer = client.transactionalProducer({ transactionalId: uniqueName('tx') })
    const doomed = producer.transaction(async (tx) => {
      await tx.send({ topic, value: 'doomed' })
      await tx.send({ topic, value: 'x'.repeat(2000) }).catch(() => undefined)
    })
    await expect(doomed).rejects.toMatchObject({ code: 'MESSAGE_TOO_LARGE', outcomeUnknown: false })
    const values = Array.from({ length: 30 }, (_, index) => String(index).padEnd(100))
    await producer.transaction((tx) => tx.sendMany(values.map((value) => ({ topic, value }))))
    expect(await readValues(target.brokers, topic)).toEqual(values)
  })

  test('a second producer of the id fences the first for good', async () => {
    const client = clientFor(target.brokers)
    const topic = await newTopic(client)
    const transactionalId = uniqueName('tx')
    const old = client.transactionalProducer({ transactionalId })
    const open = await old.begin()
    await open.send({ topic, value: 'zombie' })
    const successor = client.transactionalProducer({ transactionalId })
    await successor.transaction((tx) => tx.send({ topic, value: 'one' }))
    await expect(open.commit()).rejects.toMatchObject({ code: 'PRODUCER_FENCED', outcomeUnknown: false })
    await expect(old.begin()).rejects.toMatchObject({ code: 'PRODUCER_FENCED' })
    await successor.transaction((tx) => tx.send({ topic, value: 'two' }))
    expect(await readValues(target.brokers, topic)).toEqual(['one', 'two'])
  })

  test('offsets move only with a commit, and a member that the group does not know is refused', async () => {
    const client = clientFor(target.brokers)
    const topic = await newTopic(client)
    const groupId = uniqueName('group')
    const producer = client.transactionalProducer({ transactionalId: uniqueName('tx') })
    const at = (nextOffset: bigint) => ({ topic, partition: 0, nextOffset })
    await producer.transaction((tx) => tx.sendOffsets(groupId, [at(5n), at(3n)]))
    const aborted = await producer.begin()
    await aborted.sendOffsets(groupId, [at(9n)])
    await aborted.abort()
    const stale = producer.transaction(async (tx) => {
      await tx.send({ topic, value: 'stale' })
      await tx.sendOffsets({ groupId, memberId: 'gone', generation: 1, instanceId: null }, [at(7n)])
    })
    await expect(stale).rejects.toMatchObject({ code: 'UNKNOWN_MEMBER_ID' })
    await expect.poll(() => client.admin.committed(groupId), { timeout: 30_000 }).toMatchObject([at(5n)])
    expect(await readValues(target.brokers, topic)).toEqual([])
  })

  test("an exchange's copies are atomic inside a transaction", async () => {
    const client = clientFor(target.brokers)
    const topics = [await newTopic(client), await newTopic(client, 1, { 'max.message.bytes': 1000 })]
    const exchange = client.exchange({ type: 'fanout', bindings: topics.map((topic) => ({ topic })) })
    const producer = client.transactionalProducer({ transactionalId: uniqueName('tx') })
    const publish = (value: string) => producer.transaction((via) => exchange.publish({ value }, { via }))
    await expect(publish('x'.repeat(2000))).rejects.toMatchObject({ code: 'MESSAGE_TOO_LARGE' })
    await publish('fits')
    for (const topic of topics) expect(await readValues(target.brokers, topic)).toEqual(['fits'])
  })
}

/** It waits in real time, so the mock has this case on its virtual clock instead. */
export function timeOutCase(brokers: () => string[]): void {
  test('a transaction that outlives its time-out cannot commit, and its producer is fenced', async () => {
    const client = clientFor(brokers())
    const topic = await newTopic(client)
    const producer = client.transactionalProducer({
      transactionalId: uniqueName('tx'),
      transactionTimeoutMs: 1500,
    })
    const slow = await producer.begin()
    await slow.send({ topic, value: 'slow' })
    const stableEnd = async () =>
      (await client.admin.listOffsets(topic, 'latest', { isolation: 'read_committed' }))[0]?.offset
    await expect.poll(stableEnd, { timeout: 60_000 }).toBe(2n)
    await expect(slow.commit()).rejects.toMatchObject({ code: 'PRODUCER_FENCED', outcomeUnknown: false })
  })
}

function recreatedTopicCase(target: { readonly brokers: string[] }): void {
  test('an offset of a deleted topic is not stored for its successor', async () => {
    const client = clientFor(target.brokers)
    const topic = await newTopic(client)
    const groupId = uniqueName('group')
    const [old] = await client.admin.describeTopics([topic])
    const producer = client.transactionalProducer({ transactionalId: uniqueName('tx') })
    const commit = (nextOffset: bigint) =>
      producer.transaction((tx) =>
        tx.sendOffsets(groupId, [{ topic, topicId: old.topicId, partition: 0, nextOffset }]),
      )
    await commit(1n)
    await eventually(async () =>
      expect(await client.admin.committed(groupId)).toMatchObject([{ topic, nextOffset: 1n }]),
    )
    await client.admin.deleteTopics([topic])
    await eventually(() => client.admin.createTopics([{ topic, partitions: 1 }]))
    await expect(commit(2n)).rejects.toThrow(`the topic of ${topic}-0 was deleted`)
    expect(await client.admin.committed(groupId)).toEqual([])
  })
}
