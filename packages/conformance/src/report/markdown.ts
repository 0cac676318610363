import { escapeMarkdown, fenced, markdownTable } from './escape.ts'
import type { ConformanceReport } from './report.ts'
import { describeFailure, totals } from './text.ts'

export function toMarkdown(report: ConformanceReport): string {
  const rows = report.results.map(({ id, title, status, reason, unchecked }) => [
    escapeMarkdown(id),
    escapeMarkdown(title),
    status === 'failed' ? '**failed**' : status,
    escapeMarkdown(reason ?? (unchecked ? `Not checked: ${unchecked.join('; ')}` : '')),
  ])
  const failures = report.results
    .filter(({ status }) => status === 'failed')
    .map(
      (result) =>
        `## ${escapeMarkdown(`${result.id} ${result.title}`)}\n\n${fenced(describeFailure(result))}`,
    )
  const table = markdownTable(['Id', 'Case', 'Status', 'Note'], rows)
  return `${[`# Conformance of ${escapeMarkdown(report.target)}`, `${totals(report)}.`, table, ...failures].join('\n\n')}\n`
}
