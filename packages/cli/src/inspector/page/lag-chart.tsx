import type { JSX } from 'preact'
import { useState } from 'preact/hooks'
import { digits } from '../../terminal/numbers.ts'
import type { Decimal, LagPoint } from '../view.ts'
import { fraction, largest } from './bar-geometry.ts'
import { Empty, Panel } from './panel.tsx'
import { timeOfDay } from './time-text.ts'

const WIDTH = 1000
const HEIGHT = 100

export function LagChart({ history, lag }: { history: LagPoint[]; lag: Decimal | null }): JSX.Element {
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
  const line = `M${history.map((point) => `${x(point).toFixed(1)} ${y(point).toFixed(2)}`).join('L')}H${WIDTH}`
  const pointed = pointer === null ? undefined : (history.find((point) => x(point) >= pointer) ?? last)
  const reading = pointed
    ? `${digits(pointed.lag)} at ${timeOfDay(pointed.atMs)}`
    : `${digits(lag ?? '–')} now`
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
          <path class="area" d={`${line}V${HEIGHT}H0Z`} />
          <path class="line" d={line} />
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

/** The next round number whose half is whole. */
function roundedUp(peak: bigint): bigint {
  const unit = 10n ** BigInt(String(peak).length - 1)
  const steps = unit === 1n ? [2n, 4n, 6n, 8n] : [1n, 2n, 3n, 4n, 5n, 6n, 8n]
  return (steps.find((step) => step * unit >= peak) ?? 10n) * unit
}
