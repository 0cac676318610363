import { printableLines } from '@tidemark/shared'
import { expectationNote } from './expected-failures.ts'
import { type CaseResult, type ConformanceReport, summarize } from './report.ts'

const LABELS = { passed: 'pass', failed: 'FAIL', skipped: 'skip' }

/** One line for a result, as the text report and progress output show it. */
export function formatResult(result: CaseResult): string {
  const { id, status, title, reason, unchecked } = result
  const note =
    expectationNote(result) ??
    (status === 'skipped' ? reason : unchecked && `not checked: ${unchecked.join('; ')}`)
  return printableLines(`${LABELS[status]}  ${id.padEnd(10)}  ${title}${note ? ` (${note})` : ''}`)
}

/** The rule, what was expected, what happened and the exchange. */
export function describeFailure({ rule, reason, expected, actual, exchange = [] }: CaseResult): string {
  const fields = Object.entries({ Rule: rule, Check: reason, Expected: expected, Actual: actual })
  const lines = fields.flatMap(([label, text]) =>
    text === undefined ? [] : `${`${label}:`.padEnd(10)}${text}`,
  )
  if (exchange.length > 0) lines.push('Exchange:')
  for (const { atMs, summary, request, response } of exchange) {
    lines.push(`  +${atMs} ms  ${summary}`)
    if (request !== undefined) lines.push(`    > ${request}`)
    if (request !== undefined || response !== undefined) lines.push(`    < ${response ?? '(no answer)'}`)
  }
  return printableLines(lines.join('\n'))
}

export function totals(report: ConformanceReport): string {
  const { passed, failed, skipped } = summarize(report)
  const expected = report.results.filter(
    (each) => each.status === 'failed' && each.expectedFailure !== undefined,
  ).length
  return `${passed} passed, ${failed} failed${expected > 0 ? ` (${expected} expected)` : ''}, ${skipped} skipped in ${(report.durationMs / 1000).toFixed(1)} s`
}

export function toText(report: ConformanceReport): string {
  const failures = report.results
    .filter(({ status, expectedFailure }) => status === 'failed' && expectedFailure === undefined)
    .map((result) => `${formatResult(result)}\n${describeFailure(result)}`)
  const leftOver = report.results.flatMap(({ notRemoved = [] }) => notRemoved)
  const warning = leftOver.length > 0 ? [printableLines(['Could not remove:', ...leftOver].join('\n  '))] : []
  const summary = printableLines(`${report.target}: ${totals(report)}`)
  return `${[report.results.map(formatResult).join('\n'), ...failures, ...warning, summary].join('\n\n')}\n`
}
