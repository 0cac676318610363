import type { JSX } from 'preact'
import { useEffect, useState } from 'preact/hooks'
import { digits } from '../../terminal/numbers.ts'
import type { TimelineEvent } from '../view.ts'
import { ArrowList } from './arrow-list.tsx'
import { Chooser, Empty, Panel, Scroller } from './panel.tsx'
import { useSetting } from './route.ts'
import { fetchParts, reasonOf } from './server.ts'
import { moment } from './time-text.ts'

type Kind = TimelineEvent['kind']

const NAMES: Record<Kind, string> = {
  rebalance: 'Rebalance',
  commit: 'Commit',
  backwards: 'Backwards',
  removal: 'Deleted',
}
const FILTERS = {
  'All events': ['rebalance', 'commit', 'backwards', 'removal'],
  'No routine commits': ['rebalance', 'backwards', 'removal'],
  Rebalances: ['rebalance'],
  'Backwards commits': ['backwards'],
} satisfies Record<string, Kind[]>
const FILTER_NAMES = Object.keys(FILTERS) as (keyof typeof FILTERS)[]

/** A longer quiet time, or a jump of the clock, is drawn this long, so that it does not squash the rest. */
const MAX_GAP_MS = 10_000

export function Timeline({ groupId, events }: { groupId: string; events: TimelineEvent[] }): JSX.Element {
  const [filter, setFilter] = useSetting('events', FILTER_NAMES, 'All events')
  const kinds: Kind[] = FILTERS[filter]
  const listed = events.filter(({ kind }) => kinds.includes(kind))
  const tools = <Chooser label="Events to list" value={filter} options={FILTER_NAMES} onChange={setFilter} />
  return (
    <Panel title="Timeline" tools={tools}>
      {events.length > 0 && <Strip events={events.toReversed()} />}
      {listed.length === 0 ? (
        <Empty>
          {events.length === 0 ? 'No rebalances or commits have been seen.' : 'None has been seen.'}
        </Empty>
      ) : (
        <Scroller label="Event list">
          <ArrowList class="events">
            {listed.map((event) => (
              <EventRow key={event.offset} groupId={groupId} event={event} />
            ))}
          </ArrowList>
        </Scroller>
      )}
    </Panel>
  )
}

function EventRow({ groupId, event }: { groupId: string; event: TimelineEvent }): JSX.Element {
  const { offset, atMs, kind, text, more } = event
  const [open, setOpen] = useState(false)
  const [parts, setParts] = useState<string[]>([])
  useEffect(() => {
    if (open) void fetchParts(groupId, offset).then(setParts, (error) => setParts([reasonOf(error)]))
  }, [open, more])
  return (
    <li class={kind}>
      <time>{moment(atMs)}</time>
      <span class="kind">{NAMES[kind]}</span>
      <div>
        {text}
        {more > 0 && (
          <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
            <summary>and {digits(more)} more</summary>
            <p>{parts.join('\n')}</p>
          </details>
        )}
      </div>
    </li>
  )
}

/** A lane for each kind of event, oldest at the left. */
function Strip({ events }: { events: TimelineEvent[] }): JSX.Element {
  let length = 0
  const placed = events.map((event, index) => {
    length += Math.min(Math.max(event.atMs - (events[index - 1] ?? event).atMs, 0), MAX_GAP_MS)
    return { ...event, at: length }
  })
  const lanes = FILTERS['All events'].filter(
    (lane) => lane !== 'removal' || events.some(({ kind }) => kind === lane),
  )
  return (
    <div class="strip" aria-hidden="true">
      {lanes.map((lane) => (
        <div key={lane} class={`lane ${lane}`}>
          <span>{NAMES[lane]}</span>
          <div>
            {placed
              .filter(({ kind }) => kind === lane)
              .map(({ offset, at, atMs, text }) => (
                <i
                  key={offset}
                  style={{ left: `${length === 0 ? 100 : (at / length) * 100}%` }}
                  title={`${moment(atMs)} ${text}`}
                />
              ))}
          </div>
        </div>
      ))}
    </div>
  )
}
