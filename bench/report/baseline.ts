// Compares this checkout's Tidemark with the baseline's. Runs of one round are neighbours in time, so they are paired.
import type { Result } from '../harness/contest.ts'
import { quantile } from '../programs/meter.ts'
import type { Scenario } from '../scenarios/scenario.ts'
import { type Figure, HEADINGS, short, valuesOf } from './figures.ts'
import { BROKER_NAMES, table } from './tables.ts'

/** How many times better `ours` was: the median of the rounds, and their middle half. */
function gain(ours: Result, theirs: Result, figure: Figure): string {
  const before = valuesOf(theirs, figure)
  const ratios = valuesOf(ours, figure).flatMap((value, round) => {
    const other = before[round]
    if (other === undefined) return []
    return figure === 'recordsPerSecond' ? value / other : other / value
  })
  if (ratios.length === 0) return ''
  const [low, middle, high] = [0.25, 0.5, 0.75].map((share) => short(quantile(ratios, share)))
  return `${middle}× (${low} to ${high})`
}

export function baselineTable(scenarios: readonly Scenario[], results: readonly Result[]): string {
  const rows = results.flatMap((theirs) => {
    const { entrant, scenario, broker, variant } = theirs
    const figure = scenarios.find(({ id }) => id === scenario)?.columns[0]
    const ours = results.find(
      (it) =>
        it.entrant === 'tidemark' &&
        it.scenario === scenario &&
        it.broker === broker &&
        it.variant === variant,
    )
    if (entrant !== 'baseline' || figure === undefined || ours === undefined) return []
    const name = variant === undefined ? scenario : `${scenario}, ${variant}`
    const gains =
      (ours.error ?? theirs.error) === undefined
        ? [figure, 'cpuMicros' as const].map((each) => gain(ours, theirs, each))
        : ['**failed**']
    return [[name, BROKER_NAMES[broker], HEADINGS[figure], ...gains]]
  })
  return table(['Scenario', 'Broker', 'Figure', 'Times better than the baseline', 'By client CPU'], rows)
}
