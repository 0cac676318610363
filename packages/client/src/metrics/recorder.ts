// All that the client knows of metrics. The code behind it is in the entry points for Prometheus and OpenTelemetry.
import type { Clock, KafkaError } from '@tidemark/shared'
import type { Consumer } from '../consumer/api/consumer.ts'
import type { ProducerMetrics } from '../producer/ledger.ts'

/** What `prometheusMetrics` and `openTelemetryMetrics` return. Only the client calls its methods, which may change. */
export interface MetricsRecorder {
  /** Reads the consumer at every collection, until `finished` resolves. */
  watchConsumer(
    client: MeasuredClient,
    groupId: string,
    consumer: Pick<Consumer, 'metrics' | 'health'>,
    finished: Promise<void>,
  ): void
  /** Reads the producer at every collection, until `stopped` aborts. */
  watchProducer(client: MeasuredClient, read: () => ProducerMetrics, stopped: AbortSignal): BatchListener
  timeHandlers(client: MeasuredClient, groupId: string): HandlerTimer
}

export interface MeasuredClient {
  readonly settings: { readonly clientId: string }
  readonly clock: Clock
}

/** Hears that a batch was stored or given up. Its first record was sent at `sinceMs` on the monotonic clock. */
export type BatchListener = (topic: string, recordCount: number, sinceMs: number, error?: KafkaError) => void

export interface HandlerTimer {
  /** The same handler, timed. `topicOf` is given its record or batch. */
  around<Work, Context>(
    handler: (work: Work, context: Context) => unknown,
    topicOf: (work: Work) => string,
  ): (work: Work, context: Context) => unknown
  close(): void
}
