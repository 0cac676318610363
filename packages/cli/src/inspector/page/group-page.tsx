import type { JSX } from 'preact'
import { digits } from '../../terminal/numbers.ts'
import type { GroupStatus, GroupView } from '../view.ts'
import { stateClass, totalText } from './group-list.tsx'
import { LagChart } from './lag-chart.tsx'
import { Members } from './members.tsx'
import type { Act } from './mock-controls.tsx'
import { Problem } from './panel.tsx'
import { Partitions } from './partitions.tsx'
import { Records } from './records.tsx'
import { Timeline } from './timeline.tsx'
import { Totals } from './totals.tsx'

interface Props {
  group: GroupView
  isMock: boolean
  search: string
  onSearch(search: string): void
  act: Act
}

export function GroupPage({ group, isMock, search, onSearch, act }: Props): JSX.Element {
  const { groupId, status, log } = group
  const expire = (memberId: string): void => act({ action: 'expire-member', groupId, memberId })
  return (
    <>
      <header class="title">
        <h1>
          <bdi>{groupId}</bdi>
        </h1>
        {status && <Summary status={status} />}
      </header>
      <Problem text={group.problem} note={status && 'Shown as it was last read.'} />
      {status && (
        <>
          <Totals status={status} />
          <Partitions partitions={status.partitions} members={status.members} />
          <div class="pair">
            <LagChart history={group.lagHistory} now={totalText(status)} />
            <Members members={status.members} onExpire={isMock ? expire : null} />
          </div>
        </>
      )}
      <Problem text={log.problem} />
      {(log.problem === null || log.events.length > 0) && (
        <div class="pair" key={log.id}>
          <Timeline groupId={groupId} events={log.events} />
          <Records groupId={groupId} log={log} search={search} onSearch={onSearch} act={act} />
        </div>
      )}
    </>
  )
}

function Summary({ status }: { status: GroupStatus }): JSX.Element {
  const { state, protocol, assignor, coordinator } = status
  if (state === 'Dead') return <span class="tag">This group does not exist</span>
  return (
    <>
      <span class="tag">
        <span class={`dot ${stateClass(state)}`} />
        {state}
      </span>
      <span class="muted">
        {protocol} protocol
        {assignor && (
          <>
            {' '}
            · <bdi>{assignor}</bdi>
          </>
        )}{' '}
        · coordinator {digits(coordinator)}
      </span>
    </>
  )
}
