import { isFilteredOut } from '../contents.ts'
import { idOf } from '../world/history.ts'
import type { Evidence } from './evidence.ts'

/** Whatever is delivered or copied was in the log at that offset, and not in a transaction that failed to commit. */
export function* nothingInvented({ scenario, records, copies, history }: Evidence): Iterable<string> {
  const keys = new Map(records.map(({ id, key }) => [id, key]))
  for (const delivery of history.deliveries) {
    const got = `${delivery.process} got ${idOf(delivery)}`
    if (!keys.has(idOf(delivery))) yield `${got}, which was never readable`
    else if (keys.get(idOf(delivery)) !== delivery.key) yield `${got} with the key ${delivery.key}`
    if (isFilteredOut(scenario, delivery.value)) yield `${got}, which its filter leaves out`
  }
  for (const { topic, of } of copies)
    if (!keys.has(of)) yield `${topic} has a copy of ${of}, which was never readable`
}
