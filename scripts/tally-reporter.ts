import type { Reporter } from 'vitest/node'

/** Ends a run with one plain line of counts. With TIDEMARK_NO_SKIPS set, a skipped test fails the run. */
export const tallyReporter: Reporter = {
  onTestRunEnd(modules): void {
    const tests = modules.flatMap((module) => [...module.children.allTests()])
    const inState = (state: string): typeof tests => tests.filter((test) => test.result().state === state)
    const skipped = inState('skipped')
    if (process.env.TIDEMARK_NO_SKIPS && skipped.length > 0) {
      for (const test of skipped) console.error(`Skipped: ${test.fullName}`)
      process.exitCode = 1
    }
    console.log(
      `${inState('passed').length} passed, ${inState('failed').length} failed, ${skipped.length} skipped`,
    )
  },
}
