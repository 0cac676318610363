import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import type { Action, View } from '../view.ts'
import { ActionButton, Chooser } from './panel.tsx'
import { dateAndTime } from './time-text.ts'

export type Act = (action: Action) => void

/** Eight days is past the default retention of offsets. */
const JUMPS_MS = {
  '10 seconds': 10_000,
  '1 minute': 60_000,
  '1 hour': 3_600_000,
  '1 day': 86_400_000,
  '8 days': 691_200_000,
}
type Jump = keyof typeof JUMPS_MS

export function MockControls({ mock, act }: { mock: NonNullable<View['mock']>; act: Act }): JSX.Element {
  const [jump, setJump] = useState<Jump>('1 minute')
  const [chosen, setChosen] = useState('')
  const topic = mock.compactedTopics.includes(chosen) ? chosen : (mock.compactedTopics[0] ?? '')
  return (
    <section class="controls" aria-label="Mock controls">
      <h2>Mock controls</h2>
      <div>
        <Chooser label="Topic to compact" value={topic} options={mock.compactedTopics} onChange={setChosen} />
        <ActionButton onPress={() => act({ action: 'compact', topic })}>Compact</ActionButton>
      </div>
      <div>
        <Chooser
          label="Time to jump"
          value={jump}
          options={Object.keys(JUMPS_MS) as Jump[]}
          onChange={setJump}
        />
        <ActionButton onPress={() => act({ action: 'jump-clock', durationMs: JUMPS_MS[jump] })}>
          Jump clock
        </ActionButton>
      </div>
      <p class="note">Cluster time {dateAndTime(mock.nowMs)}</p>
    </section>
  )
}
