// Turns the text of broker settings into the values in force, and finds what Kafka would refuse in it.
import { invalidOption, nameOnly } from '@tidemark/shared'
import { conflictsIn } from './broker-conflicts.ts'
import { BROKER_SETTINGS } from './broker-settings.ts'
import { INERT_BROKER_SETTINGS } from './inert-broker-settings.ts'
import { formatSetting, type Setting, type SettingTexts, type SettingValue } from './setting.ts'

type Settings = typeof BROKER_SETTINGS & typeof INERT_BROKER_SETTINGS

export type BrokerSettingName = keyof Settings

/** The value in force for every broker setting. A duration that has several units is found under the finest. */
export type BrokerConfig = { readonly [Name in BrokerSettingName]: Settings[Name]['kafka'] } & {
  readonly [Name in keyof typeof COARSER_UNITS]: number
}

/** Broker settings under Kafka's property names. A value may also be text, as in a properties file. */
export type BrokerConfigInput = {
  readonly [Name in BrokerSettingName]?: NonNullable<Settings[Name]['kafka']> | string
} & { readonly [name: `listener.name.${string}`]: SettingValue | undefined }

export const ALL_BROKER_SETTINGS: ReadonlyMap<string, Setting> = new Map(
  Object.entries<Setting>({ ...BROKER_SETTINGS, ...INERT_BROKER_SETTINGS }),
)

/** Kafka's other names for some durations, with their units in milliseconds. The finest that has a value wins. */
export const COARSER_UNITS = {
  'log.retention.ms': { 'log.retention.minutes': 60_000, 'log.retention.hours': 3_600_000 },
  'log.roll.ms': { 'log.roll.hours': 3_600_000 },
  'log.roll.jitter.ms': { 'log.roll.jitter.hours': 3_600_000 },
  'log.flush.interval.ms': { 'log.flush.scheduler.interval.ms': 1 },
} as const

/** Left at their defaults, these shrink to fit the cluster, so that one node works without settings. */
export const CAPPED_BY_NODES: readonly string[] = [
  'offsets.topic.replication.factor',
  'share.coordinator.state.topic.replication.factor',
  'share.coordinator.state.topic.min.isr',
  'transaction.state.log.replication.factor',
  'transaction.state.log.min.isr',
] satisfies BrokerSettingName[]

/** Names that Kafka hands to its plug-ins, and those of ZooKeeper's time that it now ignores. */
const PASSED_OVER = [
  /^(config\.providers|rsm\.config|rlmm\.config|metrics\.jmx|metrics\.context|zookeeper|password\.encoder)\./,
  /^(inter\.broker\.protocol|log\.message\.format)\.version$/,
  /^(broker\.id\.generation\.enable|reserved\.broker\.max\.id|log\.message\.downconversion\.enable)$/,
]

const DEFAULTS: Readonly<Record<string, SettingValue | null>> = Object.fromEntries(
  [...ALL_BROKER_SETTINGS].map(([name, { kafka }]) => [name, kafka]),
)

/** The setting that a name stands for, behind `listener.name.<listener>.` and a SASL mechanism if it has them. */
export function baseNameOf(name: string): string {
  const rest = /^listener\.name\.[^.]*\.(.*)/.exec(name)?.[1]
  if (rest === undefined) return name
  return /^[^.]*\.(sasl\..*|connections\.max\.reauth\.ms)$/.exec(rest)?.[1] ?? rest
}

export function brokerSettingOf(name: string): Setting | undefined {
  return ALL_BROKER_SETTINGS.get(baseNameOf(name))
}

/** Whether Kafka 4.4 or the mock has a broker setting of this name. */
export function isBrokerSetting(name: string): boolean {
  return brokerSettingOf(name) !== undefined
}

/** All the names of one setting, the one that wins first. */
export function synonymsOf(name: string): string[] {
  for (const [finest, coarser] of Object.entries(COARSER_UNITS)) {
    if (name === finest || Object.hasOwn(coarser, name)) return [finest, ...Object.keys(coarser)]
  }
  return [name]
}

/** One set of texts from several. A later layer replaces a setting under all its names. */
export function overlay(...layers: SettingTexts[]): Map<string, string> {
  const texts = new Map<string, string>()
  for (const layer of layers) {
    for (const name of layer.keys()) for (const synonym of synonymsOf(name)) texts.delete(synonym)
    for (const [name, text] of layer) texts.set(name, text)
  }
  return texts
}

/** The values in force. The texts have been checked. */
export function resolveBrokerConfig(texts: SettingTexts): BrokerConfig {
  const config = { ...DEFAULTS }
  for (const [name, text] of texts) {
    const value = ALL_BROKER_SETTINGS.get(name)?.parse(text.trim()) ?? null
    if (value !== null) config[name] = value
  }
  for (const [finest, coarser] of Object.entries(COARSER_UNITS)) {
    for (const [name, unitMs] of Object.entries(coarser))
      if (config[name] !== null) config[finest] ??= Number(config[name]) * unitMs
  }
  config['log.retention.ms'] = Math.max(-1, Number(config['log.retention.ms']))
  return config as BrokerConfig
}

/** What is wrong with one value, to follow the setting's name. It never quotes the value, which may be a secret. */
export function valueProblem(name: string, text: string): string | null {
  const setting = brokerSettingOf(name)
  return setting?.parse(text.trim()) === null ? `must be ${setting.expected}` : null
}

/** Reads the `config` option. Throws one INVALID_OPTION that names every unknown name and bad value. */
export function readBrokerSettings(input: BrokerConfigInput): Map<string, string> {
  const texts = new Map<string, string>()
  const problems: string[] = []
  let strays = 0
  for (const [name, given] of Object.entries(input)) {
    const setting = brokerSettingOf(name)
    const plain = ['string', 'number', 'boolean', 'bigint'].includes(typeof given)
    let problem: string | null = null
    if (setting === undefined && !PASSED_OVER.some((pattern) => pattern.test(name))) {
      // A password that slipped onto a line of its own is read as a name. The caller can hide only the first problem.
      if (problems.length > 0 && (!name.includes('.') || given === '')) strays++
      else problem = 'is not a setting of Kafka 4.4 or of the mock broker'
    } else if (given !== undefined && plain) {
      texts.set(name, formatSetting(given))
      problem = valueProblem(name, formatSetting(given))
    } else if (given !== undefined) problem = `must be ${setting?.expected ?? 'text'}`
    if (problem !== null) problems.push(`config "${nameOnly(name)}" ${problem}`)
  }
  if (strays > 0) problems.push(`${strays} more of the names are not settings`)
  if (problems.length > 0) throw invalidOption('startMockCluster', problems.join('; '))
  return texts
}

/**
 * The settings that a cluster starts with: those given now, over those of its snapshot, over the mock's own defaults.
 * Throws INVALID_OPTION if one that is given now contradicts another.
 */
export function startingSettings(
  given: SettingTexts,
  saved: SettingTexts,
  { strict, nodes }: { strict: boolean; nodes: number },
): Map<string, string> {
  const own = new Map<string, string>()
  for (const [name, { kafka, test }] of Object.entries<Setting>(BROKER_SETTINGS)) {
    const wanted = strict ? kafka : (test ?? kafka)
    // A cluster of two is there to have a node stopped.
    const cap = name.endsWith('.min.isr') ? Math.max(1, nodes - 1) : nodes
    const value = CAPPED_BY_NODES.includes(name) ? Math.min(Number(wanted), cap) : wanted
    if (value !== kafka && value !== null) own.set(name, formatSetting(value))
  }
  const wanted = resolveBrokerConfig(overlay(own, saved, given))
  for (const { names } of conflictsIn(wanted)) {
    const [value, limit = ''] = names as BrokerSettingName[]
    // Unless the cluster is strict, an upper limit left at its default rises to admit a value that was given.
    if (!strict && value !== undefined && /^group\.\w+\.max\./.test(limit))
      own.set(limit, String(wanted[value]))
    // One of the mock's defaults gives way to Kafka's, rather than refuse what Kafka would accept.
    else for (const name of names) own.delete(name)
  }
  const texts = overlay(own, saved, given)
  const problems = conflictsIn(resolveBrokerConfig(texts))
    .filter(({ names }) => names.flatMap(synonymsOf).some((name) => given.has(name)))
    .map(({ message }) => `config ${message}`)
  if (problems.length > 0) throw invalidOption('startMockCluster', problems.join('; '))
  return texts
}
