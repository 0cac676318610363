import { groupOf } from '../run/run-cases.ts'
import { escapeXml } from './escape.ts'
import { expectationNote, isUnexpected, unexpectedResults } from './expected-failures.ts'
import type { CaseResult, ConformanceReport } from './report.ts'
import { describeFailure } from './text.ts'

const seconds = (ms: number): string => (ms / 1000).toFixed(3)

function outcome(result: CaseResult): string {
  const message = escapeXml(expectationNote(result) ?? result.reason ?? '')
  if (isUnexpected(result))
    return `<failure message="${message}">${escapeXml(describeFailure(result))}</failure>`
  // An expected failure counts as skipped, so that a build server shows it without failing.
  if (result.status !== 'passed') return `<skipped message="${message}"/>`
  return result.unchecked
    ? `<system-out>Not checked: ${escapeXml(result.unchecked.join('; '))}</system-out>`
    : ''
}

export function toJUnit(report: ConformanceReport): string {
  const failed = unexpectedResults(report).length
  const skipped = report.results.filter(
    (result) => result.status !== 'passed' && !isUnexpected(result),
  ).length
  const counts = `tests="${report.results.length}" failures="${failed}" errors="0" skipped="${skipped}"`
  const cases = report.results.map((result) => {
    const group = escapeXml(`${report.suite}.${groupOf(result.id)}`)
    const name = escapeXml(`${result.id} ${result.title}`)
    return `    <testcase classname="${group}" name="${name}" time="${seconds(result.durationMs)}">${outcome(result)}</testcase>`
  })
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${counts}>`,
    `  <testsuite name="${escapeXml(report.target)}" ${counts} time="${seconds(report.durationMs)}">`,
    ...cases,
    '  </testsuite>',
    '</testsuites>',
    '',
  ].join('\n')
}
