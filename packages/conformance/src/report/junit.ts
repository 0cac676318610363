import { groupOf } from '../run/run-cases.ts'
import { escapeXml } from './escape.ts'
import { type CaseResult, type ConformanceReport, summarize } from './report.ts'
import { describeFailure } from './text.ts'

const seconds = (ms: number): string => (ms / 1000).toFixed(3)

function outcome(result: CaseResult): string {
  const message = escapeXml(result.reason ?? '')
  if (result.status === 'failed')
    return `<failure message="${message}">${escapeXml(describeFailure(result))}</failure>`
  if (result.status === 'skipped') return `<skipped message="${message}"/>`
  return result.unchecked
    ? `<system-out>Not checked: ${escapeXml(result.unchecked.join('; '))}</system-out>`
    : ''
}

export function toJUnit(report: ConformanceReport): string {
  const { failed, skipped } = summarize(report)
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
