import type { KafkaError, TopicPartition } from '@tidemark/shared'
import type { Condition } from '../../async/condition.ts'
import type { Emitter } from '../../async/emitter.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import type { ConsumerEvents } from './consumer.ts'
import type { ConsumerSettings } from './consumer-options.ts'

/** What the parts of one consumer engine share. */
export interface EngineContext {
  readonly cluster: Cluster
  readonly settings: ConsumerSettings
  readonly events: Emitter<ConsumerEvents>
  /** Notified whenever the assignment, the positions or the membership change. */
  readonly changed: Condition
  /** Aborts when closing begins. */
  readonly closing: AbortSignal
  /** Aborts when the caller of `close` will wait no longer. */
  readonly hurry: AbortSignal
  /** See `Delivery.forfeit`. */
  readonly forfeit: KafkaError | null
  /** Whether the present call comes from inside a rebalance callback. */
  readonly callerIsCallback: boolean
  isOwnTopic(topic: string): boolean
  /** False if the group assigned the partition of an earlier topic with the same name. */
  assignmentCovers(place: TopicPartition): boolean
  fail(error: KafkaError): void
}
