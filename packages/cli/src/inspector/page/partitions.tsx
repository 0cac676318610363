import type { JSX } from 'preact'
import { useRef, useState } from 'preact/hooks'
import { counted, digits } from '../../terminal/numbers.ts'
import type { Decimal, MemberView, PartitionView } from '../view.ts'
import { BAR_UNITS, type BarGeometry, barGeometry, fraction, largest, type Span } from './bar-geometry.ts'
import { memberLabels } from './members.tsx'
import { Name } from './name.tsx'
import { Chooser, contains, Empty, Legend, Panel, Scroller, Search } from './panel.tsx'
import { useSetting } from './route.ts'
import { byLag, useSteadyOrder } from './steady-order.ts'
import { duration } from './time-text.ts'

const PAGE_ROWS = 200
/** So many rows fit without scrolling. A longer table starts with the highest lag. */
const ROWS_IN_SIGHT = 12
const ORDERS = ['By name', 'By lag', 'By age'] as const
const SCALES = ['Whole log', 'From the commit'] as const
const LEGEND = {
  committed: 'Below the commit',
  mark: 'Commit',
  finished: 'Finished above it',
  waiting: 'Not finished',
}

/** Without `members`, the bars show logs alone. */
export function Partitions(props: {
  partitions: PartitionView[]
  members: MemberView[] | null
}): JSX.Element {
  const { partitions, members } = props
  const [search, setSearch] = useState('')
  const [order, setOrder] = useSetting(
    'order',
    ORDERS,
    partitions.length > ROWS_IN_SIGHT ? 'By lag' : 'By name',
  )
  const [scale, setScale] = useSetting('scale', SCALES, 'Whole log')
  const body = useRef<HTMLTableSectionElement>(null)
  const [limit, setLimit] = useState(PAGE_ROWS)
  const owners = members && memberLabels(members)
  const ownerOf = ({ owner, sharedBy }: PartitionView): string =>
    sharedBy ? `shared by ${sharedBy}` : (owners?.get(owner ?? '') ?? '')
  const found = partitions.filter((each) => contains(`${nameOf(each)} ${ownerOf(each)}`, search))
  if (order === 'By lag') found.sort(byLag)
  if (order === 'By age') found.sort((a, b) => (b.ageMs ?? -1) - (a.ageMs ?? -1))
  found.sort((a, b) => Number(a.isCopy) - Number(b.isCopy))
  const matching = useSteadyOrder(found, nameOf, {
    element: body.current,
    inUse: ':hover',
    setting: `${order} ${search}`,
  })
  const longest = members ? 0n : largest(partitions.map(sizeOf)) || 1n
  const tools = partitions.length > 0 && (
    <>
      {members && <Legend entries={LEGEND} />}
      <Search label="Filter partitions" value={search} onInput={setSearch} />
      {members && <Chooser label="Order" value={order} options={ORDERS} onChange={setOrder} />}
      {members && <Chooser label="Scale" value={scale} options={SCALES} onChange={setScale} />}
    </>
  )
  if (matching.length === 0) {
    const none = members ? 'This group has no commits and no assigned partitions.' : 'No topics yet.'
    return (
      <Panel title="Partitions" tools={tools}>
        <Empty>{partitions.length === 0 ? none : 'No partition matches.'}</Empty>
      </Panel>
    )
  }
  return (
    <Panel title="Partitions" tools={tools}>
      <Scroller label="Partition table">
        <table class={`partitions ${members ? '' : 'logs'}`}>
          <thead>
            <tr>
              <th>Partition</th>
              <th class="number">Log start</th>
              <th class="bar">{members ? 'Progress' : 'Length, against the longest log'}</th>
              <th class="number">Log end</th>
              {members &&
                ['Committed', 'Lag', 'Left', 'Age', 'Blocked by'].map((name) => (
                  <th key={name} class="number">
                    {name}
                  </th>
                ))}
              {members && <th>Owner</th>}
            </tr>
          </thead>
          <tbody ref={body}>
            {matching.slice(0, limit).map((each) =>
              members ? (
                <GroupRow
                  key={nameOf(each)}
                  partition={each}
                  owner={ownerOf(each)}
                  zoom={scale !== 'Whole log'}
                />
              ) : (
                <tr key={nameOf(each)}>
                  <LogCells partition={each} bar={logBar(each, longest)} />
                </tr>
              ),
            )}
          </tbody>
        </table>
      </Scroller>
      {matching.length > PAGE_ROWS && (
        <p class="note">
          {digits(Math.min(limit, matching.length))} of {counted(matching.length, 'partition')}{' '}
          <button
            type="button"
            onClick={() => setLimit(limit === PAGE_ROWS ? Number.POSITIVE_INFINITY : PAGE_ROWS)}
          >
            {limit === PAGE_ROWS ? 'Show all' : 'Show fewer'}
          </button>
        </p>
      )}
    </Panel>
  )
}

function GroupRow({
  partition,
  owner,
  zoom,
}: {
  partition: PartitionView
  owner: string
  zoom: boolean
}): JSX.Element {
  const { committed, lag, left, ageMs, blockedBy, metadata } = partition
  const bar = barGeometry(partition, zoom)
  return (
    <tr>
      <LogCells partition={partition} bar={bar} />
      <td class="number" data-label="Committed" title={metadata && `Metadata: ${metadata}`}>
        {shown(committed)}
        {bar.outside && (
          <small class="alarm">{bar.outside === 'below' ? 'before the start' : 'past the end'}</small>
        )}
      </td>
      <NumberCell label="Lag" value={lag} />
      <NumberCell label="Left" value={left} />
      <td class="number" data-label="Age">
        {ageMs === null || left === '0' ? '–' : duration(ageMs)}
      </td>
      <td class={`number ${blockedBy === null ? '' : 'blocked'}`} data-label="Blocked by">
        {shown(blockedBy)}
      </td>
      <td class="owner" data-label="Owner" title={partition.owner ?? ''}>
        <Name text={owner || '–'} />
      </td>
    </tr>
  )
}

function LogCells({ partition, bar }: { partition: PartitionView; bar: BarGeometry }): JSX.Element {
  const path = (spans: (Span | null)[]): string =>
    spans.map((span) => (span === null ? '' : `M${span[0]} 2H${span[1]}V16H${span[0]}Z`)).join('')
  return (
    <>
      <th scope="row" aria-label={nameOf(partition)}>
        <Name text={nameOf(partition)} />
      </th>
      <NumberCell label="Log start" value={partition.logStart} />
      <td class="bar">
        {partition.logEnd === null ? (
          <small class="alarm">no leader, deleted, or not yours to see</small>
        ) : (
          <svg viewBox={`0 0 ${BAR_UNITS} 18`} preserveAspectRatio="none" aria-hidden="true">
            <path class="track" d={path([[0, BAR_UNITS]])} />
            <path class="committed" d={path([bar.committed])} />
            <path class="waiting" d={path([bar.waiting])} />
            <path class="finished" d={path(bar.finished)} />
            {bar.mark !== null && (
              <path class={`mark ${bar.outside ? 'outside' : ''}`} d={`M${bar.mark} -1V19`} />
            )}
          </svg>
        )}
      </td>
      <NumberCell label="Log end" value={partition.logEnd} />
    </>
  )
}

function NumberCell({ label, value }: { label: string; value: Decimal | null }): JSX.Element {
  return (
    <td class="number" data-label={label}>
      {shown(value)}
    </td>
  )
}

function logBar(partition: PartitionView, longest: bigint): BarGeometry {
  const length = fraction(sizeOf(partition), 0n, longest) * BAR_UNITS
  return { committed: [0, length], waiting: null, finished: [], mark: null, outside: null }
}

function sizeOf({ logStart, logEnd }: PartitionView): bigint {
  return BigInt(logEnd ?? 0) - BigInt(logStart ?? 0)
}

function shown(value: Decimal | null): string {
  return value === null ? '–' : digits(value)
}

function nameOf({ topic, partition }: PartitionView): string {
  return `${topic}-${partition}`
}
