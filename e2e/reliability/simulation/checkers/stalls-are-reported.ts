import { partitionKey } from '@tidemark/shared'
import { EVERY_MS } from '../programs/probe.ts'
import { TIMES } from '../scenario.ts'
import type { Standstill } from '../world/history.ts'
import type { Evidence } from './evidence.ts'

/** When one cause has passed, the next is a stall only after its own time. A silent leader's is the longest. */
const BETWEEN_CAUSES_MS = TIMES.fetchWaitMs + TIMES.stallMs + EVERY_MS

/** When an owned partition has work waiting and does not advance, `health()` and the log both name it. */
export function* stallsAreReported({ history }: Evidence): Iterable<string> {
  const unnamedSinceMs = new Map<string, number>()
  for (const standstill of history.standstills) {
    const { process, key, sinceMs, atMs, health } = standstill
    if (['closing', 'closed', 'failed'].includes(health.state)) continue
    const what = `${key} stood still in ${process} from ${Math.round(sinceMs)} to ${Math.round(atMs)} ms`
    const stall = health.stalls.find((each) => partitionKey(each) === key && each.reason.includes(key))
    if (!isLogged(standstill, stall?.cause)) yield `${what}, and the log did not say so`
    const episode = `${process} ${key} ${sinceMs}`
    if (stall !== undefined && !health.healthy) unnamedSinceMs.delete(episode)
    else if (!unnamedSinceMs.has(episode)) unnamedSinceMs.set(episode, atMs)
    else if (atMs - (unnamedSinceMs.get(episode) as number) >= BETWEEN_CAUSES_MS)
      yield `${what}, and health() said "${health.reason ?? health.state}"`
  }
}

/** A stall is logged once, which may be before a seek, or before the broker had records to give. */
function isLogged({ key, sinceMs, warnings }: Standstill, cause: string | undefined): boolean {
  const last = warnings.findLast(
    ({ stalls, andOthers }) => andOthers || stalls.some((each) => partitionKey(each) === key),
  )
  if (last === undefined) return false
  const logged = last.stalls.find((each) => partitionKey(each) === key)?.cause ?? cause
  return last.atMs >= sinceMs - EVERY_MS || logged === (cause ?? 'fetch')
}
