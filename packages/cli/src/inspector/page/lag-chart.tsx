import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { digits } from '../../terminal/numbers.ts'
import type { LagPoint } from '../view.ts'
import { fraction, largest } from './bar-geometry.ts'
import { Empty, Panel } from './panel.tsx'
import { timeOfDay } from './time-text.ts'

const WIDTH = 1000
const HEIGHT = 100

export function LagChart({ history, now }: { history: LagPoint[]; now: string }): JSX.Element {
  const [pointer, setPointer] = useState<number | null>(null)
  const [first, last] = [history[0], history.at(-1)]
  if (first === undefined || last === undefined) {
    return (
      <Panel title="Lag over time">
        <Empty>Lag is known once the group has committed an offset.</Empty>
      </Panel>
    )
  }
  const peak = largest(history.map((point) => BigInt(point.lag)))
  const top = roundedUp(peak)
  const x = ({ atMs }: LagPoint): number => ((atMs - first.atMs) / (last.atMs - first.atMs || 1)) * WIDTH
  const y = (point: LagPoint): number => HEIGHT * (1 - fraction(BigInt(point.lag), 0n, top))
  const stretches = stretchesOf(history).map((points) => ({
    // A stretch of one point has no length, and its round ends draw it as a dot.
    line: `M${points.map((point) => `${x(point).toFixed(1)} ${y(point).toFixed(2)}`).join('L')}h0`,
    left: x(points[0] ?? first).toFixed(1),
  }))
  const pointed = pointer === null ? undefined : (history.find((point) => x(point) >= pointer) ?? last)
  const reading = pointed ? `${digits(pointed.lag)} at ${timeOfDay(pointed.atMs)}` : `${now} now`
  return (
    <Panel title="Lag over time" tools={<strong class="number">{reading}</strong>}>
      <div class="chart">
        <div class="scale">
          <span>{digits(top)}</span>
          <span>{digits(top / 2n)}</span>
          <span>0</span>
        </div>
        <svg
          viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
          preserveAspectRatio="none"
          role="img"
          aria-label={`Lag went from ${digits(first.lag)} to ${digits(last.lag)}, and peaked at ${digits(peak)}`}
          onPointerMove={({ clientX, currentTarget }) => {
            const { left, width } = currentTarget.getBoundingClientRect()
            setPointer(((clientX - left) / width) * WIDTH)
          }}
          onPointerLeave={() => setPointer(null)}
        >
          <path class="grid" d={[0, HEIGHT / 2, HEIGHT].map((level) => `M0 ${level}H${WIDTH}`).join('')} />
          <path class="area" d={stretches.map(({ line, left }) => `${line}V${HEIGHT}H${left}Z`).join('')} />
          <path class="line" d={stretches.map(({ line }) => line).join('')} />
          {pointed && <path class="cursor" d={`M${x(pointed)} 0V${HEIGHT}`} />}
        </svg>
        <div class="times">
          <span>{timeOfDay(first.atMs)}</span>
          <span>{timeOfDay(last.atMs)}</span>
        </div>
      </div>
    </Panel>
  )
}

/** Nothing is drawn between two stretches, since the lag there is unknown. */
function stretchesOf(history: readonly LagPoint[]): LagPoint[][] {
  const stretches: LagPoint[][] = []
  for (const point of history)
    if (point.afterGap || stretches.at(-1)?.push(point) === undefined) stretches.push([point])
  return stretches
}

/** The next round number whose half is whole. */
function roundedUp(peak: bigint): bigint {
  const unit = 10n ** BigInt(String(peak).length - 1)
  const steps = unit === 1n ? [2n, 4n, 6n, 8n] : [1n, 2n, 3n, 4n, 5n, 6n, 8n]
  return (steps.find((step) => step * unit >= peak) ?? 10n) * unit
}
