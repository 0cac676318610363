import { describe, expect, test } from 'vitest'
import { DAY_MS, fail, inScene, toDeadLetters } from './testing/letters.ts'
import { copyTopicNames } from './topic-names.ts'

const HOUR_MS = 3_600_000
const hourly = {
  ordering: 'none',
  retry: { via: 'topic', delaysMs: [HOUR_MS], whenExhausted: 'dead-letter' },
}
const retries = `billing.retry.${HOUR_MS}`
const replicated = {
  nodes: 3,
  config: { 'default.replication.factor': 1 },
  topics: { orders: { partitions: 1, replicationFactor: 3, config: { 'min.insync.replicas': 2 } } },
}

describe('topics that a consumer creates', () => {
  test(
    'keep dead letters for good',
    inScene(async ({ mock, deadLetter, listed }) => {
      await deadLetter(2)
      await mock.advanceTime(40 * DAY_MS)
      expect([mock.records('orders'), await listed()]).toEqual([[], [0, 1]])
    }),
  )

  test.for([
    [{}, undefined, [14 * DAY_MS + HOUR_MS, -1]],
    [{ 'retention.ms': 90 * DAY_MS }, undefined, [90 * DAY_MS + HOUR_MS, -1]],
    [{ 'cleanup.policy': 'compact' }, undefined, [-1, -1]],
    [{}, DAY_MS, [DAY_MS + HOUR_MS, DAY_MS]],
  ])(
    'for a source with %j and retentionMs %s keep retries and letters for %j',
    inScene(async ({ admin, consume, configOf }, [config, retentionMs, kept]) => {
      await admin.createTopics([{ topic: 'source', config }])
      await consume({ ...hourly, topics: ['source'], retry: { ...hourly.retry, retentionMs } })
      const configs = await Promise.all([retries, 'billing.dlq'].map(configOf))
      expect(configs.map((each) => Number(each['retention.ms']))).toEqual(kept)
    }),
  )

  test.for([[['orders']], [/^orders/]])(
    'are replicated like the source %s, and so is the replay log',
    inScene(async ({ admin, deadLetter, configOf }, [topics]) => {
      await deadLetter(1, { topics })
      await admin.replayDeadLetters('billing')
      const made = (await admin.describeTopics()).filter(({ topic }) => topic.startsWith('billing'))
      expect(made.map(({ partitions }) => partitions[0].replicas.length)).toEqual([3, 3, 3])
      for (const { topic } of made)
        expect(await configOf(topic)).toMatchObject({ 'min.insync.replicas': '2' })
    }, replicated),
  )

  test(
    'are made again when they vanish',
    inScene(async ({ admin, produce, consume, until, listed, configOf }) => {
      const retry = { ...toDeadLetters, via: 'topic', delaysMs: [100] }
      const consumer = await consume({ ordering: 'none', retry, onRecord: fail })
      await produce(1)
      await until(() => consumer.metrics().handlers.deadLettered === 1)
      await admin.deleteTopics(['billing.dlq', 'billing.retry.100'])
      await produce(1)
      await until(() => consumer.metrics().handlers.deadLettered === 2)
      expect(await listed()).toEqual([1])
      expect(await configOf('billing.dlq')).toMatchObject({ 'retention.ms': '-1' })
    }),
  )
})

describe('topics that exist', () => {
  test.for([
    [
      'billing.dlq',
      { 'cleanup.policy': 'compact,delete' },
      /cleanup.policy=compact,delete.*set it to delete/,
    ],
    ['billing.dlq', { 'retention.ms': 30 * DAY_MS }, /set it to -1, or .* retry.retentionMs: 2592000000/],
    ['billing.dlq', { 'retention.bytes': 1 << 30 }, /retention.bytes=1073741824.*set it to -1/],
    [retries, { 'retention.ms': HOUR_MS }, /retention.ms=3600000.*set it to 1213200000$/],
    [retries, { 'retention.ms': DAY_MS }, /retention.ms=86400000/],
  ])(
    'are refused if somebody gave %s the setting %j',
    inScene(async ({ admin, consume }, [topic, config, advice]) => {
      await admin.createTopics([{ topic, config }])
      await expect(consume(hourly)).rejects.toMatchObject({
        code: 'INVALID_CONFIG',
        message: expect.stringMatching(advice),
      })
      expect(await admin.listTopics()).toEqual([topic, 'orders'])
    }),
  )

  test(
    'are refused with fewer replicas than the source, unless the options accept that',
    inScene(async ({ admin, consume }) => {
      await admin.createTopics([{ topic: 'billing.dlq' }])
      await expect(consume({ retry: toDeadLetters })).rejects.toThrow(
        /replication factor of 1.* has 3.*retry.replicationFactor: 1/,
      )
      await consume({ retry: { ...toDeadLetters, replicationFactor: 1 } })
    }, replicated),
  )

  test(
    "have the broker's unsafe defaults overridden, and nothing else",
    inScene(
      async ({ admin, consume, configOf }) => {
        await admin.createTopics([{ topic: 'billing.dlq' }, { topic: retries }])
        await consume(hourly)
        expect(await configOf('billing.dlq')).toMatchObject({
          'cleanup.policy': 'delete',
          'retention.ms': '-1',
        })
        expect(await configOf(retries)).toMatchObject({
          'cleanup.policy': 'delete',
          'retention.ms': String(7 * DAY_MS),
        })
      },
      {
        config: { 'log.cleanup.policy': 'compact' },
        topics: { orders: { partitions: 1, config: { 'cleanup.policy': 'delete' } } },
      },
    ),
  )

  test(
    'are refused if they are unsafe and may not be changed, unless the options accept that',
    inScene(async ({ mock, admin, consume }) => {
      await admin.createTopics([{ topic: 'billing.dlq' }])
      mock.fault({ api: 'IncrementalAlterConfigs' }, { error: 'TOPIC_AUTHORIZATION_FAILED' })
      await expect(consume({ retry: toDeadLetters })).rejects.toThrow(
        /"billing.dlq" has retention.ms=604800000/,
      )
      await consume({ retry: { ...toDeadLetters, retentionMs: 7 * DAY_MS } })
    }),
  )

  test(
    'are used unchecked by a user who may not see their configs',
    inScene(async ({ mock, admin, deadLetter, logs }) => {
      await admin.createTopics([{ topic: 'billing.dlq' }])
      mock.fault({ api: 'DescribeConfigs' }, { error: 'TOPIC_AUTHORIZATION_FAILED' })
      await deadLetter(1)
      expect(logs[0]).toMatch(/cannot check .*: billing.dlq$/)
    }),
  )
})

describe('a name that is taken', () => {
  test(
    "by a topic that differs only in '.' and '_' gives way to the spare one",
    inScene(
      async ({ admin, produce, consume, until }) => {
        await produce(1)
        for (const groupId of ['billing', 'a.b', 'a_b']) {
          const consumer = await consume({ groupId, retry: toDeadLetters, onRecord: fail })
          await until(() => consumer.metrics().handlers.deadLettered === 1)
          expect(await admin.replayDeadLetters(groupId)).toBe(1)
          await until(() => consumer.seen.length === 2)
        }
        expect((await admin.lag('a_b')).at(-1)).toMatchObject({
          kind: 'dead-letter',
          topic: copyTopicNames('a_b', null)[1],
        })
      },
      { topics: { billing_dlq: 1 } },
    ),
  )

  test(
    "by a user's records leaves that topic as it is, for good",
    inScene(
      async ({ mock, admin, produce, consume, until, listed, configOf }) => {
        const theirs = ['billing.dlq', 'billing.retry.100', 'billing.retry.7']
        for (const topic of theirs) await produce(1, topic)
        await produce(1)
        const options = { ordering: 'none', retry: { ...toDeadLetters, via: 'topic', delaysMs: [100] } }
        const consumer = await consume({ ...options, onRecord: fail })
        await until(() => consumer.metrics().handlers.deadLettered === 1)
        expect([consumer.seen.length, await listed()]).toEqual([2, [0]])
        expect(theirs.map((topic) => mock.records(topic).length)).toEqual([1, 1, 1])
        expect(await configOf('billing.dlq')).toMatchObject({ 'retention.ms': String(7 * DAY_MS) })

        await consumer.close()
        await admin.deleteTopics(theirs)
        await consume(options)
        expect(await admin.listTopics()).not.toContain('billing.dlq')
      },
      { topics: { 'billing.dlq': 1, 'billing.retry.100': 1, 'billing.retry.7': 1 } },
    ),
  )

  test.for([[[]], [[1]]])(
    'by a topic that the consumer lists is read as a source, with delays %j',
    inScene(
      async ({ produce, consume, until }, [delaysMs]) => {
        const topics = ['orders', 'billing.retry.1']
        const consumer = await consume({ topics, ordering: 'none', retry: { via: 'topic', delaysMs } })
        await produce(2, 'billing.retry.1')
        await until(() => consumer.seen.length === 2)
        expect(consumer.seen.map(({ topic }) => topic)).toEqual(['billing.retry.1', 'billing.retry.1'])
      },
      { topics: { 'billing.retry.1': 1 } },
    ),
  )
})
