import { beforeAll, describe, expect, it } from 'vitest'
import { loadSimulation } from './bundle.ts'
import { PLANTED_BUGS } from './planted-bugs.ts'
import { describeFailure, Totals } from './report.ts'
import {
  ASSIGNORS,
  CARELESS_LOOPS,
  FAULTS,
  FILTERS,
  PULL_COMMITS,
  SERDES,
  SHARE_FAULTS,
  STORES,
} from './scenario.ts'
import { SHARE_BUGS } from './share-bugs.ts'

const SEEDS = Array.from({ length: 300 }, (_, index) => index + 1)
const TIMEOUT_MS = 600_000

const MODES = [
  ...['classic', 'consumer', 'broadcast'].map((name) => `protocol ${name}`),
  ...ASSIGNORS.map((name) => `assignor ${name}`),
  ...PULL_COMMITS.map((name) => `pull ${name}`),
  ...CARELESS_LOOPS.map((name) => `careless ${name}`),
  ...FILTERS.map((name) => `filter ${name}`),
  ...SERDES.map((name) => `serde ${name}`),
  ...STORES.map((name) => `${name} store`),
  ...['partition', 'key', 'none'].flatMap((name) => [
    `ordering ${name}`,
    `transactions with ordering ${name}`,
  ]),
  ...['pipeline seeks back', 'pipeline goes on', 'pattern', 'changed bytes'],
  ...['push onRecord', 'push onBatch', 'retry in-place', 'retry topic', 'at most once', 'exactly once'],
  ...['transactions v1', 'transactions v2', 'writer idempotent', 'writer transactional'],
  ...['static members', 'broadcast on a shared store', 'clean rebalances'],
  ...['handler', 'pull', 'skip', 'dead-letter'].map((name) => `share ${name}`),
]

/** What shows that the faults reach the code they are aimed at. */
const EFFECTS = [
  ...[
    'slow handler',
    'failing handler',
    'handler timed out',
    'retried in-place',
    'retried topic',
    'dead letters',
  ],
  ...['failure ends in skip', 'failure ends in stop', 'skip map committed', 'store failure'],
  ...['partitions revoked', 'partitions lost', 'reset truncated', 'reset out-of-range'],
  ...['send refused', 'send unknown', 'committed transaction', 'aborted transaction'],
  ...['abort caught in a handler', 'commit past unfinished work refused', 'reset topic-recreated'],
  ...['throw', 'break', 'seek and break', 'seek and throw'].map((exit) => `loop ends by ${exit}`),
  ...['hung handler', 'hung serde', 'hung store', 'undecodable record', 'registry outage'],
  ...['handler', 'program', 'decoding', 'fetch'].map((cause) => `stall by ${cause}`),
  ...['accept', 'release', 'reject', 'renew', 'gap'].map((type) => `share ${type}`),
  ...['lock lost', 'acknowledgement failed', 'flush refused', 'deliveries used up'],
  ...['handler outlasts its lock', 'record kills its process'],
]

describe('the simulation', () => {
  let simulate: Awaited<ReturnType<typeof loadSimulation>>
  beforeAll(async () => {
    simulate = await loadSimulation()
  })

  it(`keeps every promise on ${SEEDS.length} seeds, which use every fault and mode`, {
    timeout: TIMEOUT_MS,
  }, async () => {
    const totals = new Totals()
    const failures = []
    for (const seed of SEEDS) {
      const outcome = await simulate(seed)
      totals.add(outcome)
      if (outcome.violations.length > 0) failures.push(describeFailure(outcome))
    }
    expect(failures).toEqual([])
    const wanted = [
      ...[...FAULTS, ...SHARE_FAULTS].map((name) => `fault ${name}`),
      ...MODES.map((name) => `mode ${name}`),
      ...EFFECTS,
    ]
    expect(
      wanted.filter((name) => (totals.counts.get(name) ?? 0) < 3),
      String(totals),
    ).toEqual([])
  })

  it('replays a seed to the same trace, whatever ran before it', { timeout: TIMEOUT_MS }, async () => {
    const seeds = SEEDS.slice(0, 12)
    const traces = new Map<number, string[]>()
    for (const seed of seeds) traces.set(seed, (await simulate(seed)).trace)
    const fresh = await loadSimulation()
    for (const seed of seeds.toReversed()) expect((await fresh(seed)).trace).toEqual(traces.get(seed))
    expect(new Set([...traces.values()].map(String)).size).toBe(seeds.length)
  })
})

describe('a planted bug', () => {
  const bugs = [
    ...Object.entries(PLANTED_BUGS).map((entry) => [...entry, 'consumer']),
    ...Object.entries(SHARE_BUGS).map((entry) => [...entry, 'share']),
  ]

  it.each(bugs)('is caught: %s', { timeout: TIMEOUT_MS }, async (_, bug, group) => {
    const simulate = await loadSimulation([bug])
    const distance = (seed: number): number => Number(seed !== bug.likelySeed)
    for (const seed of SEEDS.toSorted((a, b) => distance(a) - distance(b))) {
      const outcome = await simulate(seed, group)
      if (!outcome.violations.some(({ checker }) => checker === bug.caughtBy)) continue
      expect(describeFailure(outcome)).toContain(`pnpm simulate --group ${group} --seed ${seed}\n`)
      return
    }
    expect.unreachable(`${bug.caughtBy} found nothing in ${SEEDS.length} seeds`)
  })

  it('is refused once the source no longer fits it', async () => {
    const patch = { file: 'packages/client/src/client.ts', find: 'no such text', replace: '' }
    await expect(loadSimulation([patch])).rejects.toThrow('client.ts no longer holds this exactly once')
  })
})
