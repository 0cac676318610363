import { isAtMostOnce } from '../scenario.ts'
import type { Evidence } from './evidence.ts'

/** Every record in the log is handled, skipped by the policy or dead-lettered. At most once, only if all went cleanly. */
export function* nothingLost(evidence: Evidence): Iterable<string> {
  const { scenario, audiences, records, history } = evidence
  // A revocation drops the committed records of a paused partition.
  if (isAtMostOnce(scenario) && (!scenario.clean || history.counts.has('fault pause'))) return
  for (const audience of audiences) {
    for (const record of records) {
      const settledAtMs = Math.min(
        evidence.finishedAtMs(audience, record.id),
        evidence.waivedAtMs(audience, record),
        evidence.copiedAtMs(record.id, ({ deadLetter }) => deadLetter),
      )
      if (settledAtMs === Infinity) yield `${audience} neither handled nor dead-lettered ${record.id}`
    }
  }
}
