import { setTimeout as sleep } from 'node:timers/promises'
import type { PartitionLag } from '@tidemark/client'
import { HttpError, KafkaError, mapBounded, serveHttp, stderrLogger } from '@tidemark/shared'
import { lagMetrics } from './lag-metrics.ts'

/** A reading that takes longer than this, or than the interval, is given up, so that old figures are not served. */
const LEAST_PATIENCE_MS = 60_000

export interface ExporterOptions {
  /** Reads one group, or all of them. */
  read(groupId: string | undefined, signal: AbortSignal): Promise<PartitionLag[]>
  /** Each is read apart, so that one which is missing or forbidden does not hide the others. */
  groupIds: readonly string[] | undefined
  intervalMs: number
  port: number
  host: string | undefined
  allowedHosts: readonly string[] | undefined
  token: string | undefined
  signal: AbortSignal
  listening(url: string): void
  /** Hears of a failure once, and not again while it lasts. */
  warn(message: string): void
}

/** Serves the latest reading at /metrics until `signal` aborts. A scrape sends the cluster no request. */
export async function serveLag(options: ExporterOptions): Promise<void> {
  const { host, port, allowedHosts, token, intervalMs, signal } = options
  let body: Buffer | null = null
  const site = { name: 'the exporter', host, port, allowedHosts, token, logger: stderrLogger('tidemark') }
  const server = await serveHttp(site, async ({ method, path }) => {
    if (method !== 'GET' || path !== '/metrics')
      throw new HttpError(404, 'INVALID_ARGUMENT', 'The exporter serves only GET /metrics')
    if (body === null) throw new HttpError(503, 'TIMED_OUT', 'The first reading of the cluster is under way')
    return { type: 'text/plain; version=0.0.4; charset=utf-8', body }
  })
  try {
    options.listening(`${server.url}/metrics`)
    let completeAtMs: number | null = null
    let known = new Set<string>()
    for (;;) {
      const startedAtMs = Date.now()
      const { rows, problems } = await readAll(options)
      for (const problem of problems) if (!known.has(problem)) options.warn(`${problem}. Trying again`)
      known = problems
      if (problems.size === 0) completeAtMs = startedAtMs
      body = Buffer.from(lagMetrics({ rows, completeAtMs, failed: problems.size > 0 }))
      await sleep(intervalMs, undefined, { signal })
    }
  } finally {
    await server.close()
  }
}

async function readAll(options: ExporterOptions): Promise<{ rows: PartitionLag[]; problems: Set<string> }> {
  const { groupIds = [undefined], signal } = options
  const patienceMs = Math.max(LEAST_PATIENCE_MS, options.intervalMs)
  const limit = new AbortController()
  const giveUp = (): void => limit.abort()
  const timer = setTimeout(giveUp, patienceMs)
  signal.addEventListener('abort', giveUp)
  const problems = new Set<string>()
  try {
    signal.throwIfAborted()
    const readings = await mapBounded([...new Set(groupIds)], limit, (groupId, either) =>
      options.read(groupId, either).catch((error: unknown) => {
        if (signal.aborted || !(error instanceof KafkaError)) throw error
        problems.add(either.aborted ? `A reading took more than ${patienceMs / 1000} s` : error.message)
        return []
      }),
    )
    return { rows: readings.flat(), problems }
  } finally {
    clearTimeout(timer)
    signal.removeEventListener('abort', giveUp)
  }
}
