import type { KafkaError } from '@tidemark/shared'
import type { ProducerMetrics } from '../producer/ledger.ts'
import {
  CONSUMER_METRICS,
  type ConsumerReading,
  type Labels,
  type ObservedMetric,
  type Point,
  PRODUCER_METRICS,
} from './catalogue.ts'
import type { MetricsRecorder } from './recorder.ts'
import { SamplingTimer } from './sampling-timer.ts'
import { Sources } from './sources.ts'

/** Takes the measurements that cannot wait for a collection. */
export interface EventSink {
  handlerEnded(labels: Labels, seconds: number, weight: number, failure?: { error: unknown }): void
  batchSettled(labels: Labels, seconds: number, recordCount: number, error?: KafkaError): void
}

export interface Collector {
  readonly recorder: MetricsRecorder
  collect(): Map<ObservedMetric, Point[]>
}

/** What the Prometheus and OpenTelemetry recorders have in common. Any number of clients can share one. */
export function createCollector(sink: EventSink): Collector {
  const consumers = new Sources<ConsumerReading>(CONSUMER_METRICS)
  const producers = new Sources<ProducerMetrics>(PRODUCER_METRICS)
  const recorder: MetricsRecorder = {
    watchConsumer({ settings }, group, consumer, finished): void {
      const read = (): ConsumerReading => ({ ...consumer.metrics(), health: consumer.health() })
      void finished.then(consumers.add({ client_id: settings.clientId, group }, read))
    },
    watchProducer({ settings: { clientId }, clock }, read, stopped) {
      const closed = producers.add({ client_id: clientId }, read)
      // A producer fails its last records right after it aborts the signal.
      stopped.addEventListener('abort', () => void Promise.resolve().then(closed), { once: true })
      return (topic, recordCount, sinceMs, error) =>
        sink.batchSettled(
          { client_id: clientId, topic },
          (clock.monotonic() - sinceMs) / 1000,
          recordCount,
          error,
        )
    },
    timeHandlers: ({ settings: { clientId }, clock }, group) =>
      new SamplingTimer(clock, (topic, seconds, weight, failure) =>
        sink.handlerEnded({ client_id: clientId, group, topic }, seconds, weight, failure),
      ),
  }
  return { recorder, collect: () => new Map([...consumers.collect(), ...producers.collect()]) }
}
