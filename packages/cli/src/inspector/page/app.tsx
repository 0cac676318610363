import type { JSX } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { counted, digits } from '../../terminal/numbers.ts'
import type { Action, View } from '../view.ts'
import { GroupList } from './group-list.tsx'
import { GroupPage } from './group-page.tsx'
import { useLiveView } from './live-view.ts'
import { type Act, MockControls } from './mock-controls.tsx'
import { Empty, Problem } from './panel.tsx'
import { Partitions } from './partitions.tsx'
import { Pulse } from './pulse.tsx'
import { linkTo, useChoice } from './route.ts'
import { reasonOf, sendAction } from './server.ts'
import { byLag } from './steady-order.ts'
import { timeOfDay } from './time-text.ts'

export function App(): JSX.Element {
  const choice = useChoice()
  const groupId = choice ?? null
  const [search, setSearch] = useState('')
  const [paused, setPaused] = useState(false)
  const [outcome, setOutcome] = useState({ text: '', failed: false, busy: false })
  const underWay = useRef(new Set<string>()).current
  const { view, latest, failure, selecting, refresh } = useLiveView(groupId, search, paused)

  // With nothing chosen, the page opens the group that is furthest behind, as soon as that is known.
  const worst =
    choice === undefined && view?.unreadGroups === 0 ? view.groups.toSorted(byLag)[0]?.groupId : undefined
  useEffect(() => {
    if (worst !== undefined) location.replace(linkTo(worst))
  }, [worst])
  useEffect(() => setSearch(''), [groupId])

  async function act(action: Action): Promise<void> {
    // An action is not sent again while it is under way. Disabling the button would take the focus from it.
    const key = JSON.stringify(action)
    if (underWay.has(key)) return
    underWay.add(key)
    setOutcome({ text: 'Working…', failed: false, busy: true })
    try {
      setOutcome({ text: await sendAction(action), failed: false, busy: false })
    } catch (error) {
      setOutcome({ text: reasonOf(error), failed: true, busy: false })
    }
    underWay.delete(key)
    refresh()
  }

  const problem = failure ?? latest?.problem ?? null
  const cluster = view?.cluster
  const subject = view?.subject ?? null
  const isCurrent = (subject?.kind === 'group' ? subject.groupId : null) === groupId
  const held = paused ? 'Paused' : selecting ? 'Held while text is selected' : null
  return (
    <>
      <header class="top">
        <img src="icon.svg" alt="" width="24" height="24" />
        <strong>Tidemark inspector</strong>
        {view && <span class="tag">{view.mock ? 'mock cluster' : 'read-only'}</span>}
        {cluster && (
          <span
            class="muted"
            title={`${cluster.brokers.join(', ')} (cluster ${cluster.clusterId ?? 'without an id'})`}
          >
            {cluster.brokers.length === 1 ? cluster.brokers[0] : counted(cluster.brokers.length, 'broker')}
          </span>
        )}
        <Pulse latest={latest} problem={problem} held={held} />
        <button type="button" onClick={() => setPaused(!paused)}>
          {paused ? 'Resume' : 'Pause'}
        </button>
      </header>
      <div class="columns">
        <aside>
          <GroupList groups={view?.groups ?? null} unread={view?.unreadGroups ?? 0} current={groupId} />
          {view?.mock && <MockControls mock={view.mock} act={act} />}
        </aside>
        <main>
          <Problem
            text={problem}
            note={cluster && `Shown as it was at ${timeOfDay(cluster.readAtMs)}. Trying again.`}
          />
          {problem === null && latest?.subject?.problem !== subject?.problem && (
            <Problem text={latest?.subject?.problem ?? null} />
          )}
          {view && subject && isCurrent ? (
            <Subject subject={subject} view={view} search={search} onSearch={setSearch} act={act} />
          ) : (
            problem === null && <Empty>Reading the cluster…</Empty>
          )}
        </main>
      </div>
      <div class={`outcome ${outcome.failed ? 'failed' : ''} ${outcome.text ? '' : 'none'}`}>
        <output>{outcome.text}</output>
        {outcome.text && !outcome.busy && (
          <button type="button" onClick={() => setOutcome({ ...outcome, text: '' })}>
            Dismiss
          </button>
        )}
      </div>
    </>
  )
}

interface SubjectProps {
  subject: NonNullable<View['subject']>
  view: View
  search: string
  onSearch(search: string): void
  act: Act
}

function Subject({ subject, view, ...rest }: SubjectProps): JSX.Element {
  if (subject.kind === 'group') {
    return <GroupPage key={subject.groupId} group={subject} isMock={view.mock !== null} {...rest} />
  }
  return (
    <>
      <h1>All topics</h1>
      <Problem text={subject.problem} />
      <Partitions partitions={subject.partitions} members={null} />
      {subject.omitted > 0 && <p class="note">The cluster has {digits(subject.omitted)} more partitions.</p>}
    </>
  )
}
