/** How a case ended. */
export type CaseStatus = 'passed' | 'failed' | 'skipped'

/** One step of what a case did, such as a request and its response. */
export interface ExchangeEntry {
  /** Time since the case began. */
  atMs: number
  /** For example `OffsetCommit v9 to 127.0.0.1:9092`. */
  summary: string
  request?: string
  /** Absent if no answer had come when the case ended. */
  response?: string
}

/** The outcome of one case. */
export interface CaseResult {
  id: string
  status: CaseStatus
  /** Why the case failed or was skipped. */
  reason?: string
  title: string
  durationMs: number
  /** The parts of a passed case that the target gave no way to check, each with its reason. */
  unchecked?: string[]
  /** The topics and groups that the case used and then failed to delete. */
  notRemoved?: string[]
  /** Set if the case is listed as an expected failure. It holds the reason given there, which may be empty. */
  expectedFailure?: string
  /** This and the following fields are set on a failure. */
  rule?: string
  expected?: string
  actual?: string
  /** The last steps before the failure. */
  exchange?: ExchangeEntry[]
}

/** The outcome of a run. It is plain data: `JSON.stringify` gives the JSON report. */
export interface ConformanceReport {
  formatVersion: 1
  suite: 'broker' | 'client'
  /** What was tested. */
  target: string
  /** An ISO 8601 time. */
  startedAt: string
  durationMs: number
  results: CaseResult[]
}

/** Counts the results of each status. */
export function summarize(report: Pick<ConformanceReport, 'results'>): Record<CaseStatus, number> {
  const counts = { passed: 0, failed: 0, skipped: 0 }
  for (const { status } of report.results) counts[status]++
  return counts
}

/** Reads a JSON report. Only `results`, each with its `id` and `status`, must be present. */
export function parseReport(json: string): ConformanceReport {
  let data: Partial<ConformanceReport> | null
  try {
    data = JSON.parse(json)
  } catch (error) {
    // The parser's message quotes the text, which may be that of another file, with a password.
    const [place = ''] = / at position \d+/.exec((error as Error).message) ?? []
    throw new Error(`The report is not JSON${place}`)
  }
  if (!Array.isArray(data?.results)) throw new Error('The report has no "results" list')
  if ((data.formatVersion ?? 1) !== 1) {
    throw new Error(
      `The report has format version ${JSON.stringify(data.formatVersion)}; this release reads version 1`,
    )
  }
  const ids = new Set<string>()
  const results = data.results.map((result: Partial<CaseResult> | null, index): CaseResult => {
    const { id, status } = result ?? {}
    if (typeof id !== 'string' || (status !== 'passed' && status !== 'failed' && status !== 'skipped')) {
      throw new Error(
        `Result ${index + 1} of the report needs an id and a status of passed, failed or skipped`,
      )
    }
    if (ids.has(id)) throw new Error(`The report lists ${id} twice`)
    ids.add(id)
    return { ...result, id, status, title: result?.title ?? '', durationMs: result?.durationMs ?? 0 }
  })
  return {
    formatVersion: 1,
    suite: 'broker',
    target: 'unnamed',
    startedAt: '',
    durationMs: 0,
    ...data,
    results,
  }
}
