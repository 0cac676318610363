// Where the drop-in departs from kafkajs. docs/migrating-from-kafkajs.md lists each of these.
import { createClient, roundRobinAssignor } from '@tidemark/client'
import * as dropIn from '@tidemark/kafkajs'
import { CompressionTypes, Kafka, KafkaJSNotImplemented } from '@tidemark/kafkajs'
import kafkajs from 'kafkajs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { gate, payloads, setUp } from './fixture.ts'

test('heartbeats go on while a handler is at work', async () => {
  const { append, consumer, committed } = await setUp(dropIn)
  await append('a')
  const [entered, slow] = [gate(), gate()]
  const member = await consumer()
  await member.run({ eachMessage: () => entered.open() ?? slow.passed })
  await entered.passed
  const beats = payloads(member, member.events.HEARTBEAT)
  await eventually(() => expect(beats.length).toBeGreaterThan(2))
  slow.open()
  await eventually(() => expect(committed()).toBe(1n))
})

test.each([
  ['eachMessage', (handle) => ({ eachMessage: ({ message }) => handle(message) })],
  [
    'eachBatch that stops when stale',
    (handle) => ({
      async eachBatch({ batch, isStale, resolveOffset }) {
        for (const message of batch.messages) {
          if (isStale()) return
          await handle(message)
          resolveOffset(message.offset)
        }
      },
    }),
  ],
  [
    'eachBatch that calls heartbeat',
    (handle) => ({
      async eachBatch({ batch, heartbeat, resolveOffset }) {
        for (const message of batch.messages) {
          await handle(message)
          resolveOffset(message.offset)
          await heartbeat()
        }
      },
    }),
  ],
])('a rebalance in mid-batch loses and repeats nothing, with %s', async (_name, handlerFor) => {
  const { append, consumer, committed } = await setUp(dropIn, { topics: { t: 1 } })
  await append('abcde')
  const [first, second] = [await consumer(), await consumer()]
  const [entered, rebalancing] = [gate(), gate()]
  first.on(first.events.REBALANCING, rebalancing.open)
  const [commits, crashes] = [
    payloads(first, first.events.COMMIT_OFFSETS),
    payloads(first, first.events.CRASH),
  ]
  let text = ''
  const config = handlerFor(async ({ value }) => {
    text += value
    if (text === 'ab') await (entered.open() ?? rebalancing.passed)
  })
  await first.run(config)
  await entered.passed
  await second.run(config)
  await eventually(() => expect(committed()).toBe(5n))
  expect([text, commits[0].topics[0].partitions, crashes]).toEqual([
    'abcde',
    [{ partition: 0, offset: '2' }],
    [],
  ])
})

test('a batch that was cut short by isRunning() is not resolved', async () => {
  const { append, consumer, committed } = await setUp(dropIn)
  await append('abc')
  const member = await consumer()
  const stopped = gate()
  await member.run({
    async eachBatch({ resolveOffset, isRunning }) {
      resolveOffset('0')
      member.stop().then(stopped.open)
      expect(isRunning()).toBe(false)
    },
  })
  await stopped.passed
  expect(committed()).toBe(1n)
})

test('a group that starts at the end keeps its first message through a crash', async () => {
  const { append, consumer } = await setUp(dropIn)
  const member = await consumer({ retry: { retries: 0 } }, [{ topics: ['t'] }])
  const attempts = []
  await member.run({
    async eachMessage({ message }) {
      if (attempts.push(String(message.value)) === 1) throw new Error('not yet')
    },
  })
  await append('a')
  await eventually(() => expect(attempts).toEqual(['a', 'a']))
})

test('a member that was expired rejoins, and its late work commits nothing', async () => {
  const { mock, append, consumer, committed } = await setUp(dropIn, { topics: { t: 1 } })
  await append('ab')
  const member = await consumer()
  const [joins, crashes] = [payloads(member, member.events.GROUP_JOIN), payloads(member, member.events.CRASH)]
  const slow = gate()
  const seen = []
  await member.run({ eachMessage: ({ message }) => seen.push(String(message.value)) && slow.passed })
  await eventually(() => expect(seen).toEqual(['a']))
  mock.fault({ api: 'Heartbeat', times: 1 }, { error: 'ILLEGAL_GENERATION' })
  await eventually(() => expect(joins).toHaveLength(2))
  slow.open()
  await eventually(() => expect(committed()).toBe(2n))
  expect([seen, crashes, mock.requests({ api: 'OffsetCommit' }).length]).toEqual([['a', 'a', 'b'], [], 1])
})

test('a manual commit that comes after the partition was lost does not stop the consumer', async () => {
  const { mock, append, consumer, committed } = await setUp(dropIn, { topics: { t: 1 } })
  await append('a')
  const member = await consumer()
  const crashes = payloads(member, member.events.CRASH)
  mock.fault({ api: 'OffsetCommit', times: 1 }, { error: 'ILLEGAL_GENERATION' })
  let attempts = 0
  await member.run({
    autoCommit: false,
    async eachMessage({ topic, partition }) {
      attempts++
      await member.commitOffsets([{ topic, partition, offset: '1' }])
    },
  })
  await eventually(() => expect(committed()).toBe(1n))
  expect([attempts, crashes]).toEqual([2, []])
})

test('a handler that seeks back to its message does not commit past it first', async () => {
  const { append, consumer, committed } = await setUp(dropIn)
  await append('a')
  const member = await consumer()
  const commits = payloads(member, member.events.COMMIT_OFFSETS)
  let attempts = 0
  await member.run({
    async eachMessage({ topic, partition, message: { offset } }) {
      if (++attempts === 1) member.seek({ topic, partition, offset })
    },
  })
  await eventually(() => expect([attempts, committed(), commits.length]).toEqual([2, 1n, 2]))
  expect(commits.map(({ topics }) => topics[0].partitions[0].offset)).toEqual(['0', '1'])
})

test("Tidemark's own consumer shares a group with kafkajs under its assignor name", async () => {
  const { mock, consumer } = await setUp(kafkajs)
  await (await consumer()).run({ eachMessage: async () => {} })
  await using client = createClient({ brokers: mock.brokers })
  const assignors = [{ ...roundRobinAssignor(), name: 'RoundRobinAssigner' }]
  const own = await client.pushConsumer({ groupId: 'g', topics: ['t'], assignors, onRecord() {} })
  expect(own.assignment()).toHaveLength(1)
})

test('the console log takes a circular error', () => {
  const printed = vi.spyOn(console, 'error').mockImplementation(() => {})
  onTestFinished(() => printed.mockRestore())
  const error = new Error('no')
  new Kafka({ brokers: [] })
    .logger()
    .namespace('Shop')
    .error('failed', { error: Object.assign(error, { error }) })
  expect(JSON.parse(printed.mock.calls[0][0])).toMatchObject({ level: 'ERROR', message: '[Shop] failed' })
})

test('the offset -2 that kafkajs stores after a reset counts as no offset', async () => {
  const { mock, append, consumer, open } = await setUp(dropIn, { topics: { t: 1 } })
  await append('ab')
  const old = await open(
    new kafkajs.Kafka({ brokers: [...mock.brokers], logLevel: 0 }).consumer({
      groupId: 'g',
      maxWaitTimeInMs: 20,
    }),
  )
  await old.subscribe({ topic: 't' })
  await old.run({ eachMessage: async () => {} })
  old.seek({ topic: 't', partition: 0, offset: '-2' })
  await mock.waitForRequests({ api: 'OffsetCommit' })
  await old.disconnect()

  const seen = []
  await (await consumer()).run({ eachMessage: async ({ message }) => void seen.push(String(message.value)) })
  await eventually(() => expect(seen).toEqual(['a', 'b']))
})

test("seek takes '-2' and '-1' for the ends of the log, whatever fromBeginning says", async () => {
  const { append, consumer, committed } = await setUp(dropIn)
  await append('ab')
  const member = await consumer({}, [{ topics: ['t'] }])
  const seen = []
  await member.run({ eachMessage: async ({ message }) => void seen.push(String(message.value)) })
  member.seek({ topic: 't', partition: 0, offset: '-2' })
  await eventually(() => expect([seen, committed()]).toEqual([['a', 'b'], 2n]))
  member.pause([{ topic: 't' }])
  await append('cd')
  member.seek({ topic: 't', partition: 0, offset: '-1' })
  await eventually(() => expect(committed()).toBe(4n))
})

test('commitOffsets refuses a partition that the member does not own', async () => {
  const { consumer } = await setUp(dropIn, { topics: { t: 1, u: 1 } })
  const member = await consumer()
  await member.run({ eachMessage: async () => {} })
  await expect(member.commitOffsets([{ topic: 'u', partition: 0, offset: '0' }])).rejects.toMatchObject({
    name: 'KafkaJSNonRetriableError',
    cause: { code: 'NOT_ASSIGNED' },
  })
})

test('every compression type works, and headers named like built-ins stay headers', async () => {
  const { kafka, open, consumer } = await setUp(dropIn, { topics: { t: 1 } })
  const producer = await open(kafka.producer())
  const headers = JSON.parse('{"__proto__": "p", "constructor": "c"}')
  for (const [name, compression] of Object.entries(CompressionTypes)) {
    await producer.send({ topic: 't', compression, messages: [{ value: name, headers }] })
  }
  const seen = []
  await (await consumer()).run({
    eachMessage: async ({ message }) =>
      void seen.push(`${message.value} ${Object.entries(message.headers).join(' ')}`),
  })
  await eventually(() =>
    expect(seen).toEqual(Object.keys(CompressionTypes).map((name) => `${name} __proto__,p constructor,c`)),
  )
})

test('sends that are not awaited are stored once and in order, though a response is lost; disconnect waits for them', async () => {
  const { mock, kafka, open } = await setUp(dropIn, { topics: { t: 1 } })
  const producer = await open(kafka.producer())
  mock.fault({ api: 'Produce', times: 1 }, { disconnect: 'after-apply' })
  const numbers = Array.from({ length: 20 }, (_, n) => String(n))
  const sends = numbers.map((value) => producer.send({ topic: 't', messages: [{ value }] }))
  await producer.disconnect()
  expect((await Promise.all(sends)).map(([{ baseOffset }]) => baseOffset)).toEqual(numbers)
  expect(mock.records('t').map(({ value }) => String(value))).toEqual(numbers)
})

test('what is not supported throws by name', async () => {
  const { kafka, open, mock, consumer } = await setUp(dropIn)
  const admin = await open(kafka.admin())
  const brokers = [...mock.brokers]
  const calls = {
    aws: () => new Kafka({ brokers, sasl: { mechanism: 'aws' } }).admin().connect(),
    includeSynonyms: () =>
      admin.describeConfigs({ resources: [{ type: 2, name: 't' }], includeSynonyms: true }),
    BROKER_LOGGER: () => admin.describeConfigs({ resources: [{ type: 8, name: '1' }] }),
    'cluster.findBroker': () => consumer({ partitionAssigners: [({ cluster }) => cluster.findBroker()] }),
  }
  for (const [name, call] of Object.entries(calls)) {
    const error = await (async () => call())().catch((thrown) => thrown)
    expect(error, name).toBeInstanceOf(KafkaJSNotImplemented)
    expect(error.message).toContain(name)
  }
})
