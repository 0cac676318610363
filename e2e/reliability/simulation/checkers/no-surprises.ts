import type { Evidence } from './evidence.ts'

/** No passing fault stops a client for good, nothing throws unheard, and only an owner commits. */
export function* noSurprises({ world, history }: Evidence): Iterable<string> {
  yield* history.surprises
  for (const { kind, message } of world.cluster.findings()) {
    const explained =
      (kind === 'commit-past-log-end' && history.counts.has('fault truncation')) ||
      (kind === 'backwards-commit' && !world.scenario.clean)
    if (!explained) yield message
  }
}
