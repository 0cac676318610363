// The entry point `@tidemark/client/opentelemetry`.
import {
  type Attributes,
  type BatchObservableResult,
  type Meter,
  type MeterProvider,
  type MetricOptions,
  metrics,
  type Observable,
} from '@opentelemetry/api'
import { checkOptions, withMethods } from '@tidemark/shared'
import * as v from 'valibot'
import {
  DURATION_BOUNDS,
  HANDLER_DURATION,
  type LabelName,
  type Labels,
  type Metric,
  OBSERVED_METRICS,
  type ObservedMetric,
  type Point,
  SEND_DURATION,
  SENT_RECORDS,
} from './metrics/catalogue.ts'
import { type Collector, createCollector } from './metrics/collector.ts'
import type { MetricsRecorder } from './metrics/recorder.ts'
import { errorType } from './telemetry/error-type.ts'

/** The options of `openTelemetryMetrics`. */
export interface OpenTelemetryMetricsOptions {
  /** Default: the global provider, which must be registered by then. */
  meterProvider?: MeterProvider
}

const schema = v.strictObject({ meterProvider: v.optional(withMethods('getMeter')) })

const ATTRIBUTE_NAMES: Record<LabelName, string> = {
  client_id: 'messaging.client.id',
  group: 'messaging.consumer.group.name',
  topic: 'messaging.destination.name',
  partition: 'messaging.destination.partition.id',
  outcome: 'tidemark.outcome',
  cause: 'tidemark.stall.cause',
}

/** Two recorders on one provider would report the same series, and one would overwrite the other. */
const recorders = new WeakMap<MeterProvider, MetricsRecorder>()

/** Makes the value of a client's `metrics` option. Clients that use the same provider share its instruments. */
export function openTelemetryMetrics(options: OpenTelemetryMetricsOptions = {}): MetricsRecorder {
  checkOptions('openTelemetryMetrics', schema, options)
  const { meterProvider = metrics.getMeterProvider() } = options
  const recorder = recorders.get(meterProvider) ?? recordOn(meterProvider.getMeter('tidemark'))
  recorders.set(meterProvider, recorder)
  return recorder
}

function recordOn(meter: Meter): MetricsRecorder {
  const advice = { explicitBucketBoundaries: [...DURATION_BOUNDS] }
  const histogram = (metric: Metric) =>
    meter.createHistogram(metric.openTelemetry, { ...describe(metric), advice })
  const handlerDuration = histogram(HANDLER_DURATION)
  const sendDuration = histogram(SEND_DURATION)
  const sentRecords = meter.createCounter(SENT_RECORDS.openTelemetry, describe(SENT_RECORDS))
  const { recorder, collect } = createCollector({
    // The API has no way to give a measurement a weight.
    handlerEnded: (labels, seconds, _weight, failure) =>
      handlerDuration.record(seconds, attributesOf(labels, 'process', failure)),
    batchSettled(labels, seconds, recordCount, error): void {
      const attributes = attributesOf(labels, 'send', error && { error })
      sendDuration.record(seconds, attributes)
      sentRecords.add(recordCount, attributes)
    },
  })
  observeAll(meter, collect)
  return recorder
}

function observeAll(meter: Meter, collect: Collector['collect']): void {
  const instruments = new Map(OBSERVED_METRICS.map((metric) => [metric, observable(meter, metric)]))
  let last = new Map<ObservedMetric, Point[]>()
  function observe(result: BatchObservableResult): void {
    const now = collect()
    for (const [metric, points] of now) {
      const operation = metric.openTelemetry.startsWith('messaging.') ? 'receive' : undefined
      // The SDK repeats a series' last value for ever, so the lag of a revoked partition is ended with a zero.
      const present = new Set(points.map(({ labels }) => JSON.stringify(labels)))
      const ended = last.get(metric)?.filter(({ labels }) => !present.has(JSON.stringify(labels))) ?? []
      for (const { labels, value } of [...points, ...ended.map((point) => ({ ...point, value: 0 }))])
        result.observe(instruments.get(metric) as Observable, value, attributesOf(labels, operation))
    }
    last = now
  }
  meter.addBatchObservableCallback(observe, [...instruments.values()])
}

function describe({ help, unit }: Metric): MetricOptions {
  return { description: help, unit }
}

function observable(meter: Meter, metric: ObservedMetric): Observable {
  const named = [metric.openTelemetry, describe(metric)] as const
  if (metric.kind === 'counter') return meter.createObservableCounter(...named)
  return metric.kind === 'amount'
    ? meter.createObservableUpDownCounter(...named)
    : meter.createObservableGauge(...named)
}

function attributesOf(labels: Labels, operation?: string, failure?: { error: unknown }): Attributes {
  const attributes: Attributes = { 'messaging.system': 'kafka' }
  for (const name in labels) attributes[ATTRIBUTE_NAMES[name as LabelName]] = labels[name as LabelName]
  if (operation !== undefined) {
    attributes['messaging.operation.name'] = operation
    attributes['messaging.operation.type'] = operation
  }
  if (failure !== undefined) attributes['error.type'] = errorType(failure.error)
  return attributes
}
