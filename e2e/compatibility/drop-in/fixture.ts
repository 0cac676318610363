import * as dropIn from '@tidemark/kafkajs'
import { type MockClusterOptions, startMockCluster } from '@tidemark/mock-broker'
import { silentLogger } from '@tidemark/shared'
import kafkajs from 'kafkajs'
import { describe, onTestFinished } from 'vitest'

type Library = typeof kafkajs

/** Runs a suite on kafkajs, which shows that it expects the right thing, and then on the drop-in. */
export function describeBoth(name: string, body: (library: Library) => void): void {
  describe(`${name} (kafkajs)`, () => body(kafkajs))
  describe(`${name} (drop-in)`, () => body(dropIn as unknown as Library))
}

/** A mock with the topic `t`, and parts of `library` that disconnect when the test ends. */
export async function setUp(
  library: Library,
  cluster: MockClusterOptions = {},
  config: Partial<kafkajs.KafkaConfig> = {},
) {
  const mock = await startMockCluster({ topics: { t: 2 }, logger: silentLogger, ...cluster })
  const opened: { disconnect(): Promise<void> }[] = []
  onTestFinished(async () => {
    await Promise.all(opened.map((part) => part.disconnect()))
    await mock.close()
  })
  const kafka = new library.Kafka({
    brokers: [...mock.brokers],
    logLevel: library.logLevel.NOTHING,
    connectionTimeout: 30_000,
    retry: { initialRetryTime: 5, retries: 2 },
    ...config,
  })
  async function open<Part extends kafkajs.Admin | kafkajs.Producer | kafkajs.Consumer>(
    part: Part,
  ): Promise<Part> {
    opened.push(part)
    await part.connect()
    return part
  }
  return {
    mock,
    kafka,
    open,
    /** Appends one record for each letter. */
    append: (letters: string, partition = 0, topic = 't') =>
      mock.append(
        topic,
        [...letters].map((value) => ({ partition, value })),
      ),
    committed: (partition = 0) => mock.group('g').committed('t', partition),
    /** A connected member of the group `g`, subscribed to `t` from the beginning unless told otherwise. */
    async consumer(
      options: Partial<kafkajs.ConsumerConfig> = {},
      subscriptions: kafkajs.ConsumerSubscribeTopics[] = [{ topics: ['t'], fromBeginning: true }],
    ) {
      const consumer = await open(
        kafka.consumer({ groupId: 'g', heartbeatInterval: 20, maxWaitTimeInMs: 20, ...options }),
      )
      for (const subscription of subscriptions) await consumer.subscribe(subscription)
      return consumer
    },
  }
}

/** The payloads of one event, as they arrive. */
export function payloads(part: { on(name: never, listener: never): unknown }, name: string): unknown[] {
  const seen: unknown[] = []
  part.on(name as never, ((event: { payload: unknown }) => seen.push(event.payload)) as never)
  return seen
}

/** A promise that the test resolves. */
export function gate(): { passed: Promise<void>; open(): void } {
  let open = (): void => {}
  const passed = new Promise<void>((resolve) => {
    open = resolve
  })
  onTestFinished(open)
  return { passed, open }
}
