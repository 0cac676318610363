import { resolve } from 'node:path'
import { parseArgs } from 'node:util'
import type { BrokerName } from './harness/broker.ts'
import { type Entrant, PEERS } from './harness/contest.ts'
import { SCENARIOS } from './scenarios/index.ts'
import type { Scenario } from './scenarios/scenario.ts'
import { serviceScenarios } from './scenarios/services.ts'

export interface Plan {
  scenarios: Scenario[]
  brokers: BrokerName[]
  entrants: Set<Entrant>
  /** The checkout whose Tidemark runs beside this one's. */
  baseline: string | undefined
  rounds: number
  size: number
  publish: boolean
  node24: boolean
  profile: boolean
}

const BROKERS = ['kafka', 'mock'] as const
const OTHERS = [...PEERS, 'franz-go', 'drop-in', 'floor', 'java'] as const
const SCENARIO_IDS = SCENARIOS.map(({ id }) => id)
/** The scenarios of docs/performance.md. */
export const PUBLISHED: string[] = serviceScenarios.map(({ id }) => id)

export const USAGE = `Usage: pnpm bench [options]

Without options: the main scenarios on the mock, against kafkajs. A LIST has commas, or is "all".

  --publish         the rows of docs/performance.md with every client, on Node 24; rewrites that page's table
  --full            every scenario with every client, on Node 24
  --scenarios LIST  ${SCENARIO_IDS.join(', ').replace(/(.{60,}?,) /g, `$1\n${' '.repeat(20)}`)}
  --peers LIST      ${OTHERS.join(', ')}; or "none"
  --brokers LIST    ${BROKERS.join(', ')}
  --baseline FOLDER also run the Tidemark of this built checkout, and compare
  --rounds N        timed runs of each client (3)
  --size FACTOR     multiplies the number of records (1; at most 10)
  --node24          run on Node 24, as platformatic and confluent always do
  --profile         write a CPU profile of each process to .cache/bench/profiles`

function choose<T extends string>(
  flag: string,
  list: string | undefined,
  all: readonly T[],
  usual: readonly T[],
): T[] {
  if (list === undefined) return [...usual]
  if (list === 'all') return [...all]
  const names = list.split(',').map((name) => name.trim())
  const unknown = names.find((name) => !all.includes(name as T))
  if (unknown !== undefined)
    throw new Error(`--${flag} has "${unknown}", which is not one of ${all.join(', ')}`)
  return all.filter((name) => names.includes(name))
}

/** Returns null for `--help`. */
export function readPlan(args: string[]): Plan | null {
  const [text, flag] = [{ type: 'string' }, { type: 'boolean' }] as const
  const { values } = parseArgs({
    args: args.filter((word) => word !== '--'),
    options: {
      scenarios: text,
      peers: text,
      brokers: text,
      baseline: text,
      rounds: text,
      size: text,
      full: flag,
      publish: flag,
      node24: flag,
      profile: flag,
      help: flag,
    },
  })
  if (values.help) return null
  const { publish = false, profile = false } = values
  const full = publish || values.full === true
  const narrowing = (['scenarios', 'peers', 'brokers', 'baseline', 'size', 'profile'] as const).find(
    (name) => name in values,
  )
  if (full && narrowing)
    throw new Error(
      `--${publish ? 'publish' : 'full'} makes a whole, unchanged run, so it cannot have --${narrowing}`,
    )
  const [rounds, size] = [Number(values.rounds ?? 3), Number(values.size ?? 1)]
  if (!Number.isInteger(rounds) || rounds < 1) throw new Error('--rounds must be a whole number from 1')
  if (!(size > 0 && size <= 10)) throw new Error('--size must be above 0 and at most 10')
  const quick = SCENARIOS.filter((scenario) => scenario.quick).map(({ id }) => id)
  const ids = choose(
    'scenarios',
    values.scenarios,
    SCENARIO_IDS,
    publish ? PUBLISHED : full ? SCENARIO_IDS : quick,
  )
  const peers =
    values.peers === 'none'
      ? []
      : choose('peers', values.peers, OTHERS, full ? OTHERS : ['kafkajs', 'drop-in'])
  const brokers = choose('brokers', values.brokers, BROKERS, full ? BROKERS : ['mock'])
  const scenarios = SCENARIOS.filter(({ id }) => ids.includes(id))
  const stranded = scenarios.find(({ only }) => only !== undefined && !brokers.includes(only))
  if (stranded && values.scenarios !== 'all')
    throw new Error(`Scenario ${stranded.id} needs --brokers ${stranded.only}`)
  const node24 = values.node24 || peers.includes('platformatic') || peers.includes('confluent')
  const baseline = values.baseline === undefined ? undefined : resolve(values.baseline)
  return {
    scenarios,
    brokers,
    entrants: new Set(['tidemark', ...peers, ...(baseline === undefined ? [] : (['baseline'] as const))]),
    baseline,
    rounds,
    size,
    publish,
    node24,
    profile,
  }
}

/** What a plan does not run, in words, or null if it runs everything. */
export function leftOut({ scenarios, brokers, entrants }: Plan): string | null {
  const missing = {
    brokers: BROKERS.filter((name) => !brokers.includes(name)),
    peers: OTHERS.filter((name) => !entrants.has(name)),
    scenarios: SCENARIO_IDS.filter((id) => !scenarios.some((scenario) => scenario.id === id)),
  }
  const lines = Object.entries(missing).flatMap(([kind, names]) =>
    names.length > 0 ? `  ${kind}: ${names.join(', ')}` : [],
  )
  if (lines.length === 0) return null
  return `Left out of this run (\`pnpm bench --full\` runs everything):\n${lines.join('\n')}\n"The best peer" is the best of those that ran.`
}
