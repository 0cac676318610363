import type { BrokerName } from '../harness/broker.ts'
import type { Result, Series } from '../harness/contest.ts'
import type { Scenario } from '../scenarios/scenario.ts'
import { HEADINGS, labelOf, median, short, spread } from './figures.ts'
import type { Verdict } from './targets.ts'

export const BROKER_NAMES: Record<BrokerName, string> = { kafka: 'Kafka', mock: 'mock' }

/** A Markdown table, padded so that it reads well in a terminal too. */
export function table(heading: string[], rows: string[][]): string {
  const widths = heading.map((text, at) => Math.max(text.length, ...rows.map((row) => row[at]?.length ?? 0)))
  const line = (cells: string[]): string =>
    `| ${widths.map((width, at) => (cells[at] ?? '').padEnd(width)).join(' | ')} |`
  return [heading, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n')
}

function cells(series: Series, { columns }: Scenario): string[] {
  if (series.error !== undefined) return ['**failed**']
  return columns.map((figure, at) => {
    const middle = median(series, figure)
    const share = at === 0 ? spread(series, figure) : null
    return middle === null ? '' : short(middle) + (share === null ? '' : ` ±${Math.round(share * 100)}%`)
  })
}

export function scenarioTable(scenario: Scenario, results: readonly Result[]): string {
  return table(
    ['Broker', 'Client', ...scenario.columns.map((figure) => HEADINGS[figure])],
    results.map((result) => [BROKER_NAMES[result.broker], labelOf(result), ...cells(result, scenario)]),
  )
}

export function targetTable(verdicts: readonly Verdict[]): string {
  const brokers = (['kafka', 'mock'] as const).filter((name) =>
    verdicts.some(({ broker }) => broker === name),
  )
  const rows = new Map<string, string[]>()
  for (const { work, target, broker, measured, met } of verdicts) {
    const row = rows.get(work) ?? [work, target]
    row[2 + brokers.indexOf(broker)] = met ? measured : `**missed: ${measured}**`
    rows.set(work, row)
  }
  return table(
    ['Work', 'Target', ...brokers.map((name) => (name === 'mock' ? 'On the mock' : 'On Kafka'))],
    [...rows.values()],
  )
}
