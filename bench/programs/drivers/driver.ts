import { createRequire } from 'node:module'
import { pathToFileURL } from 'node:url'
import { signal } from '../meter.ts'
import type { Field, Workload } from '../workload.ts'

export type ClientName = 'tidemark' | 'drop-in' | 'kafkajs' | 'platformatic' | 'confluent' | 'floor'
export type Compression = 'none' | 'gzip' | 'snappy' | 'lz4' | 'zstd'

export interface Place {
  brokers: string[]
  topic: string
  /** The certificate to trust, if the broker speaks TLS. */
  ca?: string
}

export interface SinkOptions extends Place {
  compression: Compression
  /** The calls to make, in place of those that suit the client best. */
  batching?: Batching
  /** Tunes for latency, not for throughput. */
  prompt?: boolean
}

/** A producer. Each method resolves once all replicas have acknowledged its records. */
export interface Sink {
  send(key: Field, value: Field): Promise<unknown>
  /** Sends records `from` to `to` by the client's fastest way. */
  sendBatches(workload: Workload, from: number, to: number): Promise<void>
  /** Sends them by its fastest way that takes one record a call and reports delivery. */
  sendEach(workload: Workload, from: number, to: number): Promise<void>
  close(): Promise<void>
}

/**
 * - `record`, `async-record`: a handler call a record, which returns at once or is awaited.
 * - `batch`, `on-batch`: many records a call, by polling or by handler.
 * - `prompt`: tuned for latency.
 * - `keyed`: `onRecord` returns a promise, and one key's records must not overlap.
 */
export type ConsumeStyle = 'record' | 'async-record' | 'batch' | 'on-batch' | 'prompt' | 'keyed'

export type MetricsSystem = 'Prometheus' | 'OpenTelemetry'

export interface SourceOptions extends Place {
  groupId: string
  style: ConsumeStyle
  /** Only Tidemark takes it. */
  metrics?: MetricsSystem
  /** Called when the member has its partitions, before it fetches. */
  onAssigned(): void
  onRecord(key: Buffer, value: Buffer): unknown
  onError(error: unknown): void
}

/** One client library behind the calls that the jobs make. */
export interface Driver {
  sink(options: SinkOptions): Promise<Sink>
  /** Reads from the start of the topic, until the returned function is called. */
  consume(options: SourceOptions): Promise<() => Promise<void>>
}

/**
 * A peer's longest wait for records, which has no effect while they arrive. It is short where the client has to
 * close after every run, and long where the client idles while the others are timed.
 */
export function fetchWaitMs(style: ConsumeStyle): number {
  return style === 'prompt' ? 500 : 50
}

/** Imports a peer from the folder that the harness installs it in, outside the workspace. */
export function importPeer<Library>(name: string): Promise<Library> {
  const require = createRequire(`${process.env.TIDEMARK_BENCH_PEERS}/`)
  return import(pathToFileURL(require.resolve(name)).href)
}

export interface Batching {
  records: number
  /** Lowers `records` for large values. */
  maxBytes: number
  inFlight: number
}

/** The best that was found for kafkajs and @platformatic/kafka. */
export const PEER_BATCHING: Batching = { records: 600, maxBytes: 600_000, inFlight: 4 }

/** Cuts a range of records into calls of `send`, and keeps several in flight. */
export async function inBatches(
  { valueBytes }: Workload,
  [from, to]: [number, number],
  { records, maxBytes, inFlight }: Batching,
  send: (from: number, to: number) => Promise<unknown>,
): Promise<void> {
  const size = Math.min(records, Math.floor(maxBytes / valueBytes))
  let next = from
  const lane = async (): Promise<void> => {
    while (next < to) {
      const start = next
      next = Math.min(to, start + size)
      await send(start, next)
    }
  }
  await Promise.all(Array.from({ length: inFlight }, lane))
}

/** Calls `send` once a record, and again as each promise resolves. */
export function oneByOne(
  [from, to]: [number, number],
  inFlight: number,
  send: (index: number) => Promise<unknown>,
): Promise<void> {
  const done = signal()
  let next = from
  let left = to - from
  const acknowledged = (): void => {
    if (next < to) send(next++).then(acknowledged, done.reject)
    if (--left === 0) done.resolve()
  }
  while (next < Math.min(to, from + inFlight)) send(next++).then(acknowledged, done.reject)
  return done.promise
}

export function asBuffer(field: Field): Buffer {
  return typeof field === 'string' ? Buffer.from(field) : field
}
