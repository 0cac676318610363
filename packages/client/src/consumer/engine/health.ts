import type { KafkaError } from '@tidemark/shared'
import type { ConsumerHealth, Stall } from '../api/consumer.ts'
import { summary } from './stall-watch.ts'

interface Signs {
  /** Why the member is out of its group, or null. */
  readonly lost: string | null
  readonly isStable: boolean
  readonly sinceHeartbeatMs: number | null
  readonly stalls: Stall[]
}

/** The gravest sign decides the state. */
export function healthOf(
  { state, failure }: { readonly state: string; readonly failure: KafkaError | null },
  { lost, isStable, sinceHeartbeatMs, stalls }: Signs,
): ConsumerHealth {
  const report = (state: ConsumerHealth['state'], reason: string | null): ConsumerHealth => ({
    healthy: reason === null,
    state,
    reason,
    sinceHeartbeatMs,
    stalls,
  })
  if (failure !== null) return report('failed', failure.message)
  if (state === 'closing' || state === 'closed') return report(state, `The consumer is ${state}`)
  if (lost !== null) return report('lost', lost)
  if (stalls.length > 0) return report('stalled', summary(stalls))
  return report(isStable ? 'consuming' : 'rebalancing', null)
}
