import type { Clock, KafkaError, Logger } from '@tidemark/shared'
import type { Condition } from '../../async/condition.ts'
import type { Emitter } from '../../async/emitter.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import type { ShareConsumerEvents } from './share-consumer.ts'
import type { ShareSettings } from './share-options.ts'

/** What every part of one share consumer may use. */
export interface ShareContext {
  readonly cluster: Cluster
  readonly clock: Clock
  readonly logger: Logger
  readonly settings: ShareSettings
  readonly events: Emitter<ShareConsumerEvents>
  /** Notified after each answer of a broker, and whenever work has ended. */
  readonly changed: Condition
  /** Aborts when closing begins. */
  readonly closing: AbortSignal
  /** Closes the consumer because of `error`, with which `closed` then rejects. */
  fail(error: KafkaError): void
}
