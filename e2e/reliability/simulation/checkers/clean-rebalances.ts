import { idOf } from '../world/history.ts'
import type { Evidence } from './evidence.ts'

/** While members only join, leave and pause, a record that succeeded is never delivered again. */
export function* cleanRebalances({ scenario, history }: Evidence): Iterable<string> {
  if (!scenario.clean) return
  const succeeded = new Set<string>()
  for (const delivery of history.deliveries) {
    const key = `${delivery.audience} ${idOf(delivery)}`
    if (succeeded.has(key)) yield `${delivery.process} got ${idOf(delivery)} again`
    if (delivery.succeeded) succeeded.add(key)
  }
}
