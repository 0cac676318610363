import type { MockCluster, MockClusterOptions } from '@tidemark/mock-broker'
import { type ConsumerRecord, sleep, type VirtualClock } from '@tidemark/shared'
import { range } from '../../../../shared/src/testing/numbers.ts'
import type { Admin, Client, Producer, PushConsumer, PushConsumerOptions } from '../../index.ts'
import { type VirtualMock, virtualMock } from '../../testing/virtual-mock.ts'

export const DAY_MS = 86_400_000
export const toDeadLetters = { delaysMs: [], whenExhausted: 'dead-letter', partitions: 1 } as const

export function fail(): never {
  throw new Error('boom')
}

/** A mock cluster with the topic `orders`, and a client. Its functions are bound, for destructuring. */
class Scene {
  readonly mock: MockCluster
  readonly client: Client
  readonly admin: Admin
  readonly producer: Producer
  readonly clock: VirtualClock
  readonly logs: string[]
  readonly newClient: VirtualMock['newClient']

  constructor({ runtime, mock, logs, newClient }: VirtualMock) {
    this.mock = mock
    this.clock = runtime.clock
    this.logs = logs
    this.newClient = newClient
    this.client = newClient({ metadataMaxAgeMs: 5000 })
    this.admin = this.client.admin
    this.producer = this.client.producer()
  }

  sleep = (delayMs: number): Promise<void> => sleep(this.clock, delayMs)

  /** Waits for up to two minutes of virtual time. */
  until = async (holds: () => boolean): Promise<void> => {
    for (let waitedMs = 0; !holds(); waitedMs += 50) {
      if (waitedMs > 120_000) throw new Error(`Gave up waiting for ${holds}`)
      await this.sleep(50)
    }
  }

  produce = (count: number, topic = 'orders'): Promise<unknown> =>
    this.producer.sendMany(range(0, count).map((n) => ({ topic, key: `k${n}`, value: `${n}` })))

  /** Starts a member of the group `billing`. `seen` has the records that reached its handler. */
  consume = async (
    options: Partial<PushConsumerOptions> = {},
  ): Promise<PushConsumer & { seen: ConsumerRecord[] }> => {
    const seen: ConsumerRecord[] = []
    const consumer = await this.client.pushConsumer({
      groupId: 'billing',
      topics: ['orders'],
      ...options,
      onRecord: (record, context) => seen.push(record) && options.onRecord?.(record, context),
    })
    return Object.assign(consumer, { seen })
  }

  /** Produces `count` records, and has a member turn them into dead letters and leave. */
  deadLetter = async (count: number, options: Partial<PushConsumerOptions> = {}): Promise<void> => {
    await this.produce(count)
    const consumer = await this.consume({ retry: toDeadLetters, onRecord: fail, ...options })
    await this.until(() => consumer.metrics().handlers.deadLettered === count)
    await consumer.close()
  }

  /** The source offsets of the letters that a list shows. */
  listed = async (options?: Parameters<Admin['listDeadLetters']>[1]): Promise<number[]> =>
    (await this.admin.listDeadLetters('billing', options)).map(({ record }) => Number(record.offset))

  configOf = async (topic: string): Promise<Record<string, string | null>> =>
    Object.fromEntries((await this.admin.describeConfigs({ topic })).map(({ name, value }) => [name, value]))
}

/** Makes a test that runs in virtual time, on a cluster that keeps records for seven days, as Kafka does. */
export function inScene<Case>(
  body: (scene: Scene, testCase: Case) => Promise<void>,
  { topics, config, ...options }: MockClusterOptions = {},
): (testCase: Case) => Promise<void> {
  return async (testCase) => {
    const mock = await virtualMock({
      topics: { orders: 1, ...topics },
      config: { 'log.retention.ms': 7 * DAY_MS, ...config },
      ...options,
    })
    const scene = new Scene(mock)
    await scene.clock.run(body(scene, testCase), 3_600_000)
  }
}
