import { escapeMarkdown, fenced, markdownTable } from './escape.ts'
import { expectationNote } from './expected-failures.ts'
import type { ConformanceReport } from './report.ts'
import { describeFailure, totals } from './text.ts'

export function toMarkdown(report: ConformanceReport): string {
  const rows = report.results.map((result) => {
    const { id, title, status, reason, unchecked } = result
    const note =
      expectationNote(result) ?? reason ?? (unchecked ? `Not checked: ${unchecked.join('; ')}` : '')
    return [
      escapeMarkdown(id),
      escapeMarkdown(title),
      status === 'failed' ? '**failed**' : status,
      escapeMarkdown(note),
    ]
  })
  const failures = report.results
    .filter(({ status }) => status === 'failed')
    .map(
      (result) =>
        `## ${escapeMarkdown(`${result.id} ${result.title}`)}\n\n${fenced(describeFailure(result))}`,
    )
  const table = markdownTable(['Id', 'Case', 'Status', 'Note'], rows)
  return `${[`# Conformance of ${escapeMarkdown(report.target)}`, `${totals(report)}.`, table, ...failures].join('\n\n')}\n`
}
