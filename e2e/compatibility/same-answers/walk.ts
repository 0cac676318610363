// One seed: a theme, and a sequence of its steps on both brokers.
import { randomBytes } from 'node:crypto'
import { inspect } from 'node:util'
import { apis } from '@tidemark/shared'
import { Dice } from '../../reliability/simulation/dice.ts'
import { Pair, Parted } from './pair.ts'
import type { Reference } from './reference.ts'
import { type Call, Side } from './side.ts'
import { accessTheme } from './steps/access.ts'
import { classicGroupTheme } from './steps/classic-groups.ts'
import { configTheme, learnSettings } from './steps/configs.ts'
import { consumerGroupTheme } from './steps/consumer-groups.ts'
import { recordTheme } from './steps/records.ts'
import { replicaTheme } from './steps/replicas.ts'
import { shareGroupTheme } from './steps/share-groups.ts'
import { topicTheme } from './steps/topics.ts'
import { transactionTheme } from './steps/transactions.ts'
import { type Theme, World } from './world.ts'

export const THEMES = {
  records: recordTheme,
  transactions: transactionTheme,
  topics: topicTheme,
  settings: (world) => configTheme(world, false),
  'classic-groups': classicGroupTheme,
  'consumer-groups': consumerGroupTheme,
  'share-groups': shareGroupTheme,
  replicas: replicaTheme,
  access: accessTheme,
  'broker-settings': (world) => configTheme(world, true),
} satisfies Record<string, (world: World) => Theme | Promise<Theme>>

export type ThemeName = keyof typeof THEMES

/** These change the whole cluster, so no other walk may run beside them. */
export const EXCLUSIVE: readonly ThemeName[] = ['broker-settings']

export interface WalkPlan {
  theme: ThemeName
  seed: number
  steps: number
  /** How long Kafka may take to catch up. */
  patienceMs: number
}

export interface WalkResult {
  counts: ReadonlyMap<string, number>
  errors: ReadonlySet<string>
  /** The request at which the brokers parted, and both answers. */
  difference: { summary: string; detail: string } | null
  /** Every request with Kafka's answer. */
  transcript(): string
}

export async function walk(
  reference: Reference,
  { theme: name, seed, steps, patienceMs }: WalkPlan,
): Promise<WalkResult> {
  await using cluster = await reference.startMock()
  using kafka = new Side(reference.brokers, Math.max(10_000, 2 * patienceMs))
  using mock = new Side(cluster.brokers, 60_000)
  const prefix = unusedPrefix(seed)
  const pair = new Pair({ kafka, mock, cluster }, prefix, patienceMs)
  const world = new World(pair, new Dice(seed), prefix, await kafka.connection({ node: 1 }).ready())
  await learnSettings(world, reference.anyTopic)
  let theme: Theme | undefined
  let difference: WalkResult['difference'] = null
  try {
    theme = await THEMES[name](world)
    for (let step = 1; step <= steps; step++) {
      await world.dice.pick(theme.steps)()
      if (step % 50 === 0 || step === steps) await theme.audit()
    }
  } catch (error) {
    if (!(error instanceof Parted)) throw error
    const { kafka: expected, mock: actual } = error.difference
    difference = {
      summary: error.message.replaceAll(prefix, ''),
      detail: `${describe(error.call)}\n  Kafka: ${show(expected)}\n  mock:  ${show(actual)}`.replaceAll(
        prefix,
        '',
      ),
    }
  } finally {
    await theme?.cleanUp?.()
    await kafka.connection({ node: 1 }).request(apis.DeleteTopics, {
      topics: world.topicNames.map((topic) => ({ name: topic })),
      timeoutMs: 60_000,
    })
    await pair.removeMark()
  }
  const transcript = (): string =>
    pair.history
      .map(({ call, answer }) => `${describe(call)}\n  -> ${show(answer)}`)
      .join('\n')
      .replaceAll(prefix, '')
  return { counts: pair.counts, errors: pair.errors, difference, transcript }
}

/**
 * A name's hash chooses its coordinator. "Aa" and "BB" have the same hash in Java, so every run of a seed has
 * new names and the same coordinators.
 */
function unusedPrefix(seed: number): string {
  return `w${seed}${[...randomBytes(16)].map((byte) => (byte & 1 ? 'Aa' : 'BB')).join('')}`
}

function describe({ api, version, node, body }: Call): string {
  return `${api.name} v${version} to node ${node}: ${show(body)}`
}

function show(value: unknown): string {
  return inspect(value, {
    depth: 9,
    breakLength: Number.POSITIVE_INFINITY,
    compact: true,
    maxStringLength: 90,
    maxArrayLength: 12,
  })
}
