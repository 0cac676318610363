import { startMockCluster } from '@tidemark/mock-broker'
import type { IdleSettings } from './idle-process.ts'
import { launch } from './launch.ts'

const DURATION_MS = 60_000
const MAX_CPU_PERCENT = 1
/** The least time between two requests of each kind, by the default settings. Any other kind is a problem. */
const INTERVALS_MS: Record<string, number> = {
  Fetch: 500,
  Heartbeat: 3000,
  ConsumerGroupHeartbeat: 3000,
  Metadata: 30_000,
}

async function measure(protocol: IdleSettings['protocol']): Promise<string[]> {
  await using cluster = await startMockCluster({
    topics: { idle: 50 },
    config: { 'group.consumer.heartbeat.interval.ms': 5000 },
  })
  const settings: IdleSettings = { brokers: cluster.brokers, protocol, durationMs: DURATION_MS }
  const program = launch('idle-process', settings, DURATION_MS + 60_000)
  await program.next()
  const fromMs = cluster.now()
  const { cpuMs } = await program.next<{ cpuMs: number }>()
  const closingMs = performance.now()
  const { status, stderr } = await program.ended
  const exitMs = Math.round(performance.now() - closingMs)

  const requests: Record<string, number> = {}
  for (const { api, timestampMs } of cluster.requests()) {
    if (timestampMs > fromMs && timestampMs < fromMs + DURATION_MS - 1000)
      requests[api] = (requests[api] ?? 0) + 1
  }
  const cpuPercent = Number(((100 * cpuMs) / DURATION_MS).toFixed(2))
  console.log(JSON.stringify({ protocol, cpuMs, cpuPercent, requests, exitMs }))
  const problems = Object.entries(requests)
    .filter(([api, count]) => !(count <= 1 + DURATION_MS / (INTERVALS_MS[api] ?? Number.NaN)))
    .map(([api, count]) => `An idle consumer sent ${count} ${api} requests`)
  if (cpuPercent > MAX_CPU_PERCENT) problems.push(`An idle consumer used ${cpuPercent}% of a core`)
  if (status !== 0) problems.push(`The process did not exit by itself after close(): ${status}\n${stderr}`)
  return problems
}

/** Returns the problems found. */
export async function idle(): Promise<string[]> {
  return (await Promise.all([measure('classic'), measure('consumer')])).flat()
}
