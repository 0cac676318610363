// The table of docs/performance.md. Every ratio is between medians of one run, and one that misses its target is bold.
import type { BrokerName } from '../harness/broker.ts'
import { type Entrant, PEERS, type Result } from '../harness/contest.ts'
import { type ServiceScenario, serviceScenarios } from '../scenarios/services.ts'
import { type Figure, median, NAMES, short } from './figures.ts'
import { BROKER_NAMES, table } from './tables.ts'

const LEAST_DROP_IN_LEAD = 1.5
const MOST_MEMORY_SHARE = 0.6
const HEADING = [
  'Work',
  'Target',
  'records/s',
  '÷ franz-go',
  '÷ best Node peer',
  'Drop-in ÷ kafkajs',
  'Peak RSS ÷ kafkajs',
]

function cell(
  above: number | null,
  below: number | null,
  holds: (ratio: number) => boolean,
  note = '',
): string {
  if (above === null || below === null) return ''
  const text = `${short(above / below)}${note}`
  return holds(above / below) ? text : `**${text}**`
}

function row({ title, goal }: ServiceScenario, results: readonly Result[]): string[] {
  if (results.some(({ error }) => error !== undefined)) return [title, '', '**failed**']
  const of = (entrant: Entrant, figure: Figure = 'recordsPerSecond'): number | null =>
    median(
      results.find((result) => result.entrant === entrant),
      figure,
    )
  const [times = 0, against] = goal ?? []
  const ours = of('tidemark')
  const [best = 'kafkajs'] = PEERS.toSorted((a, b) => (of(b) ?? 0) - (of(a) ?? 0))
  return [
    title,
    goal === undefined ? '' : `${times}× ${against === 'peers' ? 'Node peer' : 'franz-go'}`,
    ours === null ? '' : short(ours),
    cell(ours, of('franz-go'), (ratio) => against !== 'franz-go' || ratio >= times),
    cell(ours, of(best), (ratio) => against !== 'peers' || ratio >= times, ` (${NAMES[best]})`),
    cell(of('drop-in'), of('kafkajs'), (ratio) => ratio >= LEAST_DROP_IN_LEAD),
    cell(of('tidemark', 'peakRssMb'), of('kafkajs', 'peakRssMb'), (ratio) => ratio <= MOST_MEMORY_SHARE),
  ]
}

export function serviceTables(results: readonly Result[]): string {
  const rowsOn = (broker: BrokerName): string[][] => {
    const rows = serviceScenarios.flatMap((scenario) => {
      const own = results.filter((result) => result.broker === broker && result.scenario === scenario.id)
      return own.length === 0 ? [] : [row(scenario, own)]
    })
    return rows.length === 0
      ? []
      : [[`*On ${broker === 'mock' ? 'the ' : ''}${BROKER_NAMES[broker]}*`], ...rows]
  }
  return table(HEADING, [...rowsOn('kafka'), ...rowsOn('mock')])
}
