// The entry point `@tidemark/client/prometheus`. Nothing else in the client loads prom-client.
import { checkOptions, withMethods } from '@tidemark/shared'
import {
  Counter,
  Gauge,
  type Metric as LibraryMetric,
  type Registry,
  type RegistryContentType,
  register,
} from 'prom-client'
import * as v from 'valibot'
import {
  HANDLER_DURATION,
  type Metric,
  OBSERVED_METRICS,
  type ObservedMetric,
  type Point,
  SEND_DURATION,
  SENT_RECORDS,
} from './metrics/catalogue.ts'
import { createCollector } from './metrics/collector.ts'
import type { MetricsRecorder } from './metrics/recorder.ts'
import { WeightedHistogram } from './metrics/weighted-histogram.ts'

/** The options of `prometheusMetrics`. */
export interface PrometheusMetricsOptions {
  /** Default: prom-client's global registry. */
  registry?: Registry<RegistryContentType>
}

const schema = v.strictObject({ registry: v.optional(withMethods('registerMetric', 'getSingleMetric')) })

/** Keyed by one of a recorder's metrics, so that a registry that was cleared gets a new one. */
const recorders = new WeakMap<object, MetricsRecorder>()

/** Makes the value of a client's `metrics` option. Clients that use the same registry share its metrics. */
export function prometheusMetrics(options: PrometheusMetricsOptions = {}): MetricsRecorder {
  checkOptions('prometheusMetrics', schema, options)
  const registry = (options.registry ?? register) as Registry
  const known = recorders.get(registry.getSingleMetric(HANDLER_DURATION.prometheus) ?? {})
  if (known !== undefined) return known

  const configOf = ({ prometheus, help, labels }: Metric) => ({
    name: prometheus,
    help,
    labelNames: labels,
    registers: [registry],
  })
  const handlerDuration = new WeightedHistogram(HANDLER_DURATION)
  const sendDuration = new WeightedHistogram(SEND_DURATION)
  for (const histogram of [handlerDuration, sendDuration])
    registry.registerMetric(histogram as unknown as LibraryMetric)
  const sentRecords = new Counter(configOf(SENT_RECORDS))
  const { recorder, collect } = createCollector({
    handlerEnded: (labels, seconds, weight) => handlerDuration.observe(labels, seconds, weight),
    batchSettled(labels, seconds, recordCount, error): void {
      sendDuration.observe(labels, seconds, 1)
      if (error === undefined) sentRecords.inc(labels, recordCount)
    },
  })

  // A scrape asks for each metric in turn, without a pause, and they share one collection.
  let collected: Map<ObservedMetric, Point[]> | null = null
  function pointsOf(metric: ObservedMetric): Point[] {
    if (collected === null) {
      collected = collect()
      void Promise.resolve().then(() => (collected = null))
    }
    return collected.get(metric) ?? []
  }
  for (const metric of OBSERVED_METRICS) {
    const instrument: Counter | Gauge = new (metric.kind === 'counter' ? Counter : Gauge)({
      ...configOf(metric),
      aggregator: metric.kind === 'level' ? 'max' : 'sum',
      collect(): void {
        instrument.reset()
        for (const { labels, value } of pointsOf(metric)) instrument.inc({ ...labels }, value)
      },
    })
  }
  recorders.set(handlerDuration, recorder)
  return recorder
}
