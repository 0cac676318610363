import type { JSX } from 'preact'
import { counted } from '../../terminal/numbers.ts'
import type { GroupStatus } from '../view.ts'
import { leftOut, totalText } from './group-list.tsx'
import { duration } from './time-text.ts'

/** The group's figures in one row. A sum that leaves out partitions is marked as a lower bound. */
export function Totals({ status }: { status: GroupStatus }): JSX.Element | null {
  const { work, unknownPartitions, partitions } = status
  if (work === undefined || partitions.length === 0) return null
  const { left, ageMs, untimedPartitions, retries, deadLetters } = work
  const blocked = partitions.filter(({ blockedBy }) => blockedBy !== null).length
  const figures = {
    Lag: totalText(status),
    'Work left': totalText({ lag: left, unknownPartitions }),
    'Oldest record':
      ageMs === null || (ageMs === 0 && untimedPartitions > 0)
        ? '–'
        : `${unknownPartitions + untimedPartitions > 0 ? '≥ ' : ''}${duration(ageMs)}`,
    Blocked: counted(blocked, 'partition'),
    'Waiting retries': totalText({ lag: retries, unknownPartitions: 0 }),
    'Dead letters': totalText({ lag: deadLetters, unknownPartitions: 0 }),
  }
  const note = leftOut(status)
  return (
    <section class="totals" aria-label="Totals">
      <dl>
        {Object.entries(figures).map(([name, figure]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{figure}</dd>
          </div>
        ))}
      </dl>
      {note && <p class="note">{note}.</p>}
    </section>
  )
}
