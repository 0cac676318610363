import { printableLines } from '@tidemark/shared'
import { escapeMarkdown, markdownTable } from './escape.ts'
import type { CaseResult, ConformanceReport } from './report.ts'

/** One case as two reports have it; null where a report lacks it. */
export interface ComparedCase {
  id: string
  left: CaseResult | null
  right: CaseResult | null
}

/** Where the reports on two targets agree and differ. */
export interface ReportComparison {
  leftTarget: string
  rightTarget: string
  /** The ids that both targets passed, or both failed in the same way. */
  same: string[]
  /** The cases that both ran, with different outcomes. */
  different: ComparedCase[]
  /** The cases that at least one did not run. They show neither agreement nor difference. */
  notCompared: ComparedCase[]
}

/** Compares two reports case by case. */
export function compareReports(left: ConformanceReport, right: ConformanceReport): ReportComparison {
  const comparison: ReportComparison = {
    leftTarget: left.target,
    rightTarget: right.target,
    same: [],
    different: [],
    notCompared: [],
  }
  for (const id of new Set([...left.results, ...right.results].map((result) => result.id))) {
    const [a = null, b = null] = [left, right].map(({ results }) =>
      results.find((result) => result.id === id),
    )
    if (!a || !b || a.status === 'skipped' || b.status === 'skipped') {
      comparison.notCompared.push({ id, left: a, right: b })
    } else if (a.status === b.status && a.reason === b.reason && a.actual === b.actual)
      comparison.same.push(id)
    else comparison.different.push({ id, left: a, right: b })
  }
  return comparison
}

function outcome(result: CaseResult | null): string {
  if (!result) return 'absent'
  const detail = result.actual === undefined ? '' : `: expected ${result.expected}, got ${result.actual}`
  return result.reason ? `${result.status} (${result.reason}${detail})` : result.status
}

/** Writes a comparison for a terminal or a page. */
export function formatComparison(comparison: ReportComparison, format: 'text' | 'markdown' = 'text'): string {
  if (format !== 'text' && format !== 'markdown')
    throw new Error(`Unknown comparison format "${format}"; use text or markdown`)
  const { leftTarget, rightTarget, same, different, notCompared } = comparison
  const blocks = [`${same.length} same, ${different.length} different, ${notCompared.length} not compared.`]
  for (const [heading, cases] of Object.entries({ Different: different, 'Not compared': notCompared })) {
    if (cases.length === 0) continue
    const rows = cases.map(({ id, left, right }) => [id, outcome(left), outcome(right)])
    if (format === 'markdown') {
      const header = ['Id', leftTarget, rightTarget].map(escapeMarkdown)
      blocks.push(
        `## ${heading}`,
        markdownTable(
          header,
          rows.map((row) => row.map(escapeMarkdown)),
        ),
      )
    } else {
      const lines = rows.map(
        ([id, left, right]) => `  ${id}\n    ${leftTarget}: ${left}\n    ${rightTarget}: ${right}`,
      )
      blocks.push(printableLines([`${heading}:`, ...lines].join('\n')))
    }
  }
  return `${blocks.join('\n\n')}\n`
}
