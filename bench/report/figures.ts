import type { Entrant, Series } from '../harness/contest.ts'
import { quantile, type Sample } from '../programs/meter.ts'

export type Figure = keyof Sample

export const HEADINGS: Record<Figure, string> = {
  ms: 'ms',
  recordsPerSecond: 'records/s',
  cpuMicros: 'client CPU µs',
  brokerCpuMicros: 'broker CPU µs',
  peakRssMb: 'peak RSS MiB',
  peakBufferedMb: 'peak buffered MiB',
  p50Ms: 'p50 ms',
  p99Ms: 'p99 ms',
  p999Ms: 'p99.9 ms',
  longestDelayMs: 'longest wait ms',
  importMs: 'import ms',
}

export const NAMES: Record<Entrant, string> = {
  tidemark: 'Tidemark',
  baseline: 'baseline',
  'drop-in': 'drop-in',
  'franz-go': 'franz-go',
  kafkajs: 'kafkajs',
  platformatic: 'Platformatic',
  confluent: 'Confluent',
  floor: 'floor',
  java: 'Java',
}

export function labelOf({ entrant, variant }: Series): string {
  return variant === undefined ? NAMES[entrant] : `${NAMES[entrant]}, ${variant}`
}

export function valuesOf(series: Series | undefined, figure: Figure): number[] {
  return series?.samples.flatMap((sample) => sample[figure] ?? []) ?? []
}

export function median(series: Series | undefined, figure: Figure): number | null {
  const values = valuesOf(series, figure)
  return values.length === 0 ? null : quantile(values, 0.5)
}

export function highest(series: Series | undefined, figure: Figure): number | null {
  const values = valuesOf(series, figure)
  return values.length === 0 ? null : Math.max(...values)
}

/** Half of the range, as a share of the median. A single run has none. */
export function spread(series: Series, figure: Figure): number | null {
  const values = valuesOf(series, figure)
  return values.length < 2 ? null : (Math.max(...values) - Math.min(...values)) / 2 / quantile(values, 0.5)
}

/** Three significant digits. */
export function short(value: number): string {
  const rounded = Number(value.toPrecision(3))
  if (rounded >= 1e6) return `${(rounded / 1e6).toPrecision(3)}M`
  if (rounded >= 1e4) return `${(rounded / 1e3).toPrecision(3)}k`
  return rounded >= 100 ? rounded.toLocaleString('en-US') : rounded.toFixed(rounded >= 10 ? 1 : 2)
}
