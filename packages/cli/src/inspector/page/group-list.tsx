import type { JSX } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { counted, digits } from '../../terminal/numbers.ts'
import type { GroupLag, GroupSummary } from '../view.ts'
import { ArrowList } from './arrow-list.tsx'
import { Name } from './name.tsx'
import { Chooser, contains, Search } from './panel.tsx'
import { linkTo, useSetting } from './route.ts'
import { byLag, useSteadyOrder } from './steady-order.ts'

const PAGE_ROWS = 200
const TOOLS_FROM = 8
const ORDERS = ['By lag', 'By name'] as const

interface Props {
  /** By name. */
  groups: GroupSummary[] | null
  unread: number
  current: string | null
}

export function GroupList({ groups, unread, current }: Props): JSX.Element {
  const [search, setSearch] = useState('')
  const [order, setOrder] = useSetting('groups', ORDERS, 'By lag')
  const [showsAll, setShowsAll] = useState(false)
  const list = useRef<HTMLDivElement>(null)
  const found = groups?.filter(({ groupId }) => contains(groupId, search)) ?? []
  const matching = useSteadyOrder(order === 'By lag' ? found.sort(byLag) : found, ({ groupId }) => groupId, {
    element: list.current,
    inUse: ':hover, :has(:focus-visible)',
    setting: `${order} ${unread} ${search}`,
  })
  return (
    <nav aria-label="Groups">
      <a href={linkTo(null)} aria-current={current === null ? 'page' : undefined}>
        All topics
      </a>
      <h2>
        Groups <span>Lag</span>
      </h2>
      {(search !== '' || matching.length >= TOOLS_FROM) && (
        <div class="tools">
          <Search label="Filter groups" value={search} onInput={setSearch} />
          <Chooser label="Order of groups" value={order} options={ORDERS} onChange={setOrder} />
        </div>
      )}
      <div ref={list}>
        <ArrowList class="groups">
          {matching.slice(0, showsAll ? undefined : PAGE_ROWS).map((group) => (
            <GroupLink key={group.groupId} group={group} isCurrent={group.groupId === current} />
          ))}
        </ArrowList>
      </div>
      {groups !== null && matching.length === 0 && (
        <p class="note">
          {groups.length === 0
            ? 'No groups yet. Start a consumer, and its group appears here.'
            : 'No group matches.'}
        </p>
      )}
      {unread > 0 && <p class="note">Reading the lag of {counted(unread, 'more group')}…</p>}
      {matching.length > PAGE_ROWS && (
        <p class="note">
          {digits(showsAll ? matching.length : PAGE_ROWS)} of {counted(matching.length, 'group')}{' '}
          <button type="button" onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? 'List fewer' : 'List all'}
          </button>
        </p>
      )}
    </nav>
  )
}

function GroupLink({ group, isCurrent }: { group: GroupSummary; isCurrent: boolean }): JSX.Element {
  const { groupId, state } = group
  return (
    <li>
      <a href={linkTo(groupId)} aria-current={isCurrent ? 'page' : undefined}>
        <span
          class={`dot ${stateClass(state)}`}
          role="img"
          aria-label={state ?? 'Unknown'}
          title={state ?? ''}
        />
        <Name text={groupId === '' ? '(empty id)' : groupId} />
        <span class="number muted" title={leftOut(group) ?? undefined}>
          {totalText(group)}
        </span>
      </a>
    </li>
  )
}

export function totalText({ lag, unknownPartitions }: GroupLag): string {
  return lag === null ? '–' : `${unknownPartitions > 0 ? '≥ ' : ''}${digits(lag)}`
}

export function leftOut({ unknownPartitions }: GroupLag): string | null {
  return unknownPartitions === 0
    ? null
    : `Leaves out ${counted(unknownPartitions, 'partition')} whose lag is unknown`
}

export function stateClass(state: string | null): string {
  if (state === 'Stable') return 'stable'
  return state === null || state === 'Empty' || state === 'Dead' ? 'idle' : 'moving'
}
