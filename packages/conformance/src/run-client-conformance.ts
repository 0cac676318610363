import { randomBytes } from 'node:crypto'
import { parseBrokers, sleep, systemClock } from '@tidemark/shared'
import { CLIENT_FEATURES } from './adapters/client-adapter.ts'
import { accessFor, DEFAULT_PREFIX } from './broker-options.ts'
import { type ClientCase, ClientContext } from './cases/client/client-context.ts'
import { CLIENT_CASES } from './cases/client/index.ts'
import {
  type AdapterSource,
  type ClientConformanceOptions,
  checkClientOptions,
  launchFor,
} from './client-options.ts'
import { ClientProcess } from './harness/client-process.ts'
import type { Launch } from './harness/launch.ts'
import type { HostCalls } from './harness/messages.ts'
import { Probe } from './probe/probe.ts'
import { discoverTarget } from './probe/target.ts'
import { TargetClock } from './probe/timeline.ts'
import type { ConformanceReport } from './report/report.ts'
import { registerCases, type TestFunction } from './run/register-cases.ts'
import { runCases, selectCases } from './run/run-cases.ts'
import { Trace } from './run/trace.ts'

const DEFAULT_CONCURRENCY = 8
const DEFAULT_WAIT_TIMEOUT_MS = 45_000
const LOAD_TIMEOUT_MS = 60_000

type Description = ReturnType<HostCalls['describe']>

function flawIn(description: Partial<Description> | undefined): string | null {
  if (typeof description?.name !== 'string' || !Array.isArray(description.features))
    return 'its answer to "describe" must have a value with "name" and "features"'
  const unknown = description.features.find((feature) => !Object.hasOwn(CLIENT_FEATURES, feature))
  if (unknown === undefined) return null
  return `it lists the feature "${unknown}", which is not one of ${Object.keys(CLIENT_FEATURES).join(', ')}`
}

/** Loads the adapter once, so that one that cannot load is one error and not a failure of every case. */
async function describeAdapter(launch: Launch, signal?: AbortSignal): Promise<Description> {
  const host = new ClientProcess(launch)
  try {
    const call = host.call('describe')
    const deadline = systemClock.monotonic() + LOAD_TIMEOUT_MS
    while (call.state === 'pending' && systemClock.monotonic() < deadline)
      await sleep(systemClock, 20, signal)
    const problem =
      call.state === 'pending' ? `no answer in ${LOAD_TIMEOUT_MS} ms` : (call.error ?? flawIn(call.value))
    if (problem === null) return call.value as Description
    // A command line can hold a password, so the message leaves it out.
    throw new Error(
      `The adapter ${'source' in launch ? launch.source : 'command'} cannot be loaded: ${problem}`,
    )
  } finally {
    await host.kill()
  }
}

/**
 * Runs the client cases against a client, on any cluster. A failed case is a result, not a rejection: it rejects only
 * for a bad option, an adapter that cannot be loaded, a cluster that cannot be reached, or an abort.
 */
export async function runClientConformance(
  adapter: AdapterSource,
  options: ClientConformanceOptions,
): Promise<ConformanceReport> {
  checkClientOptions(options)
  selectCases(CLIENT_CASES, options)
  const { prefix = DEFAULT_PREFIX, waitTimeoutMs = DEFAULT_WAIT_TIMEOUT_MS } = options
  const launch = launchFor(adapter, options)
  const brokers = parseBrokers(options.brokers)
  const { name, features } = await describeAdapter(launch, options.signal)
  const target = await discoverTarget(brokers, accessFor(options), options.signal)
  const runPrefix = `${prefix}-${randomBytes(5).toString('hex')}`

  async function execute(testCase: ClientCase, trace: Trace, signal: AbortSignal): Promise<void> {
    // The exchange of a failure shows the client's requests, so the suite's own go to a trace that nobody reads.
    const probe = new Probe(target, new TargetClock({}), new Trace(), signal)
    const context = new ClientContext(probe, trace, `${runPrefix}-${testCase.id.toLowerCase()}`, {
      launch,
      features,
      waitTimeoutMs,
    })
    try {
      context.require(testCase.needs ?? [])
      await testCase.run(context)
    } finally {
      await context.cleanUp()
    }
  }

  return runCases(
    {
      suite: 'client',
      target: name,
      cases: CLIENT_CASES,
      concurrency: DEFAULT_CONCURRENCY,
      rank: ({ slow }) => Number(slow ?? false),
      execute,
    },
    options,
  )
}

/**
 * Makes one test of each client case, with the `test` function of Vitest, Jest or `node:test`. `target` may be a
 * function, which is called as each test starts, so that a hook can start the cluster first.
 */
export function registerClientConformance(
  test: TestFunction,
  adapter: AdapterSource,
  target: ClientConformanceOptions | (() => ClientConformanceOptions | Promise<ClientConformanceOptions>),
  selection: Pick<ClientConformanceOptions, 'only' | 'except' | 'caseTimeoutMs'> = {},
): void {
  if (typeof target !== 'function') checkClientOptions(target)
  registerCases(test, CLIENT_CASES, target, selection, (options) => runClientConformance(adapter, options))
}
