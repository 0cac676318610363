import { isTransactional } from '../scenario.ts'
import type { Evidence } from './evidence.ts'

/** No passing fault stops a client for good, nothing throws unheard, and only an owner commits. */
export function* noSurprises({ world, scenario, history }: Evidence): Iterable<string> {
  yield* history.surprises
  // Version 1 commits by name, so a transaction can put an offset into a recreated topic before it finds out and aborts.
  const byName =
    isTransactional(scenario) &&
    scenario.transactionVersion === 1 &&
    history.counts.has('fault topic deletion')
  for (const { kind, message } of world.cluster.findings()) {
    const explained =
      byName ||
      (kind === 'commit-past-log-end' && history.counts.has('fault truncation')) ||
      (kind === 'backwards-commit' && !scenario.clean)
    if (!explained) yield message
  }
}
