import type { JSX } from 'preact'
import type { View } from '../view.ts'
import { timeOfDay } from './time-text.ts'

interface Props {
  /** The newest view, also while an older one is held on the page. */
  latest: View | null
  /** Why the cluster or the inspector does not answer. */
  problem: string | null
  /** Why the page does not show the newest view. */
  held: string | null
}

/** Says whether what the page shows is current. Trouble counts for more than a pause. */
export function Pulse({ latest, problem, held }: Props): JSX.Element {
  if (problem !== null || latest?.subject?.problem) return <span class="pulse lost">Not updating</span>
  if (latest?.lateSinceMs)
    return <span class="pulse lost">Slow to answer: last read at {timeOfDay(latest.lateSinceMs)}</span>
  if (held !== null) return <span class="pulse held">{held}</span>
  if (!latest?.subject) return <span class="pulse held">{latest?.cluster ? 'Reading' : 'Connecting'}</span>
  return <span class="pulse live">Live</span>
}
