import type { Labels, ObservedMetric, Point } from './catalogue.ts'

interface Source<Reading> {
  readonly labels: Labels
  read(): Reading
}

/** Points by their labels. */
type Table = Map<string, Point>

/** The open consumers, or the open producers, and what the closed ones counted. */
export class Sources<Reading> {
  readonly #open = new Set<Source<Reading>>()
  /** A counter must not fall when a consumer or producer closes. */
  readonly #closed: ReadonlyMap<ObservedMetric<Reading>, Table>

  constructor(metrics: readonly ObservedMetric<Reading>[]) {
    this.#closed = new Map(metrics.map((metric) => [metric, new Map()]))
  }

  /** Returns the function to call when the source has closed. */
  add(labels: Labels, read: () => Reading): () => void {
    const source = { labels, read }
    this.#open.add(source)
    return () => {
      this.#open.delete(source)
      const reading = read()
      for (const [metric, table] of this.#closed)
        if (metric.kind === 'counter') merge(table, metric, labels, reading)
    }
  }

  collect(): [ObservedMetric, Point[]][] {
    const readings = Array.from(this.#open, ({ labels, read }) => ({ labels, reading: read() }))
    return Array.from(this.#closed, ([metric, closed]) => {
      const table = new Map(closed)
      for (const { labels, reading } of readings) merge(table, metric, labels, reading)
      return [metric, [...table.values()]]
    })
  }
}

function merge<Reading>(
  table: Table,
  metric: ObservedMetric<Reading>,
  common: Labels,
  reading: Reading,
): void {
  for (const { labels: own, value } of metric.read(reading)) {
    const labels = { ...common, ...own }
    const key = JSON.stringify(labels)
    const before = table.get(key)?.value ?? 0
    table.set(key, { labels, value: metric.kind === 'level' ? Math.max(before, value) : before + value })
  }
}
