import { createAdmin } from './admin/admin.ts'
import type { Admin, AdminConfig } from './admin/shapes.ts'
import type { KafkaConfig } from './connection/link.ts'
import { createLogger, type Logger } from './connection/logger.ts'
import { withWholeNumbers } from './connection/numbers.ts'
import { createConsumer, type RunningConsumer } from './consumer/consumer.ts'
import type { Consumer, ConsumerConfig } from './consumer/shapes.ts'
import { demand } from './errors/arguments.ts'
import { createProducer } from './producer/producer.ts'
import type { Producer, ProducerConfig } from './producer/shapes.ts'

/** Makes producers, consumers and admins for one cluster. Each has connections of its own. */
export class Kafka {
  readonly #config: KafkaConfig
  readonly #logger: Logger
  /** Running consumers learn what this instance's transactions have committed for their group. */
  readonly #running = new Set<RunningConsumer>()

  constructor(config: KafkaConfig) {
    demand(typeof config === 'object' && config !== null, 'new Kafka() needs options such as { brokers }')
    demand(
      !config.socketFactory || typeof config.socketFactory === 'function',
      'Invalid socketFactory: it must be a function',
    )
    this.#config = withWholeNumbers(config)
    this.#logger = createLogger(config.logLevel, config.logCreator)
  }

  producer(config: ProducerConfig = {}): Producer {
    return createProducer(this.#config, withWholeNumbers(config), this.#logger, (groupId, positions) => {
      for (const consumer of this.#running) consumer.committedElsewhere(groupId, positions)
    })
  }

  consumer(config: ConsumerConfig): Consumer {
    // As in kafkajs, a consumer with no `retry` of its own does not take the client's count.
    const own = withWholeNumbers({ ...config, retry: config?.retry ?? { retries: 5 } })
    return createConsumer(this.#config, own, this.#logger, this.#running)
  }

  admin(config: AdminConfig = {}): Admin {
    return createAdmin(this.#config, config, this.#logger)
  }

  logger(): Logger {
    return this.#logger
  }
}
