import { isTransactional } from '../scenario.ts'
import type { Evidence } from './evidence.ts'

/** The committed output of a program that copies records in transactions holds each input once. */
export function* exactlyOnce(evidence: Evidence): Iterable<string> {
  const { scenario, records, outputs } = evidence
  if (!isTransactional(scenario)) return
  for (const record of records) {
    const { id } = record
    const count = outputs.filter((output) => output === id).length
    // A batch that is sent again to a recreated topic can land where it was, and is then a new input.
    const repeated = count > 1 && count > records.filter((other) => other.id === id).length
    if (repeated || (count === 0 && evidence.needsOutput(record)))
      yield `${id} is in the output ${count} times`
  }
}
