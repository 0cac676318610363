import type { MetricsRecorder } from '@tidemark/client'
import type { MetricsSystem } from './driver.ts'

/** Far more often than a real system collects, so that even a short run pays for it. */
const COLLECT_EVERY_MS = 250

export interface Collection {
  recorder: MetricsRecorder
  /** Throws if no handler was timed, since the run would then have measured nothing. */
  stop(): Promise<void>
}

export async function startCollection(system: MetricsSystem): Promise<Collection> {
  const { recorder, collect } = await (system === 'Prometheus' ? prometheus() : openTelemetry())
  const timer = setInterval(collect, COLLECT_EVERY_MS)
  async function stop(): Promise<void> {
    clearInterval(timer)
    if (!/handler_duration_seconds_count|messaging\.process\.duration/.test(await collect()))
      throw new Error(`${system} was given no handler durations`)
  }
  return { recorder, stop }
}

type Backend = { recorder: MetricsRecorder; collect(): Promise<string> }

async function prometheus(): Promise<Backend> {
  const { prometheusMetrics } = await import('@tidemark/client/prometheus')
  const registry = new (await import('prom-client')).Registry()
  return { recorder: prometheusMetrics({ registry }), collect: () => registry.metrics() }
}

async function openTelemetry(): Promise<Backend> {
  const { openTelemetryMetrics } = await import('@tidemark/client/opentelemetry')
  const { MeterProvider, MetricReader } = await import('@opentelemetry/sdk-metrics')
  const reader = new (class extends MetricReader {
    protected async onShutdown(): Promise<void> {}
    protected async onForceFlush(): Promise<void> {}
  })()
  const recorder = openTelemetryMetrics({ meterProvider: new MeterProvider({ readers: [reader] }) })
  return {
    recorder,
    collect: async () => JSON.stringify((await reader.collect()).resourceMetrics.scopeMetrics),
  }
}
