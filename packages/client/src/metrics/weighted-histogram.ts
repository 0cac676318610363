import { DURATION_BOUNDS, type Labels, type Metric } from './catalogue.ts'

interface Series {
  readonly labels: Labels
  /** One for each bound, and one for what is above the last. */
  readonly counts: number[]
  sum: number
}

interface Sample {
  metricName: string
  labels: Labels & { le?: number | string }
  value: number
}

/** A histogram for a prom-client registry. Unlike the library's own, it lets one observation stand for many. */
export class WeightedHistogram {
  readonly type = 'histogram'
  /** How a cluster's primary process combines its workers. */
  readonly aggregator = 'sum'
  readonly name: string
  readonly help: string
  readonly #series = new Map<string, Series>()

  constructor({ prometheus, help }: Metric) {
    this.name = prometheus
    this.help = help
  }

  observe(labels: Labels, seconds: number, weight: number): void {
    const key = JSON.stringify(labels)
    let series = this.#series.get(key)
    if (series === undefined) {
      series = { labels, counts: Array(DURATION_BOUNDS.length + 1).fill(0), sum: 0 }
      this.#series.set(key, series)
    }
    const bucket = DURATION_BOUNDS.findLastIndex((bound) => bound < seconds) + 1
    series.counts[bucket] = (series.counts[bucket] as number) + weight
    series.sum += seconds * weight
  }

  async get(): Promise<object> {
    const { name, help, type, aggregator } = this
    const values = [...this.#series.values()].flatMap(({ labels, counts, sum }): Sample[] => {
      let total = 0
      const buckets = counts.map((count, index) => {
        total += count
        const le = DURATION_BOUNDS[index] ?? '+Inf'
        return { metricName: `${name}_bucket`, labels: { ...labels, le }, value: total }
      })
      return [
        ...buckets,
        { metricName: `${name}_sum`, labels: { ...labels }, value: sum },
        { metricName: `${name}_count`, labels: { ...labels }, value: total },
      ]
    })
    return { name, help, type, aggregator, values }
  }

  reset(): void {
    this.#series.clear()
  }
}
