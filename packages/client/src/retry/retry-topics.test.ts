import { seededRandom } from '@tidemark/shared'
import { describe, expect, test } from 'vitest'
import { fail, inScene, toDeadLetters } from './testing/letters.ts'

const viaTopic = (delayMs, partitions = 1) => ({
  ordering: 'none',
  retry: { via: 'topic', delaysMs: [delayMs], partitions },
})
const failOnce = (_, { attempt }) => attempt === 1 && fail()

describe('after a change of options', () => {
  test(
    'a member with no retry option delivers the copies that were left, when they are due',
    inScene(async ({ mock, produce, consume, sleep, until }) => {
      await produce(3)
      const before = await consume({ ...viaTopic(20_000), onRecord: fail })
      await until(() => mock.records('billing.retry.20000').length === 3)
      await before.close()
      const after = await consume()
      await sleep(15_000)
      expect(after.seen).toEqual([])
      await until(() => after.seen.length === 3)
      expect(after.seen).toEqual(before.seen)
    }),
  )

  test(
    'a member that was running before a trial of retry topics delivers what the trial left',
    inScene(
      async ({ mock, produce, consume, sleep, until }) => {
        const steady = await consume()
        const trial = await consume({ ...viaTopic(20_000), onRecord: fail })
        await sleep(10_000)
        await produce(10)
        await until(() => trial.seen.length + steady.seen.length === 10)
        await trial.close()
        expect(mock.records('billing.retry.20000').length).toBeGreaterThan(0)
        await until(() => steady.seen.length === 10)
      },
      // Enough partitions that the trial gets some, beside the two retry partitions that only it reads.
      { topics: { orders: 6 } },
    ),
  )

  test(
    'a group that never had retry topics makes none',
    inScene(async ({ admin, consume, sleep }) => {
      await consume()
      await sleep(20_000)
      expect(await admin.listTopics()).toEqual(['orders'])
    }),
  )

  test.for(['classic', 'consumer'])(
    'a member passes on retries of a topic that only another consumes, under the %s protocol',
    inScene(
      async ({ mock, produce, consume, sleep, until }, protocol) => {
        const attempts = []
        const options = { ...viaTopic(100, 6), protocol }
        const old = await consume(options)
        await consume({
          ...options,
          topics: ['orders', 'refunds'],
          onRecord: (_, { attempt }) => (attempt === 1 ? fail() : attempts.push(attempt)),
        })
        await sleep(10_000)
        await produce(30, 'refunds')
        await until(() => attempts.length === 30)
        expect(attempts).toEqual(Array(30).fill(2))
        expect(mock.records('billing.retry.0').length).toBeGreaterThan(0)
        expect([old.seen, old.metrics().handlers.failed, mock.records('billing.dlq')]).toEqual([[], 0, []])
      },
      { topics: { refunds: 1 } },
    ),
  )

  test(
    'a retry waits, uncommitted, while no member consumes its topic',
    inScene(
      async ({ mock, produce, consume, sleep, until }) => {
        const options = { ...viaTopic(5000), topics: ['orders', 'refunds'], onRecord: failOnce }
        await produce(1, 'refunds')
        const first = await consume(options)
        await until(() => mock.records('billing.retry.5000').length === 1)
        await first.close()
        const old = await consume(viaTopic(5000))
        await sleep(60_000)
        await old.close()
        const next = await consume(options)
        await until(() => next.seen.length === 1)
        expect(mock.records('billing.dlq')).toEqual([])
      },
      { topics: { refunds: 1 } },
    ),
  )
})

describe('a large record', () => {
  const noise = (length) => seededRandom(1).bytes(length)
  const small = { partitions: 1, config: { 'max.message.bytes': 60_000 } }
  const topics = { orders: small, 'billing.dlq': small, 'billing.retry.0': small }

  test.for([
    ['gzip', Buffer.alloc(2_000_000, '{"row":1},'), false],
    ['zstd', Buffer.alloc(400_000, noise(40_000)), false],
    ['none', noise(59_900), true],
  ])(
    'that fitted its source under %s is dead-lettered and replayed',
    inScene(
      async ({ client, admin, consume, until, configOf }, [compression, value, raises]) => {
        await client.producer({ compression }).send({ topic: 'orders', value })
        const consumer = await consume({
          retry: toDeadLetters,
          onRecord: () => consumer.seen.length > 1 || fail(),
        })
        await until(() => consumer.metrics().handlers.deadLettered === 1)
        expect(await admin.replayDeadLetters('billing')).toBe(1)
        await until(() => consumer.seen.length === 2)
        expect(consumer.seen[1].value.equals(value)).toBe(true)
        expect((await configOf('billing.dlq'))['max.message.bytes'] !== '60000').toBe(raises)
      },
      { topics },
    ),
  )

  test(
    'that cannot be made to fit stays unfinished, with an error that names the limit to set',
    inScene(
      async ({ mock, admin, producer, consume, until }) => {
        const errors = []
        const on = { copyFailed: ({ error }) => errors.push(error) }
        const consumer = await consume({ retry: toDeadLetters, on, onRecord: fail })
        const refusal = mock.fault(
          { api: 'IncrementalAlterConfigs' },
          { error: 'TOPIC_AUTHORIZATION_FAILED' },
        )
        await producer.send({ topic: 'orders', value: noise(59_900) })
        await until(() => errors.length > 0)
        expect(errors[0]).toMatchObject({ code: 'MESSAGE_TOO_LARGE', topic: 'billing.dlq' })
        expect(consumer.progress()[0].blockedBy).toBe(0n)
        refusal.remove()
        const [, limit] = /max.message.bytes to (\d+)/.exec(errors[0].message)
        await admin.alterConfigs({ topic: 'billing.dlq' }, { 'max.message.bytes': limit })
        await until(() => consumer.metrics().handlers.deadLettered === 1)
      },
      { topics },
    ),
  )
})

test(
  "a consumer of another group's dead letters sees the same headers on every attempt",
  inScene(async ({ admin, deadLetter, consume, until }) => {
    await deadLetter(1)
    const retry = { ...toDeadLetters, via: 'topic', delaysMs: [50] }
    const alerts = await consume({
      groupId: 'alerts',
      topics: ['billing.dlq'],
      ordering: 'none',
      retry,
      onRecord: fail,
    })
    await until(() => alerts.metrics().handlers.deadLettered === 1)
    const [{ record }] = await admin.listDeadLetters('alerts')
    expect(alerts.seen).toEqual([record, record])
    expect(record.headers).toContainEqual({ key: 'tidemark.retry.group', value: Buffer.from('billing') })
  }),
)

describe('a pattern', () => {
  const topicsOf = (records) => records.map(({ topic }) => topic).sort()

  test(
    "leaves out another group's retries, letters and replay log, made before or after it starts",
    inScene(async ({ client, admin, produce, consume, sleep, until }) => {
      const early = await consume({ groupId: 'ledger', topics: /.*/ })
      const retry = { ...toDeadLetters, via: 'topic', delaysMs: [50] }
      const failing = await consume({ ordering: 'none', retry, onRecord: fail })
      await sleep(10_000)
      await produce(1)
      await until(() => failing.metrics().handlers.deadLettered === 1)
      await admin.replayDeadLetters('billing')
      const late = await client.pullConsumer({ groupId: 'archive', topics: /.*/ })
      await sleep(20_000)
      expect([topicsOf(early.seen), topicsOf(late.assignment())]).toEqual([['orders'], ['orders']])
    }),
  )

  test(
    "takes a user's topics with such names, whole, also one that was empty at the start",
    inScene(
      async ({ produce, consume, until }) => {
        await produce(1, 'pay.dlq')
        const consumer = await consume({
          groupId: 'pay',
          topics: /^pay\./,
          startFrom: 'latest',
          retry: toDeadLetters,
        })
        await produce(2, 'pay.retry.1')
        await produce(1, 'pay.dlq')
        await until(() => consumer.seen.length === 3)
        expect(topicsOf(consumer.seen)).toEqual(['pay.dlq', 'pay.retry.1', 'pay.retry.1'])
      },
      { topics: { 'pay.dlq': 1, 'pay.retry.1': 1 } },
    ),
  )

  test(
    'that says "dlq" takes dead letters, but not those of its own group',
    inScene(async ({ deadLetter, consume, sleep }) => {
      await deadLetter(1)
      const alerts = await consume({
        groupId: 'alerts',
        topics: /\.dlq$/,
        retry: toDeadLetters,
        onRecord: fail,
      })
      await sleep(20_000)
      expect(topicsOf(alerts.seen)).toEqual(['billing.dlq'])
    }),
  )
})
