import type { MockCluster } from '@tidemark/mock-broker'
import { type Clock, type ConsumerRecord, sleep, type VirtualClock } from '@tidemark/shared'
import { range } from '../../../../../shared/src/testing/numbers.ts'
import type { Client } from '../../../client.ts'
import type { Producer } from '../../../producer/producer.ts'
import type { ProducerRecord } from '../../../producer/producer-record.ts'
import { type VirtualMock, virtualMock } from '../../../testing/virtual-mock.ts'
import type { PushConsumer, RecordFailure } from '../push-consumer.ts'
import type { PushConsumerOptions } from '../push-options.ts'

export const orders = { topic: 'orders', partition: 0 }
export const never = (): Promise<never> => new Promise(() => undefined)

export function latch(): { open(): void; opened: Promise<void> } {
  let open = (): void => undefined
  const opened = new Promise<void>((resolve) => {
    open = resolve
  })
  return { open, opened }
}

/** `seen` has what reached the handler: offsets, or for batches arrays of them. */
type WatchedConsumer = PushConsumer & { seen: (number | number[])[]; failures: RecordFailure[] }

/** A mock cluster with the topic `orders`, and a client. Its functions are bound, for destructuring. */
class World {
  readonly cluster: MockCluster
  readonly client: Client
  readonly producer: Producer
  readonly clock: VirtualClock
  /** The client's warnings and errors. */
  readonly logs: string[]
  #stalledMs = 0

  constructor({ runtime, mock, logs, newClient }: VirtualMock) {
    const { clock } = runtime
    const clientClock: Clock = {
      now: () => clock.now() + this.#stalledMs,
      monotonic: () => clock.monotonic() + this.#stalledMs,
      setTimer: (delayMs, callback) => clock.setTimer(delayMs, callback),
      defer: (callback) => clock.defer(callback),
    }
    this.cluster = mock
    this.clock = clock
    this.logs = logs
    this.client = newClient({ runtime: { ...runtime, clock: clientClock }, metadataMaxAgeMs: 10_000 })
    this.producer = this.client.producer()
  }

  sleep = (delayMs: number): Promise<void> => sleep(this.clock, delayMs)

  /** Stands in for code that holds the thread: time passes for the client, and none of its timers fire. */
  stall = (durationMs: number): void => {
    this.#stalledMs += durationMs
  }

  committed = (partition = 0, topic = 'orders'): bigint | null =>
    this.cluster.group('billing').committed(topic, partition)

  produce = (count: number, fields?: (n: number) => Partial<ProducerRecord>): Promise<unknown> =>
    this.producer.sendMany(range(0, count).map((n) => ({ ...orders, value: `${n}`, ...fields?.(n) })))

  /** Repeats `check` until it stops throwing, for up to ten minutes of virtual time. */
  until = async (check: () => unknown): Promise<unknown> => {
    const startedAt = this.clock.monotonic()
    for (;;) {
      const waitedMs = this.clock.monotonic() - startedAt
      try {
        return await check()
      } catch (error) {
        if (waitedMs > 600_000) throw error
      }
      await this.sleep(Math.max(1, waitedMs / 20))
    }
  }

  /** Starts a member of the group `billing`. */
  consume = async ({
    onRecord,
    onBatch,
    ...options
  }: Partial<PushConsumerOptions> = {}): Promise<WatchedConsumer> => {
    const seen: WatchedConsumer['seen'] = []
    const failures: RecordFailure[] = []
    const offsetOf = ({ offset }: ConsumerRecord): number => Number(offset)
    const handlers: Partial<PushConsumerOptions> = onBatch
      ? { onBatch: (records, context) => seen.push(records.map(offsetOf)) && onBatch(records, context) }
      : { onRecord: (record, context) => seen.push(offsetOf(record)) && onRecord?.(record, context) }
    const consumer = await this.client.pushConsumer({
      groupId: 'billing',
      topics: ['orders'],
      drainTimeoutMs: 2000,
      on: { recordFailed: (failure) => failures.push(failure) },
      ...options,
      ...handlers,
    })
    return Object.assign(consumer, { seen, failures })
  }
}

/** Makes a test that runs in virtual time, and checks that nothing is left running after it. */
export function inWorld<Case>(
  body: (world: World, testCase: Case) => Promise<void>,
  { partitions = 1 } = {},
): (testCase: Case) => Promise<void> {
  return async (testCase) => {
    const world = new World(await virtualMock({ topics: { orders: partitions } }))
    await world.clock.run(body(world, testCase), 6 * 3_600_000)
  }
}
