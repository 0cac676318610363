import { KafkaError, sleep } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { range } from '../../../../shared/src/testing/numbers.ts'
import { retryAfter } from '../../retry/handler-verdict.ts'
import { virtualMock } from '../../testing/virtual-mock.ts'
import { latch, never } from '../push/testing/world.ts'

const group = { groupId: 'jobs', topics: ['orders'] }

function inQueue(body, { records = 1, ...options } = {}) {
  return async () => {
    const { runtime, mock, logs, newClient } = await virtualMock({
      topics: { orders: 1 },
      config: { 'group.share.heartbeat.interval.ms': 5000 },
      ...options,
    })
    const { clock } = runtime
    const client = newClient()
    // The first call loads the code, which takes real time that a virtual clock would not wait for.
    await client.shareConsumer({}).catch(() => {})
    const pass = (ms) => sleep(clock, ms)
    const produce = (count, partition = 0) =>
      mock.append(
        'orders',
        range(0, count).map((n) => ({ partition, value: `${n}` })),
      )
    async function consume(onRecord = () => {}, more = {}) {
      const calls: string[] = []
      const events: string[] = []
      const note = (name) => (event) => events.push(`${name} ${event.offsets ?? event.record.offset}`)
      const consumer = await client.shareConsumer({
        ...group,
        on: Object.fromEntries(
          ['lockLost', 'acknowledgeFailed', 'deadLettered', 'copyFailed'].map((name) => [name, note(name)]),
        ),
        onRecord: (record, context) =>
          calls.push(`${record.offset}:${context.attempt}`) && onRecord(record, context),
        ...more,
      })
      return Object.assign(consumer, { calls, events })
    }
    const remaining = async () => (await client.admin.lag('jobs'))[0].remaining
    if (records > 0) await produce(records)
    await clock.run(body({ mock, client, clock, logs, pass, produce, consume, remaining }), 6 * 3_600_000)
  }
}

test(
  'a failed record is kept for each delay, or for the one that the handler chooses',
  inQueue(async ({ consume, pass, clock }) => {
    const times: number[] = []
    await consume((_, { attempt }) => {
      times.push(clock.monotonic())
      throw attempt === 3 ? retryAfter(40_000) : new Error('no')
    })
    await pass(50_000)
    const gaps = times.slice(1).map((atMs, index) => atMs - times[index])
    expect(
      gaps.map((gapMs, index) => gapMs >= [100, 500, 40_000][index] && gapMs < [300, 1100, 41_000][index]),
    ).toEqual([true, true, true])
  }),
)

test(
  'an outage uses up no deliveries, shows in health, and ends with every record handled',
  inQueue(
    async ({ consume, pass, remaining }) => {
      let down = true
      const consumer = await consume(() => {
        if (down) throw Object.assign(new Error('The database is away'), { code: 'ECONNREFUSED' })
      })
      await pass(150_000)
      expect(consumer.health()).toMatchObject({ state: 'stalled', stalls: [{ cause: 'outage' }] })
      down = false
      await pass(10_000)
      expect(consumer.metrics().handlers).toMatchObject({ succeeded: 3000, deadLettered: 0 })
      expect(await remaining()).toBe(0n)
    },
    { records: 3000 },
  ),
)

test(
  'a dead letter that cannot be written keeps its record locked and unfinished',
  inQueue(async ({ consume, pass, mock, remaining, client }) => {
    const fault = mock.fault({ api: 'Produce' }, { error: 'TOPIC_AUTHORIZATION_FAILED' })
    const consumer = await consume((record) => {
      record.value.fill('#')
      throw new Error('no')
    })
    await pass(70_000)
    expect(consumer.calls).toEqual(['0:1', '0:2', '0:3', '0:4'])
    expect(new Set(consumer.events)).toEqual(new Set(['copyFailed 0']))
    expect(consumer.health().stalls).toMatchObject([{ cause: 'copy' }])
    expect(await remaining()).toBe(1n)
    fault.remove()
    await pass(20_000)
    expect(await remaining()).toBe(0n)
    expect((await client.admin.listDeadLetters('jobs')).map(({ record }) => String(record.value))).toEqual([
      '0',
    ])
  }),
)

test(
  'a lost connection aborts the signal at once, and what the handler does then counts for nothing',
  inQueue(async ({ consume, pass, mock, remaining }) => {
    const signals: AbortSignal[] = []
    const [first, second] = [latch(), latch()]
    const consumer = await consume(
      (_, { signal, attempt }) => signals.push(signal) && (attempt === 1 ? first : second).opened,
      { concurrency: 1 },
    )
    await pass(1000)
    mock.node(1).disconnect()
    await pass(10)
    expect(signals[0].reason).toMatchObject({ code: 'LOCK_LOST' })
    await pass(5000)
    expect(consumer.calls).toEqual(['0:1'])
    first.open()
    await pass(5000)
    expect([consumer.calls, consumer.events, await remaining()]).toEqual([['0:1', '0:2'], ['lockLost 0'], 1n])
    second.open()
    await pass(1000)
    expect(await remaining()).toBe(0n)
  }),
)

test(
  'an acknowledgement that never arrives is reported, and its record comes again',
  inQueue(async ({ consume, pass, mock, remaining }) => {
    mock.fault({ api: 'ShareAcknowledge', times: 1 }, { disconnect: 'before-apply' })
    const consumer = await consume((_, { attempt }) => attempt === 1 && consumer.pause())
    await pass(5000)
    expect(consumer.events).toEqual(['acknowledgeFailed 0'])
    consumer.resume()
    await pass(5000)
    expect([consumer.calls, await remaining()]).toEqual([['0:1', '0:2'], 0n])
  }),
)

test(
  "a member stays healthy while another is slow with the partition's only records",
  inQueue(async ({ consume, pass }) => {
    await consume(never)
    await pass(1000)
    const idle = await consume()
    await pass(200_000)
    expect([idle.calls, idle.health().healthy]).toEqual([[], true])
  }),
)

test(
  'a handler that runs out of time is aborted and its record comes again',
  inQueue(async ({ consume, pass }) => {
    const signals: AbortSignal[] = []
    const consumer = await consume(
      (_, { signal, attempt }) => attempt === 1 && signals.push(signal) && never(),
      { concurrency: 1, handlerTimeoutMs: 100_000 },
    )
    await pass(90_000)
    expect(consumer.health().stalls).toMatchObject([{ cause: 'handler' }])
    expect(signals[0].aborted).toBe(false)
    await pass(20_000)
    expect(signals[0].reason.code).toBe('HANDLER_TIMED_OUT')
    expect(consumer.calls).toEqual(['0:1', '0:2'])
    expect(consumer.metrics()).toMatchObject({ lostLocks: 0, handlers: { timedOut: 1, succeeded: 1 } })
  }),
)

test(
  'records that were taken for a quick handler go back to the group when it hangs',
  inQueue(
    async ({ consume, pass }) => {
      const stuck = await consume(({ offset }) => offset >= 100n && never(), {
        concurrency: 2,
        drainTimeoutMs: 0,
      })
      await pass(1000)
      expect(stuck.metrics().handlers.unfinished).toBeGreaterThan(2)
      const other = await consume()
      await pass(7000)
      expect(stuck.metrics().handlers.unfinished).toBe(2)
      expect(other.calls).toHaveLength(398)
    },
    { records: 500 },
  ),
)

test(
  'with one handler and three leaders it holds one record at a time, and serves every leader',
  inQueue(
    async ({ consume, pass, produce }) => {
      for (const partition of [0, 1, 2]) await produce(4, partition)
      const order: number[] = []
      let most = 0
      const consumer = await consume(
        async ({ partition }) => {
          order.push(partition)
          await pass(1000)
          most = Math.max(most, consumer.metrics().handlers.unfinished)
        },
        { concurrency: 1 },
      )
      await pass(14_000)
      expect([order.length, most, new Set(order.slice(0, 4)).size]).toEqual([12, 1, 3])
    },
    { records: 0, nodes: 3, topics: { orders: 3 } },
  ),
)

test(
  'one busy leader among idle ones fills every handler',
  inQueue(
    async ({ consume, pass }) => {
      const consumer = await consume(() => pass(5000), { concurrency: 12 })
      await pass(1500)
      expect(consumer.metrics().handlers.running).toBe(12)
    },
    { records: 100, nodes: 3, topics: { orders: 3 } },
  ),
)

test(
  'a quick handler gets ever larger portions, also from a distant broker',
  inQueue(
    async ({ consume, pass, mock }) => {
      mock.fault({ api: 'ShareFetch' }, { delayMs: 250 })
      const consumer = await consume()
      await pass(4000)
      expect(consumer.calls).toHaveLength(3000)
    },
    { records: 3000 },
  ),
)

test(
  'the rate limit also limits what is taken',
  inQueue(
    async ({ consume, pass }) => {
      const consumer = await consume(undefined, { maxCallsPerSecond: 2 })
      await pass(10_000)
      expect(consumer.calls.length).toBeOneOf([20, 21])
      expect(consumer.metrics().handlers.unfinished).toBeLessThanOrEqual(1)
    },
    { records: 100 },
  ),
)

test(
  'a close from inside a handler waits for that handler, accepts its record and leaves the group',
  inQueue(
    async ({ consume, pass, client, remaining }) => {
      const consumer = await consume(
        async () => {
          await consumer.close()
          await pass(3000)
        },
        { concurrency: 1 },
      )
      await consumer.closed
      expect([consumer.calls, consumer.events, await remaining()]).toEqual([['0:1'], [], 2n])
      expect(await client.admin.describeGroups(['jobs'])).toMatchObject([{ state: 'Empty' }])
    },
    { records: 3 },
  ),
)

test(
  'a schema registry that is away uses up no deliveries',
  inQueue(async ({ consume, pass, client, produce }) => {
    let failures = 20
    const value = {
      async deserialize(bytes) {
        if (failures-- > 0) throw new KafkaError('TIMED_OUT', 'The registry is away', { retriable: true })
        return String(bytes)
      },
    }
    const consumer = await consume(undefined, { value })
    await pass(30_000)
    expect(consumer.calls).toEqual(['0:1'])
    await consumer.close()
    failures = 20
    await produce(1)
    const puller = await client.sharePullConsumer({ ...group, value, drainTimeoutMs: 0 })
    expect(await puller.poll({ timeoutMs: 60_000 })).toMatchObject([
      { attempt: 1, record: { offset: 1n, value: '0' } },
    ])
  }),
)

test(
  'flush rejects once if a record that the program had was lost',
  inQueue(async ({ client, mock, pass }) => {
    const consumer = await client.sharePullConsumer({ ...group, drainTimeoutMs: 0 })
    const [delivery] = await consumer.poll()
    mock.node(1).disconnect()
    await pass(10)
    expect(delivery.signal.aborted).toBe(true)
    delivery.accept()
    await expect(consumer.flush()).rejects.toMatchObject({ code: 'LOCK_LOST' })
    const [again] = await consumer.poll()
    again.accept()
    again.release()
    await consumer.flush()
    expect(consumer.metrics()).toMatchObject({ acknowledged: 1, lostLocks: 1, handlers: { failed: 0 } })
    await consumer.close()
    await expect(consumer.poll()).rejects.toMatchObject({ code: 'CLOSED' })
  }),
)

test(
  "a group that starts at 'latest' keeps its start through a leader move, and gets its replays",
  inQueue(
    async ({ consume, mock, produce, pass, client }) => {
      let mended = false
      const consumer = await consume(() => mended || Promise.reject(new Error('no')), {
        startFrom: 'latest',
        retry: { delaysMs: [] },
      })
      consumer.pause()
      await pass(1000)
      await produce(1)
      await mock.moveLeader('orders', 0, 1 + (mock.topic('orders').partitions[0].leader % 3))
      consumer.resume()
      await pass(5000)
      mended = true
      await client.admin.replayDeadLetters('jobs')
      await pass(10_000)
      expect(consumer.calls).toEqual(['1:1', '1:1'])
      await pass(10_000)
      const [{ members }] = await client.admin.describeGroups(['jobs'])
      expect(members[0].assignment).toEqual([{ topic: 'orders', partition: 0 }])
    },
    { nodes: 3 },
  ),
)

test(
  'a pattern takes in new topics, and never its own dead letters',
  inQueue(async ({ consume, mock, pass }) => {
    const consumer = await consume(() => Promise.reject(new Error('no')), {
      topics: /^(late|jobs)/,
      retry: { delaysMs: [] },
    })
    await mock.append('late', [{ value: 'v' }])
    await pass(70_000)
    expect([consumer.calls, consumer.assignment()]).toEqual([['0:1'], [{ topic: 'late', partition: 0 }]])
  }),
)

test(
  'without the right to configure the group it refuses to start, unless told to take the group as it is',
  inQueue(async ({ consume, mock, pass, produce }) => {
    mock.fault({ api: 'IncrementalAlterConfigs' }, { error: 'GROUP_AUTHORIZATION_FAILED' })
    await expect(consume()).rejects.toThrow(
      /Could not set share.auto.offset.reset=earliest .* pass configureGroup: false/,
    )
    const consumer = await consume(undefined, { configureGroup: false })
    await produce(1)
    await pass(1000)
    expect(consumer.calls).toEqual(['1:1'])
  }),
)

test(
  "an operator's low delivery limit leaves a delivery for the dead letter",
  inQueue(async ({ consume, client, pass }) => {
    await client.admin.alterConfigs(
      { group: 'jobs' },
      { 'share.delivery.count.limit': 3, 'share.auto.offset.reset': 'earliest' },
    )
    const consumer = await consume(() => Promise.reject(new Error('no')), { configureGroup: false })
    await pass(10_000)
    expect([consumer.calls, consumer.events]).toEqual([['0:1', '0:2'], ['deadLettered 0']])
  }),
)

test(
  'a cluster without share groups is named as the cause, and nothing is created',
  inQueue(
    async ({ consume, mock }) => {
      await expect(consume()).rejects.toMatchObject({
        code: 'UNSUPPORTED_VERSION',
        message: expect.stringContaining('share.version=1'),
      })
      expect(mock.topics().filter((topic) => topic.startsWith('jobs'))).toEqual([])
    },
    { config: { 'share.version': 0 } },
  ),
)

test.for([
  [{ topics: undefined }, 'topics'],
  [{ onRecord: undefined }, 'onRecord'],
  [{ ordering: 'key' }, 'ordering'],
  [{ retry: { whenExhausted: 'stop' } }, 'retry.whenExhausted'],
  [{ retry: { deadLetterTopic: 'orders' } }, 'retry.deadLetterTopic'],
  [{ startFrom: 'latest', configureGroup: false }, 'startFrom'],
  [{ on: { committed() {} } }, 'on.committed'],
])('refuses the options %o', ([options, name]) =>
  inQueue(({ consume }) =>
    expect(consume(undefined, options)).rejects.toMatchObject({
      code: 'INVALID_OPTION',
      message: expect.stringContaining(`"${name}"`),
    }),
  )(),
)
