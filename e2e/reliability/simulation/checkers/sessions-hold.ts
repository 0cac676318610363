import { TIMES } from '../scenario.ts'
import { idOf } from '../world/history.ts'
import type { Evidence } from './evidence.ts'

/** The consumer looks at its session once in each slice of this length. */
const SLICE_MS = 8

/** No record starts once the session may have run out, since another member may own its partition by then. */
export function* sessionsHold({ history }: Evidence): Iterable<string> {
  for (const delivery of history.deliveries) {
    const { sessionAgeMs, process } = delivery
    if (sessionAgeMs !== null && sessionAgeMs > TIMES.sessionMs + SLICE_MS)
      yield `${process} started ${idOf(delivery)} ${Math.round(sessionAgeMs)} ms after it last renewed its session`
  }
}
