import { expectationNote, isUnexpected } from '../report/expected-failures.ts'
import type { ConformanceReport } from '../report/report.ts'
import { describeFailure } from '../report/text.ts'
import {
  type CaseDescription,
  DEFAULT_CASE_TIMEOUT_MS,
  phases,
  type RunOptions,
  selectCases,
} from './run-cases.ts'

/** The `test` function of Vitest, Jest or `node:test`. */
export type TestFunction = (name: string, body: () => Promise<void>) => unknown

const CLEAN_UP_MS = 60_000

/** Makes one test of each selected case. `target` may be a function, which is called as each test starts. */
export function registerCases<Options extends RunOptions>(
  test: TestFunction,
  cases: readonly CaseDescription[],
  target: Options | (() => Options | Promise<Options>),
  selection: RunOptions,
  run: (options: Options) => Promise<ConformanceReport>,
): void {
  const options: RunOptions = { ...(typeof target !== 'function' && target), ...selection }
  // Vitest and Jest read a third argument as the time-out; node:test ignores it and has no default.
  const define = test as (name: string, body: () => Promise<void>, timeoutMs: number) => unknown
  for (const { id, title } of phases(selectCases(cases, options)).flat()) {
    // Jest would take a declared parameter for a `done` callback, so the context comes from `arguments`.
    async function body(): Promise<void> {
      // biome-ignore lint/complexity/noArguments: Vitest refuses a rest parameter where fixtures are in use
      const context: { skip?: (reason?: string) => void } | undefined = arguments[0]
      const given = typeof target === 'function' ? await target() : target
      const [result] = (await run({ ...given, ...selection, only: [id], except: [] })).results
      if (result?.status === 'passed' && isUnexpected(result))
        throw new Error(`${id} passed, but is ${expectationNote(result)}`)
      if (result === undefined || isUnexpected(result))
        throw new Error(`${id} failed\n${result ? describeFailure(result) : ''}`)
      if (result.status !== 'skipped') return
      if (typeof context?.skip === 'function') return context.skip(result.reason)
      throw new Error(
        `${id} cannot run: ${result.reason}. This runner cannot skip a running test, so list it under "except".`,
      )
    }
    define(`${id} ${title}`, body, (options.caseTimeoutMs ?? DEFAULT_CASE_TIMEOUT_MS) + CLEAN_UP_MS)
  }
}
