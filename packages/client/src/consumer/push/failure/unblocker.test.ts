import { once } from 'node:events'
import { expect, test } from 'vitest'
import fixture from '../../../retry/fixtures/unblock-v1.json' with { type: 'json' }
import { unblockLogName } from '../../../retry/topic-names.ts'
import { decodeRequest, encodeRequest } from '../../../retry/unblock-requests.ts'
import { positionAfter } from '../../api/record-access.ts'
import { inWorld, never, orders } from '../testing/world.ts'

const at = (offset) => ({ ...orders, offset })
const hangsAt =
  (...offsets) =>
  ({ offset }) =>
    offsets.includes(offset) ? never() : undefined
const lettersOf = async ({ admin }) =>
  (await admin.listDeadLetters('billing')).map(({ record }) => Number(record.offset))
const upTo = (count) => Array.from({ length: count }, (_, n) => n)

test('opens a request of version 1, and no other', () => {
  const request = decodeRequest(Buffer.from(fixture.request))
  expect(request).toMatchObject({ topic: 'orders', partition: 2, offset: 9007199254740993n })
  expect([unblockLogName(fixture.groupId), encodeRequest(request)]).toEqual([fixture.topic, fixture.request])
  expect(decodeRequest(Buffer.from(fixture.request.replace(':1,', ':2,')))).toBeNull()
})

test.each(['partition', 'key', 'none'])(
  'a hung record becomes a dead letter under ordering %s, and nothing else runs twice',
  inWorld(async ({ client, produce, consume, until, committed }, ordering) => {
    await produce(50, (n) => ({ key: `k${n % 5}` }))
    let signal: AbortSignal
    const onRecord = ({ offset }, context) => {
      if (offset !== 5n) return undefined
      signal = context.signal
      return never()
    }
    const consumer = await consume({ ordering, onRecord })
    const { deadLetter } = await client.admin.unblock('billing', at(5n), { reason: 'ticket 7' })
    expect(deadLetter).toMatchObject({
      topic: 'billing.dlq',
      record: { ...at(5n), value: Buffer.from('5') },
      error: 'An operator gave up on offset 5 of orders-0: ticket 7',
    })
    expect(signal.reason.code).toBe('UNBLOCKED')
    await until(() => expect(committed()).toBe(50n))
    expect(consumer.seen.toSorted((a, b) => a - b)).toEqual(upTo(50))
  }),
)

test(
  'the record stays unfinished until its letter is stored',
  inWorld(async ({ client, cluster, produce, consume, until, committed, sleep }) => {
    await produce(10)
    const retry = { whenExhausted: 'dead-letter' }
    await consume({ ordering: 'none', retry, onRecord: hangsAt(5n) })
    const fault = cluster.fault(
      { api: 'Produce', topic: 'billing.dlq' },
      { error: 'TOPIC_AUTHORIZATION_FAILED' },
    )
    const unblocking = client.admin.unblock('billing', at(5n))
    await sleep(90_000)
    expect(committed()).toBe(5n)
    fault.remove()
    await unblocking
    await until(() => expect(committed()).toBe(10n))
    expect(await lettersOf(client)).toEqual([5])
  }),
)

test.each([
  {
    how: 'waits an hour for its retry',
    retry: { delaysMs: [3_600_000] },
    fail: () => Promise.reject(new Error('no')),
  },
  { how: 'has timed out and ignores its signal', handlerTimeoutMs: 1000, fail: never },
])(
  'unblocks a record that $how',
  inWorld(async ({ client, produce, consume, until, committed }, { how, fail, ...options }) => {
    await produce(3)
    const consumer = await consume({ ...options, onRecord: ({ offset }) => offset === 1n && fail() })
    expect((await client.admin.unblock('billing', at(1n))).deadLetter).toMatchObject({ attempts: 1 })
    await until(() => expect(committed()).toBe(3n))
    expect(consumer.seen).toEqual([0, 1, 2])
  }),
)

test(
  'the next owner obeys a request whose first owner left before it acted',
  inWorld(async ({ client, produce, consume, until, committed, sleep }) => {
    await produce(10)
    const options = { ordering: 'none', retry: { whenExhausted: 'dead-letter' }, onRecord: hangsAt(5n) }
    const first = await consume(options)
    const unblocking = client.admin.unblock('billing', at(5n))
    await sleep(10_000)
    await first.close()
    const second = await consume(options)
    await unblocking
    await until(() => expect(committed()).toBe(10n))
    expect([second.seen, await lettersOf(client)]).toEqual([[5], [5]])
  }),
)

test(
  'unblocks a handler that hangs inside a transaction, and the next transaction commits past it',
  inWorld(async ({ client, produce, consume, until, committed }) => {
    await produce(3)
    const producer = client.transactionalProducer({ transactionalId: 't' })
    const consumer = await consume({
      autoCommit: false,
      onRecord: (record, { signal }) =>
        producer.transaction(async (tx) => {
          if (record.offset === 1n) await once(signal, 'abort').then(() => signal.throwIfAborted())
          await tx.sendOffsets(consumer, [positionAfter(record)])
        }),
    })
    await client.admin.unblock('billing', at(1n))
    await until(() => expect(committed()).toBe(3n))
    expect([consumer.seen, await lettersOf(client)]).toEqual([[0, 1, 2], [1]])
  }),
)

test(
  'a call that shared the aborted signal comes again, and is not blamed',
  inWorld(async ({ client, produce, consume, until, committed }) => {
    await produce(2)
    let calls = 0
    const onRecord = (_, { signal }) =>
      ++calls > 2 || new Promise((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)))
    const retry = { delaysMs: [], whenExhausted: 'dead-letter' }
    const consumer = await consume({ ordering: 'none', retry, onRecord })
    await client.admin.unblock('billing', at(0n))
    await until(() => expect(committed()).toBe(2n))
    expect([consumer.seen, await lettersOf(client)]).toEqual([[0, 1, 1], [0]])
  }),
)

test(
  'a hung batch loses only the named record, and keeps what it reported as finished',
  inWorld(async ({ client, produce, consume, until, committed }) => {
    await produce(5)
    const onBatch = (records, { succeeded }) => {
      const bad = records.findIndex(({ offset }) => offset === 2n)
      if (bad < 0) return undefined
      succeeded(bad)
      return never()
    }
    const consumer = await consume({ onBatch, retry: { whenExhausted: 'dead-letter' } })
    expect((await client.admin.unblock('billing', at(0n))).deadLetter).toBeNull()
    await client.admin.unblock('billing', at(2n))
    await until(() => expect(committed()).toBe(5n))
    expect([consumer.seen, await lettersOf(client)]).toEqual([[upTo(5), [2, 3, 4], [3, 4]], [2]])
  }),
)

test(
  'a replay that hangs is unblocked in the retry topic, and its letter names the source',
  inWorld(async ({ client: { admin }, produce, consume, until }) => {
    await produce(1)
    const retry = { whenExhausted: 'dead-letter', partitions: 1 }
    const consumer = await consume({ retry, onRecord: never })
    await admin.unblock('billing', at(0n))
    await admin.replayDeadLetters('billing')
    await until(() => expect(consumer.seen).toEqual([0, 0]))
    const { deadLetter } = await admin.unblock('billing', { ...at(0n), topic: 'billing.retry.0' })
    expect(deadLetter).toMatchObject({ offset: 1n, record: at(0n) })
  }),
)

test(
  'a request that nobody obeyed is withdrawn, and does not strike later',
  inWorld(async ({ client, produce, consume, sleep, committed }) => {
    await produce(3)
    const retry = { whenExhausted: 'dead-letter' }
    await consume({ retry, onRecord: ({ offset }) => (offset === 0n ? sleep(50_000) : never()) })
    await expect(client.admin.unblock('billing', at(1n), { timeoutMs: 45_000 })).rejects.toMatchObject({
      code: 'TIMED_OUT',
    })
    await sleep(200_000)
    expect([committed(), await lettersOf(client)]).toEqual([1n, []])
  }),
)

test(
  'refuses a record that is finished, missing or without an owner, and a dry run writes nothing',
  inWorld(async ({ client: { admin }, cluster, produce, consume, sleep }) => {
    await produce(10)
    await expect(admin.unblock('billing', at(5n))).rejects.toThrow('the group has no members')
    await consume({ ordering: 'none', onRecord: hangsAt(5n) })
    await sleep(10_000)
    for (const offset of [4n, 6n])
      await expect(admin.unblock('billing', at(offset))).rejects.toThrow('has finished it')
    await expect(admin.unblock('billing', at(10n))).rejects.toThrow('no committed record')
    expect(await admin.unblock('billing', at(5n), { dryRun: true })).toMatchObject({ record: at(5n) })
    expect(cluster.topics().filter((topic) => topic.startsWith('billing'))).toEqual([])
  }),
)

test(
  'a consumer looks for requests only once it is stalled, and no pattern matches their topic',
  inWorld(async ({ client, cluster, produce, consume, sleep, logs }) => {
    const topic = unblockLogName('billing')
    await client.admin.createTopics([{ topic }])
    await cluster.append(topic, [{ value: 'not a request' }])
    await produce(30)
    const onRecord = ({ offset }) => (offset < 29n ? sleep(20_000) : never())
    const consumer = await consume({ topics: [/.*/], onRecord })
    const warnings = () => logs.filter((line) => line.includes('no unblock request'))
    await sleep(29 * 20_000)
    expect([warnings(), consumer.assignment()]).toEqual([[], [orders]])
    await sleep(60_000)
    expect(warnings()).toHaveLength(1)
  }),
)
