import { randomBytes } from 'node:crypto'
import { expect, test } from 'vitest'
import { ascending, range } from '../../../packages/shared/src/testing/numbers.ts'
import { eventually } from '../../support/eventually.ts'
import { describeEachBroker, uniqueName } from '../../support/kafka/index.ts'
import { scene } from './testing/scene.ts'

describeEachBroker('retries and dead letters', (target) => {
  test('by default a record that keeps failing stops the consumer, with what came before it committed', async () => {
    const { topic, produce, consume } = await scene(target)
    await produce(10)
    const cause = new Error('card declined')
    const failing = await consume({
      retry: { delaysMs: [1, 1] },
      onRecord: ({ offset }) => (offset === 3n ? Promise.reject(cause) : undefined),
    })
    await expect(failing.closed).rejects.toMatchObject({
      code: 'HANDLER_FAILED',
      topic,
      partition: 0,
      offset: 3n,
      cause,
    })
    expect(failing.seen).toEqual([0, 1, 2, 3, 3, 3])

    const mended = await consume()
    await eventually(() => expect(mended.seen).toEqual(range(3, 10)))
  })

  test('through topics, attempts survive a restart and the handler sees the original record', async () => {
    const { client, producer, topic, groupId, consume } = await scene(target)
    const original = {
      topic,
      key: 'o-17',
      value: null,
      headers: [{ key: 'a', value: '1' }],
      timestampMs: Date.now() - 5000,
    }
    await producer.sendMany([{ topic, value: 'fine' }, original])
    const deliveries = []
    const options = {
      ordering: 'none',
      retry: { via: 'topic', delaysMs: [20, 300], whenExhausted: 'dead-letter', partitions: 1 },
      onRecord(record, { attempt }) {
        if (record.value !== null) return
        deliveries.push({ record, attempt, at: Date.now() })
        if (attempt === 2) void first.close()
        throw new Error(`failure ${attempt}`)
      },
    }
    const first = await consume(options)
    await first.closed
    const second = await consume(options)
    await eventually(() => expect(second.metrics().handlers.deadLettered).toBe(1))

    expect(deliveries.map(({ attempt }) => attempt)).toEqual([1, 2, 3])
    expect(deliveries[2].at - deliveries[1].at).toBeGreaterThanOrEqual(299)
    for (const { record } of deliveries) expect(record).toEqual(deliveries[0].record)
    expect(await client.admin.listDeadLetters(groupId)).toMatchObject([
      { topic: `${groupId}.dlq`, record: deliveries[0].record, attempts: 3, error: 'failure 3' },
    ])
  })

  test('a replay reaches a group that retries in place, once, and no other group', async () => {
    const { client, groupId, produce, consume } = await scene(target)
    await produce(5)
    let mended = false
    const consumer = await consume({
      retry: { delaysMs: [1], whenExhausted: 'dead-letter' },
      onRecord({ offset }) {
        if (offset === 2n && !mended) throw new Error('not yet')
      },
    })
    const bystander = await consume({ groupId: uniqueName('audit') })
    await eventually(() => expect(consumer.progress()[0].committed).toBe(5n))

    mended = true
    expect(await client.admin.replayDeadLetters(groupId)).toBe(1)
    await eventually(() => expect(consumer.seen).toEqual([0, 1, 2, 2, 3, 4, 2]))
    expect(await client.admin.replayDeadLetters(groupId)).toBe(0)
    expect(await client.admin.listDeadLetters(groupId)).toEqual([])
    expect(await client.admin.listDeadLetters(groupId, { includeReplayed: true })).toHaveLength(1)
    await produce(1)
    await eventually(() => expect(bystander.seen).toEqual(range(0, 6)))
  })

  test('two replays at once deliver each letter once, and a pattern sees none of the copies', async () => {
    const { client, topic, groupId, produce, consume } = await scene(target)
    await produce(20)
    const bystander = await consume({
      groupId: uniqueName('audit'),
      topics: new RegExp(`^(${topic}|${groupId})`),
    })
    let calls = 0
    const consumer = await consume({
      retry: { delaysMs: [], whenExhausted: 'dead-letter' },
      onRecord: () => (++calls > 20 ? undefined : Promise.reject(new Error('not yet'))),
    })
    await eventually(() => expect(consumer.metrics().handlers.deadLettered).toBe(20))

    const counts = await Promise.all([0, 1].map(() => client.admin.replayDeadLetters(groupId)))
    expect(counts[0] + counts[1]).toBe(20)
    await eventually(() => expect(ascending(consumer.seen.slice(20))).toEqual(range(0, 20)))
    const latecomer = await consume({
      groupId: uniqueName('audit'),
      topics: new RegExp(`^(${topic}|${groupId})`),
    })
    expect([latecomer.assignment(), bystander.seen]).toEqual([[{ topic, partition: 0 }], range(0, 20)])
  })

  test("an operator's topic is made to keep letters of any size, and a name that collides is avoided", async () => {
    const { client, producer, topic, groupId, consume } = await scene(target)
    const letters = `${groupId}.dlq`
    await client.admin.createTopics([{ topic: letters }, { topic: `${groupId}_retry_0` }])
    const values = [randomBytes(1_048_500), Buffer.alloc(2_000_000, 'row')]
    await producer.send({ topic, value: values[0] })
    await client.producer({ compression: 'gzip' }).send({ topic, value: values[1] })
    const received = []
    const consumer = await consume({
      retry: { delaysMs: [], whenExhausted: 'dead-letter' },
      onRecord: ({ value }) => (received.push(value) > 2 ? undefined : Promise.reject(new Error('not yet'))),
    })
    await eventually(() => expect(consumer.metrics().handlers.deadLettered).toBe(2))
    expect(await client.admin.describeConfigs({ topic: letters }, { names: ['retention.ms'] })).toMatchObject(
      [{ value: '-1' }],
    )

    expect(await client.admin.replayDeadLetters(groupId)).toBe(2)
    await eventually(() => expect(received).toHaveLength(4))
    expect(values.map((value) => received.filter((each) => each.equals(value)).length)).toEqual([2, 2])
  })

  test('a record that only just fitted its topic still fits with retry headers', async () => {
    const { client, producer, topic, groupId, consume } = await scene(target)
    await producer.send({ topic, value: Buffer.alloc(1_048_500) })
    const consumer = await consume({
      retry: { delaysMs: [], whenExhausted: 'dead-letter' },
      onRecord: () => Promise.reject(new Error('x'.repeat(9999))),
    })
    await eventually(() => expect(consumer.progress()[0].committed).toBe(1n))
    expect((await client.admin.listDeadLetters(groupId))[0].record.value.length).toBe(1_048_500)
  })
})
