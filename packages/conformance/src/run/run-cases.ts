import { KafkaError, messageOf, optionalInteger, optionalSignal } from '@tidemark/shared'
import * as v from 'valibot'
import type { CaseResult, ConformanceReport } from '../report/report.ts'
import { Trace } from './trace.ts'
import { Mismatch, Unsupported } from './verdict.ts'

/** What every case, of a broker or of a client, says about itself. */
export interface CaseDescription {
  id: string
  title: string
  /** The behaviour that the case checks. */
  rule: string
  /** Cases run side by side, unless one must run by itself before or after all of those. */
  alone?: 'first' | 'last'
}

/** Passed to `onProgress` as each case ends. */
export interface Progress {
  result: CaseResult
  finished: number
  total: number
  /** The report if the run ended now. A case that has not ended is in it as skipped. */
  report: ConformanceReport
}

/** The options that both suites take. */
export interface RunOptions {
  /** Case ids (`COMMIT-08`) or whole groups (`COMMIT`), in either letter case. Everything by default. */
  only?: readonly string[]
  /** Ids or groups to leave out. */
  except?: readonly string[]
  /** The cases that are known to fail, by id, each with a reason or `''`. Their results get `expectedFailure`. */
  expectedFailures?: Readonly<Record<string, string>>
  /** The target's name in the report. */
  name?: string
  /** How many cases run at once. */
  concurrency?: number
  /** How long one case may take; 300000 by default. */
  caseTimeoutMs?: number
  onProgress?: (progress: Progress) => void
  /** Ends the run: running cases clean up, and then the call rejects. */
  signal?: AbortSignal
}

/** The schema entries of `RunOptions`, for each suite's own `strictObject`. */
export const RUN_OPTIONS: v.ObjectEntries = {
  only: v.optional(v.array(v.string())),
  except: v.optional(v.array(v.string())),
  expectedFailures: v.optional(v.record(v.string(), v.string())),
  name: v.optional(v.string()),
  concurrency: optionalInteger(1, 2 ** 30),
  caseTimeoutMs: optionalInteger(1, 2 ** 30),
  onProgress: v.optional(v.function()),
  signal: optionalSignal,
}

export const DEFAULT_CASE_TIMEOUT_MS = 300_000

export interface Suite<Case extends CaseDescription> {
  suite: ConformanceReport['suite']
  target: string
  cases: readonly Case[]
  /** Used unless the options give one. */
  concurrency: number
  /** Higher ranks start earlier, so that long waits overlap everything else. */
  rank?(testCase: Case): number
  /** Throws `Mismatch` to fail or `Unsupported` to skip. It must settle soon after `signal` aborts. */
  execute(testCase: Case, trace: Trace, signal: AbortSignal): Promise<void>
}

/** `COMMIT` for `COMMIT-08`, and `F` for `F12`. */
export function groupOf(id: string): string {
  return id.replace(/-?\d+$/, '')
}

/** Applies `only` and `except`. A name that matches nothing throws, because an empty run looks like a pass. */
export function selectCases<Case extends CaseDescription>(
  cases: readonly Case[],
  { only, except = [], expectedFailures = {} }: RunOptions,
): Case[] {
  const stranger = Object.keys(expectedFailures).find(
    (listed) => !cases.some(({ id }) => id === listed.toUpperCase()),
  )
  if (stranger !== undefined)
    throw new KafkaError(
      'INVALID_OPTION',
      `"${stranger}" is listed as an expected failure, but no case has that id`,
    )
  const named = (names: readonly string[]): Case[] => {
    return names.flatMap((name) => {
      const wanted = name.toUpperCase()
      const found = cases.filter(({ id }) => id === wanted || groupOf(id) === wanted)
      if (found.length > 0) return found
      const groups = new Set(cases.map(({ id }) => groupOf(id)))
      throw new KafkaError(
        'INVALID_OPTION',
        `No case is named "${name}". Give an id such as ${cases[0]?.id}, or one of ${[...groups].join(', ')}`,
      )
    })
  }
  const included = only === undefined ? cases : named(only)
  const excluded = named(except)
  const selected = cases.filter((testCase) => included.includes(testCase) && !excluded.includes(testCase))
  if (selected.length === 0)
    throw new KafkaError('INVALID_OPTION', 'Options "only" and "except" leave no case to run')
  return selected
}

/** The cases in the three phases of a run. */
export function phases<Case extends CaseDescription>(cases: readonly Case[]): [Case[], Case[], Case[]] {
  const phase = (alone: Case['alone']): Case[] => cases.filter((testCase) => testCase.alone === alone)
  return [phase('first'), phase(undefined), phase('last')]
}

async function runCase<Case extends CaseDescription>(
  suite: Suite<Case>,
  testCase: Case,
  options: RunOptions,
): Promise<CaseResult> {
  const { id, title, rule } = testCase
  const { caseTimeoutMs = DEFAULT_CASE_TIMEOUT_MS } = options
  const trace = new Trace()
  const startedAt = performance.now()
  const deadline = AbortSignal.timeout(caseTimeoutMs)
  let outcome: Omit<CaseResult, 'id' | 'title' | 'durationMs'>
  try {
    await suite.execute(
      testCase,
      trace,
      options.signal ? AbortSignal.any([options.signal, deadline]) : deadline,
    )
    outcome = { status: 'passed', ...(trace.unchecked.length > 0 && { unchecked: trace.unchecked }) }
  } catch (error) {
    const message = messageOf(error)
    if (error instanceof Unsupported) outcome = { status: 'skipped', reason: message }
    else {
      const reason = deadline.aborted ? `The case did not finish within ${caseTimeoutMs} ms` : message
      const values = error instanceof Mismatch && { expected: error.expected, actual: error.actual }
      outcome = { status: 'failed', reason, rule, ...values, exchange: trace.exchange() }
    }
  }
  const leftOver = trace.notRemoved.length > 0 && { notRemoved: trace.notRemoved }
  const listed = Object.entries(options.expectedFailures ?? {}).find(([name]) => name.toUpperCase() === id)
  return {
    id,
    ...outcome,
    ...leftOver,
    ...(listed && { expectedFailure: listed[1] }),
    title,
    durationMs: Math.round(performance.now() - startedAt),
  }
}

function unfinished({ id, title }: CaseDescription): CaseResult {
  return { id, status: 'skipped', reason: 'the run ended before this case did', title, durationMs: 0 }
}

/** Runs the selected cases, and reports them in the order of the catalogue. */
export async function runCases<Case extends CaseDescription>(
  suite: Suite<Case>,
  options: RunOptions,
): Promise<ConformanceReport> {
  const selected = selectCases(suite.cases, options)
  const startedAt = new Date()
  const results = new Map<Case, CaseResult>()
  const stop = new AbortController()
  const signal = options.signal ? AbortSignal.any([options.signal, stop.signal]) : stop.signal

  const reportSoFar = (): ConformanceReport => ({
    formatVersion: 1,
    suite: suite.suite,
    target: options.name ?? suite.target,
    startedAt: startedAt.toISOString(),
    durationMs: Date.now() - startedAt.getTime(),
    results: selected.map((testCase) => results.get(testCase) ?? unfinished(testCase)),
  })

  const drain = async (queue: Case[], width: number): Promise<void> => {
    const work = async (): Promise<void> => {
      for (let next = queue.shift(); next && !signal.aborted; next = queue.shift()) {
        const result = await runCase(suite, next, { ...options, signal })
        results.set(next, result)
        if (!signal.aborted)
          options.onProgress?.({
            result,
            finished: results.size,
            total: selected.length,
            report: reportSoFar(),
          })
      }
    }
    // A callback that throws ends the run like an abort, so that the other cases still clean up.
    await Promise.all(
      Array.from({ length: Math.min(width, queue.length) }, () => work().catch((error) => stop.abort(error))),
    )
    signal.throwIfAborted()
  }

  const [first, together, last] = phases(selected)
  together.sort((a, b) => (suite.rank?.(b) ?? 0) - (suite.rank?.(a) ?? 0))
  await drain(first, 1)
  await drain(together, options.concurrency ?? suite.concurrency)
  await drain(last, 1)
  return reportSoFar()
}
