import type { KafkaError } from '@tidemark/shared'
import type { Condition } from '../../async/condition.ts'
import type { Emitter } from '../../async/emitter.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import type { ConsumerEvents } from './consumer.ts'
import type { ConsumerSettings } from './consumer-options.ts'

/** What every part of one consumer may use. */
export interface ConsumerContext {
  readonly cluster: Cluster
  readonly settings: ConsumerSettings
  readonly events: Emitter<ConsumerEvents>
  /** Notified whenever the assignment, the positions or the membership change. */
  readonly changed: Condition
  /** Aborts when closing begins. */
  readonly closing: AbortSignal
  /** Closes the consumer because of `error`, with which `closed` then rejects. */
  fail(error: KafkaError): void
}
