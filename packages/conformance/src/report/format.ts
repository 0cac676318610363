import { toJUnit } from './junit.ts'
import { toMarkdown } from './markdown.ts'
import type { ConformanceReport } from './report.ts'
import { toText } from './text.ts'

/** The forms in which a report can be written. */
export type ReportFormat = 'text' | 'json' | 'junit' | 'markdown'

const WRITERS: Record<ReportFormat, (report: ConformanceReport) => string> = {
  text: toText,
  json: (report) => `${JSON.stringify(report, null, 2)}\n`,
  junit: toJUnit,
  markdown: toMarkdown,
}

/** Writes a report for a terminal, a program, a CI server or a page. */
export function formatReport(report: ConformanceReport, format: ReportFormat = 'text'): string {
  if (!Object.hasOwn(WRITERS, format)) {
    throw new Error(`Unknown report format "${format}"; use ${Object.keys(WRITERS).join(', ')}`)
  }
  return WRITERS[format](report)
}
