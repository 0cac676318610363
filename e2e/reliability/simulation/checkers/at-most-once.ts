import { isAtMostOnce } from '../scenario.ts'
import { idOf } from '../world/history.ts'
import type { Evidence } from './evidence.ts'

/** At most once, no record reaches a handler twice, whatever happens. */
export function* atMostOnce({ scenario, history, records }: Evidence): Iterable<string> {
  if (!isAtMostOnce(scenario)) return
  const deliveries = new Map<string, number>()
  for (const delivery of history.deliveries) {
    const id = idOf(delivery)
    const count = (deliveries.get(`${delivery.audience} ${id}`) ?? 0) + 1
    deliveries.set(`${delivery.audience} ${id}`, count)
    // A record that a truncation took and its producer wrote again is a new one.
    if (count > 1 && count > records.filter((record) => record.id === id).length)
      yield `${delivery.process} got ${id} again`
  }
}
