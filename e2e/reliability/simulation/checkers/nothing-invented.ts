import { idOf } from '../world/history.ts'
import type { Evidence } from './evidence.ts'

/** Whatever is delivered was in the log at that offset, and not in a transaction that failed to commit. */
export function* nothingInvented({ records, history }: Evidence): Iterable<string> {
  const ids = new Set(records.map(({ id }) => id))
  for (const delivery of history.deliveries)
    if (!ids.has(idOf(delivery))) yield `${delivery.process} got ${idOf(delivery)}, which was never readable`
}
