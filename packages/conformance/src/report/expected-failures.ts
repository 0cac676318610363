import { KafkaError } from '@tidemark/shared'
import type { CaseResult, ConformanceReport } from './report.ts'

/**
 * Reads a list of cases that are known to fail: on each line an id, and after it an optional reason. A line that
 * starts with `#` is a comment. The result suits the option `expectedFailures`.
 */
export function parseExpectedFailures(text: string): Record<string, string> {
  const reasons = new Map<string, string>()
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const content = line.trim()
    if (content === '' || content.startsWith('#')) continue
    const [, id, reason = ''] = /^([a-z]+-?\d+)(?:[\s:#]+(.*))?$/i.exec(content) ?? []
    if (id === undefined || reasons.has(id.toUpperCase())) {
      const problem =
        id === undefined ? 'must start with one case id, such as COMMIT-08' : `lists ${id} again`
      throw new KafkaError('INVALID_ARGUMENT', `Line ${index + 1} ${problem}`)
    }
    reasons.set(id.toUpperCase(), reason)
  }
  return Object.fromEntries(reasons)
}

/** Whether a case failed without being listed as an expected failure, or passed although it is listed. */
export function isUnexpected({ status, expectedFailure }: CaseResult): boolean {
  return status === (expectedFailure === undefined ? 'failed' : 'passed')
}

/** The results that should fail a build: unlisted failures, and listed cases that passed. */
export function unexpectedResults(report: Pick<ConformanceReport, 'results'>): CaseResult[] {
  return report.results.filter(isUnexpected)
}

/** What a report says of a listed case that ran. */
export function expectationNote({ status, expectedFailure }: CaseResult): string | undefined {
  if (expectedFailure === undefined || status === 'skipped') return undefined
  if (status === 'passed') return 'listed as an expected failure, so take it off the list'
  return expectedFailure === '' ? 'expected' : `expected: ${expectedFailure}`
}
