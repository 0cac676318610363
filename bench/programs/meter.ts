import { readFileSync } from 'node:fs'

/** What one run measured. Each kind of job fills in its own figures. */
export interface Sample {
  ms?: number
  recordsPerSecond?: number
  /** Processor time a record, over all of the process's threads. */
  cpuMicros?: number
  brokerCpuMicros?: number
  peakRssMb?: number
  peakBufferedMb?: number
  p50Ms?: number
  p99Ms?: number
  p999Ms?: number
  longestDelayMs?: number
  importMs?: number
}

/** On Linux, `maxRSS` starts at the size of the process that forked this one. */
export function peakRssMb(): number {
  if (process.platform !== 'linux') return process.resourceUsage().maxRSS / 1024
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync('/proc/self/status', 'utf8'))?.[1]) / 1024
}

/** Measures from its creation. */
export class Meter {
  readonly #cpu = process.cpuUsage()
  readonly #startedAt = performance.now()

  read(records: number): Sample {
    const ms = performance.now() - this.#startedAt
    const { user, system } = process.cpuUsage(this.#cpu)
    return {
      ms,
      recordsPerSecond: (records / ms) * 1000,
      cpuMicros: (user + system) / records,
      peakRssMb: peakRssMb(),
    }
  }
}

/** Interpolates between the two nearest values, so that a share of 0.5 is the median. */
export function quantile(values: readonly number[], share: number): number {
  if (values.length === 0) throw new Error('There is no quantile of no values')
  const sorted = values.toSorted((a, b) => a - b)
  const place = (sorted.length - 1) * share
  const below = sorted[Math.floor(place)] as number
  return below + ((sorted[Math.ceil(place)] as number) - below) * (place % 1)
}

export interface Signal<T> {
  promise: Promise<T>
  resolve(value: T): void
  reject(error: unknown): void
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function signal<T = void>(): Signal<T> {
  const made = {} as Signal<T>
  made.promise = new Promise((resolve, reject) => Object.assign(made, { resolve, reject }))
  return made
}
