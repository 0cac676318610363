import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { digits } from '../../terminal/numbers.ts'
import type { GroupSummary } from '../view.ts'
import { contains, Search } from './panel.tsx'
import { linkTo } from './route.ts'

const MAX_LISTED = 200
const SEARCH_FROM = 8

export function GroupList({
  groups,
  current,
}: {
  groups: GroupSummary[] | null
  current: string | null
}): JSX.Element {
  const [search, setSearch] = useState('')
  const matching = groups?.filter(({ groupId }) => contains(groupId, search)) ?? []
  return (
    <nav aria-label="Groups">
      <a href={linkTo(null)} aria-current={current === null ? 'page' : undefined}>
        All topics
      </a>
      <h2>
        Groups <span>Lag</span>
      </h2>
      {(search !== '' || matching.length >= SEARCH_FROM) && (
        <Search label="Filter groups" value={search} onInput={setSearch} />
      )}
      <ul>
        {matching.slice(0, MAX_LISTED).map(({ groupId, state, lag }) => (
          <li key={groupId}>
            <a href={linkTo(groupId)} aria-current={groupId === current ? 'page' : undefined} title={groupId}>
              <span
                class={`dot ${stateClass(state)}`}
                role="img"
                aria-label={state ?? 'Unknown'}
                title={state ?? ''}
              />
              <bdi>{groupId === '' ? '(empty id)' : groupId}</bdi>
              <span class="number muted">{lag === null ? '–' : digits(lag)}</span>
            </a>
          </li>
        ))}
      </ul>
      {groups !== null && matching.length === 0 && (
        <p class="note">
          {groups.length === 0
            ? 'No groups yet. Start a consumer, and its group appears here.'
            : 'No group matches.'}
        </p>
      )}
      {matching.length > MAX_LISTED && (
        <p class="note">Filter to find the other {digits(matching.length - MAX_LISTED)}.</p>
      )}
    </nav>
  )
}

export function stateClass(state: string | null): string {
  if (state === 'Stable') return 'stable'
  return state === null || state === 'Empty' || state === 'Dead' ? 'idle' : 'moving'
}
