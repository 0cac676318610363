import { describe, expect, test } from 'vitest'
import { ascending, range } from '../../../../../shared/src/testing/numbers.ts'
import { giveUp, retryAfter } from '../../../retry/handler-verdict.ts'
import { withRetryHeaders } from '../../../retry/headers.ts'
import { ROCKETMQ_DELAYS_MS } from '../../../retry/retry-policy.ts'
import { inWorld, orders } from '../testing/world.ts'

const failAt =
  (...bad) =>
  ({ offset }) => {
    if (bad.includes(Number(offset))) throw new Error('boom')
  }
const viaTopic = (delaysMs, more) => ({
  ordering: 'none',
  retry: { via: 'topic', delaysMs, whenExhausted: 'dead-letter', partitions: 1, ...more },
})
const copy = (topic, state) => ({
  topic,
  value: 'copy',
  headers: withRetryHeaders([], {
    groupId: 'billing',
    origin: { ...orders, offset: 77n, timestampMs: 1 },
    attempts: 1,
    dueAtMs: 0,
    error: 'boom',
    ...state,
  }),
})

describe('in place', () => {
  test(
    'the default is four attempts, then a stop that commits what is finished',
    inWorld(async ({ produce, consume, committed }) => {
      await produce(10)
      const consumer = await consume({ ordering: 'none', onRecord: failAt(3) })
      await expect(consumer.closed).rejects.toMatchObject({
        code: 'HANDLER_FAILED',
        ...orders,
        offset: 3n,
        cause: { message: 'boom' },
      })
      expect(consumer.failures.map(({ action, delayMs }) => delayMs ?? action)).toEqual([
        100,
        500,
        2000,
        'stop',
      ])
      expect(committed()).toBe(3n)
      const next = await consume({ onRecord: () => next.close() })
      await next.closed
      expect(next.seen).toEqual([3])
    }),
  )

  test(
    'a waiting record holds its key but no handler',
    inWorld(async ({ produce, consume, until }) => {
      await produce(4, (n) => ({ key: `k${n % 2}` }))
      const consumer = await consume({
        ordering: 'key',
        concurrency: 1,
        onRecord: ({ offset }, { attempt }) =>
          offset === 0n && attempt === 1 && Promise.reject(new Error('once')),
      })
      await until(() => expect(consumer.seen).toEqual([0, 1, 3, 0, 2]))
    }),
  )

  test(
    'a handler chooses its delay, or gives up',
    inWorld(async ({ produce, consume, until, clock }) => {
      await produce(1)
      const times = []
      const consumer = await consume({
        retry: { whenExhausted: 'skip' },
        onRecord() {
          throw times.push(clock.monotonic()) === 1 ? retryAfter(42_000) : giveUp()
        },
      })
      await until(() => expect(consumer.failures.map(({ action }) => action)).toEqual(['retry', 'skip']))
      expect(times[1] - times[0]).toBeCloseTo(42_000)
    }),
  )

  test.for([undefined, null, Object.create(null), Symbol('odd')])(
    'anything that is thrown is a failure (%#)',
    inWorld(async ({ produce, consume }, thrown) => {
      await produce(1)
      const consumer = await consume({ retry: { delaysMs: [] }, onRecord: () => Promise.reject(thrown) })
      await expect(consumer.closed).rejects.toMatchObject({ code: 'HANDLER_FAILED' })
    }),
  )

  test(
    'an ordered partition waits for the dead letter to be acknowledged',
    inWorld(async ({ cluster, produce, consume, sleep, until, committed }) => {
      await produce(3)
      const write = cluster.hold({ api: 'Produce' }, 'before-apply')
      const consumer = await consume({
        retry: { delaysMs: [], whenExhausted: 'dead-letter' },
        onRecord: failAt(1),
      })
      await write.reached
      await sleep(6000)
      expect([consumer.seen, committed()]).toEqual([[0, 1], 1n])
      write.release()
      await until(() => expect(committed()).toBe(3n))
    }),
  )
})

test(
  'a handler that overwrites its record spoils neither the retry, the dead letter nor the commit',
  inWorld(async ({ client, produce, consume, until, committed }) => {
    await produce(1)
    const consumer = await consume({
      retry: { delaysMs: [6000], whenExhausted: 'dead-letter' },
      onRecord(record) {
        Object.assign(record, { offset: 99n, value: { parsed: true } })
        throw new Error('boom')
      },
    })
    await until(() => expect(committed()).toBe(1n))
    expect(consumer.seen).toEqual([0, 0])
    expect(await client.admin.listDeadLetters('billing')).toMatchObject([
      { record: { offset: 0n, value: Buffer.from('0') } },
    ])
  }),
)

describe('through topics', () => {
  test(
    'F15: the count survives restarts, and the commit waits for the dead letter',
    inWorld(async ({ cluster, client, produce, consume, sleep, until, committed }) => {
      await produce(10)
      const attempts = []
      const start = () =>
        consume({
          ...viaTopic([20_000, 20_000]),
          onRecord({ offset }, { attempt }) {
            if (offset !== 3n) return
            if (attempts.push(attempt) === 3)
              cluster.fault({ api: 'Produce', times: 7 }, { error: 'TOPIC_AUTHORIZATION_FAILED' })
            throw new Error('boom')
          },
        })
      const seen = []
      for (const count of [1, 2]) {
        const consumer = await start()
        await until(() => expect(attempts).toHaveLength(count))
        await consumer.close()
        seen.push(...consumer.seen)
      }
      const last = await start()
      const refusals = []
      last.on('copyFailed', ({ topic, error }) => refusals.push([topic, error.code]))
      await until(() => expect(attempts).toEqual([1, 2, 3]))
      await sleep(6000)
      expect(refusals[0]).toEqual(['billing.dlq', 'TOPIC_AUTHORIZATION_FAILED'])
      expect([committed(), committed(0, 'billing.retry.20000')]).toEqual([10n, 1n])
      await until(() => expect(committed(0, 'billing.retry.20000')).toBe(2n))
      expect(await client.admin.listDeadLetters('billing')).toMatchObject([
        { record: { ...orders, offset: 3n }, attempts: 3 },
      ])
      expect(ascending([...seen, ...last.seen])).toEqual([0, 1, 2, 3, 3, 3, 4, 5, 6, 7, 8, 9])
    }),
  )

  test(
    "RocketMQ's ladder delivers 17 times, each after its delay",
    inWorld(async ({ produce, consume, sleep, clock }) => {
      await produce(1)
      const times = []
      const consumer = await consume({
        ...viaTopic(ROCKETMQ_DELAYS_MS),
        fetchMaxWaitMs: 20_000,
        heartbeatIntervalMs: 40_000,
        commitIntervalMs: 600_000,
        onRecord() {
          times.push(clock.monotonic())
          throw new Error('boom')
        },
      })
      await sleep(5 * 3_600_000)
      expect(times.slice(1).map((time, index) => Math.round((time - times[index]) / 1000) * 1000)).toEqual(
        ROCKETMQ_DELAYS_MS,
      )
      expect(consumer.metrics()).toMatchObject({ rebalances: 1, handlers: { retried: 16, deadLettered: 1 } })
    }),
  )

  test(
    'a long wait blocks no short one and is not committed',
    inWorld(async ({ produce, consume, sleep, committed }) => {
      await produce(2)
      const consumer = await consume({
        ...viaTopic([100, 60_000]),
        onRecord: ({ offset }, { attempt }) =>
          attempt === 1 && Promise.reject(retryAfter(offset === 0n ? 30_000 : 5)),
      })
      await sleep(20_000)
      expect(consumer.seen).toEqual([0, 1, 1])
      expect([committed(), committed(0, 'billing.retry.60000') ?? 0n]).toEqual([2n, 0n])
      expect(consumer.progress().map(({ topic, blockedBy }) => [topic, blockedBy])).toEqual([
        ['orders', null],
        ['billing.retry.60000', 0n],
      ])
    }),
  )

  test(
    'a delay that has left the options is drained from its start, whatever startFrom says',
    inWorld(async ({ client, producer, consume, until }) => {
      await client.admin.createTopics([{ topic: 'billing.retry.777' }])
      await producer.send(copy('billing.retry.777'))
      const consumer = await consume({ ...viaTopic([100]), startFrom: 'latest' })
      await until(() => expect(consumer.seen).toEqual([77]))
    }),
  )

  test(
    "a writer's fast clock delays copies by no more than the topic's delay",
    inWorld(async ({ producer, consume, sleep, clock }) => {
      const consumer = await consume(viaTopic([1000]))
      await producer.sendMany(
        range(0, 5).map(() => copy('billing.retry.1000', { dueAtMs: clock.now() + 2 ** 40 })),
      )
      await sleep(900)
      expect(consumer.seen).toEqual([])
      await sleep(200)
      expect(consumer.seen).toHaveLength(5)
    }),
  )

  test.for([
    ['has no headers', { topic: 'billing.retry.100', value: 'copy' }, /retry headers/],
    ['belongs to another group', copy('billing.retry.100', { groupId: 'audit' }), /retry headers/],
    [
      'comes from a topic that no member consumes',
      copy('billing.retry.100', { origin: { topic: 'other', partition: 0, offset: 1n, timestampMs: 1 } }),
      /"other"/,
    ],
  ])(
    'a copy that %s becomes a dead letter unhandled',
    inWorld(async ({ client, producer, consume, until }, [, record, reason]) => {
      const consumer = await consume(viaTopic([100], { whenExhausted: 'skip' }))
      await producer.send(record)
      await until(() => expect(consumer.metrics().handlers.deadLettered).toBe(1))
      expect(await client.admin.listDeadLetters('billing')).toMatchObject([
        { record: { value: Buffer.from('copy') }, error: expect.stringMatching(reason) },
      ])
      expect(consumer.seen).toEqual([])
    }),
  )

  test(
    'retry headers on a source topic mean nothing',
    inWorld(async ({ producer, consume, until }) => {
      await producer.send(copy('orders', { attempts: 9 }))
      const deliveries = []
      await consume({
        ...viaTopic([100]),
        onRecord: ({ offset }, { attempt }) => deliveries.push([offset, attempt]),
      })
      await until(() => expect(deliveries).toEqual([[0n, 1]]))
    }),
  )

  test(
    "a pattern matches neither this group's retry and dead-letter topics nor another's",
    inWorld(async ({ produce, consume, sleep }) => {
      await produce(1)
      const options = { ...viaTopic([100]), topics: /^[a-z]/, onRecord: failAt(0) }
      const consumers = [await consume(options), await consume({ ...options, groupId: 'audit' })]
      await sleep(20_000)
      expect(consumers.map(({ seen }) => seen)).toEqual([
        [0, 0],
        [0, 0],
      ])
    }),
  )

  test(
    'retry topics do not unbalance the source partitions',
    inWorld(
      async ({ consume, until }) => {
        const options = viaTopic([100, 1000, 5000], { partitions: 3 })
        const members = [await consume(options), await consume(options), await consume(options)]
        await until(() => expect(members.map((member) => member.progress().length)).toEqual([2, 2, 2]))
      },
      { partitions: 6 },
    ),
  )

  test(
    'topics that cannot be created fail the start by name; existing ones need no right',
    inWorld(async ({ cluster, client, consume }) => {
      cluster.fault({ api: 'CreateTopics', times: 1 }, { error: 'TOPIC_AUTHORIZATION_FAILED' })
      await expect(consume(viaTopic([100]))).rejects.toThrow(
        /billing.retry.0, billing.retry.100, billing.dlq/,
      )
      await client.admin.createTopics(
        ['retry.0', 'retry.100', 'dlq'].map((name) => ({ topic: `billing.${name}` })),
      )
      cluster.fault({ api: 'CreateTopics', times: 9 }, { error: 'TOPIC_AUTHORIZATION_FAILED' })
      expect((await consume(viaTopic([100]))).health().healthy).toBe(true)
    }),
  )
})
