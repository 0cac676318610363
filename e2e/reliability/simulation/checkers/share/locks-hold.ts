import type { Evidence } from '../evidence.ts'

/** A lock is lost only by a fault, however long its handler runs. Its loss aborts the signal within one lock's time. */
export function* locksHold({ scenario, history }: Evidence): Iterable<string> {
  for (const work of history.unheardLosses)
    yield `${work} long after its lock was lost, and its signal is not aborted`
  if (!scenario.clean) return
  for (const loss of ['lock lost', 'acknowledgement failed'])
    if (history.counts.has(loss)) yield `No fault explains a ${loss}`
}
