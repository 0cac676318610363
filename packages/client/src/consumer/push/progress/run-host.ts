import type { RetryTopics } from '../../../retry/retry-topics.ts'
import type { EnginePort } from '../../engine/port.ts'
import type { Dispatcher } from '../dispatch/dispatcher.ts'
import type { ExactlyOnce } from '../exactly-once/shipping.ts'
import type { FailureRouter } from '../failure/failure-route.ts'
import type { Outage } from '../failure/outage.ts'
import type { HandlerPipeline } from '../handler-pipeline.ts'
import type { HandlerCounts } from '../push-consumer.ts'
import type { PushSettings } from '../push-options.ts'
import type { MemoryLine } from './memory-line.ts'
import type { Stragglers } from './stragglers.ts'

/** What all partitions of a push consumer share. */
export interface RunHost {
  readonly port: EnginePort
  readonly settings: PushSettings
  readonly pipeline: HandlerPipeline
  readonly dispatcher: Dispatcher
  readonly failures: FailureRouter
  readonly outage: Outage
  readonly exactlyOnce: ExactlyOnce | null
  readonly retryTopics: RetryTopics | null
  readonly memory: MemoryLine
  readonly stragglers: Stragglers
  readonly counts: HandlerCounts
}
