import { SHARE_RETRIES_MS } from '../../scenario.ts'
import type { Evidence } from '../evidence.ts'

/** The program gets no delivery beyond its retries, so the broker's last ones are left for the dead letter. */
export function* attemptsAreBounded({ history }: Evidence): Iterable<string> {
  for (const { id, process, attempt } of history.attempts)
    if (attempt < 1 || attempt > SHARE_RETRIES_MS.length + 1)
      yield `${process} was given ${id} as attempt ${attempt}`
}
