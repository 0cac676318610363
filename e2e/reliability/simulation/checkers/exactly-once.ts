import type { Evidence } from './evidence.ts'

/** A transactional pipeline's committed output holds each input once. */
export function* exactlyOnce({ scenario, records, outputs }: Evidence): Iterable<string> {
  if (scenario.program.kind !== 'transactional') return
  for (const { id, removed } of records) {
    const count = outputs.filter((output) => output === id).length
    if (count > 1 || (count === 0 && removed === null)) yield `${id} is in the output ${count} times`
  }
}
