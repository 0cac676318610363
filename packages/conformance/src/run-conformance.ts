import { randomBytes } from 'node:crypto'
import { formatAddress, KafkaError, parseBrokers } from '@tidemark/shared'
import {
  accessFor,
  type ConformanceOptions,
  checkConformanceOptions,
  DEFAULT_PREFIX,
} from './broker-options.ts'
import { type BrokerCase, CaseContext } from './cases/broker/case-context.ts'
import { BROKER_CASES } from './cases/broker/index.ts'
import { unmetNeeds } from './cases/broker/needs.ts'
import { Probe } from './probe/probe.ts'
import { discoverTarget } from './probe/target.ts'
import { TargetClock } from './probe/timeline.ts'
import type { ConformanceReport } from './report/report.ts'
import { registerCases, type TestFunction } from './run/register-cases.ts'
import { runCases, selectCases } from './run/run-cases.ts'
import type { Trace } from './run/trace.ts'
import { Unsupported } from './run/verdict.ts'

const DEFAULT_CONCURRENCY = 16

/**
 * Runs the broker cases against a cluster. A failed case is a result, not a rejection: it rejects only for a bad
 * option, a cluster that cannot be reached, or an abort.
 */
export async function runConformance(options: ConformanceOptions): Promise<ConformanceReport> {
  checkConformanceOptions(options)
  selectCases(BROKER_CASES, options)
  const { controls = {}, prefix = DEFAULT_PREFIX } = options
  const clock = new TargetClock(controls)
  if (clock.canJump && (options.concurrency ?? 1) > 1) {
    throw new KafkaError(
      'INVALID_OPTION',
      'runConformance: option "concurrency" must be 1 with "controls.advanceTime", since a jump reaches every case',
    )
  }
  const brokers = parseBrokers(options.brokers)
  const target = await discoverTarget(brokers, accessFor(options), options.signal)
  const runPrefix = `${prefix}-${randomBytes(5).toString('hex')}`

  async function execute(testCase: BrokerCase, trace: Trace, signal: AbortSignal): Promise<void> {
    const probe = new Probe(target, clock, trace, signal)
    const context = new CaseContext(probe, controls, trace, `${runPrefix}-${testCase.id.toLowerCase()}`)
    try {
      const unmet = unmetNeeds(testCase.needs ?? {}, probe, controls)
      if (unmet) throw new Unsupported(unmet)
      await testCase.run(context)
    } finally {
      await context.cleanUp()
    }
  }

  return runCases(
    {
      suite: 'broker',
      target: brokers.map(formatAddress).join(','),
      cases: BROKER_CASES,
      concurrency: clock.canJump ? 1 : DEFAULT_CONCURRENCY,
      rank: ({ id, slow }) => (id.startsWith('EXPIRE') ? 2 : Number(slow ?? false)),
      execute,
    },
    options,
  )
}

/**
 * Makes one test of each broker case, with the `test` function of Vitest, Jest or `node:test`. `target` may be a
 * function, which is called as each test starts, so that a hook can start the cluster first.
 */
export function registerConformance(
  test: TestFunction,
  target: ConformanceOptions | (() => ConformanceOptions | Promise<ConformanceOptions>),
  selection: Pick<ConformanceOptions, 'only' | 'except' | 'caseTimeoutMs'> = {},
): void {
  if (typeof target !== 'function') checkConformanceOptions(target)
  registerCases(test, BROKER_CASES, target, selection, runConformance)
}
