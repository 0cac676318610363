// What a retry or dead-letter topic must be like, so that a copy in it is as safe as its source. No I/O.
import type { RetryOptions } from './retry-policy.ts'

/** The least time for which a retry is kept once it is due: what an outage of the group may last. */
const RETRY_RETENTION_MS = 14 * 24 * 3_600_000
/** Well above Kafka's default of 1 MiB, so that few copies need the limit raised. */
const MAX_MESSAGE_BYTES = 8 * 1024 * 1024
/** More than a batch's own fields and the retry headers take, with the longest group id. */
export const HEADROOM_BYTES: number = 64 * 1024

export const SAFETY_CONFIGS = [
  'cleanup.policy',
  'retention.ms',
  'retention.bytes',
  'max.message.bytes',
  'min.insync.replicas',
] as const
type ConfigName = (typeof SAFETY_CONFIGS)[number]

/** A topic as the cluster describes it. */
export interface TopicFacts {
  readonly replicas: number
  /** Empty if this user may not see the configs. `own` is false for a value that is the broker's default. */
  readonly config: Partial<Record<ConfigName, { readonly value: string; readonly own: boolean }>>
}

/** What the safest source offers in each respect. Infinity is no limit, and 0 is not known. */
export interface SourceSafety {
  readonly replicas: number
  readonly minInSync: number
  readonly retentionMs: number
  readonly retentionBytes: number
  readonly maxMessageBytes: number
}

/** What one topic is for. */
export interface Purpose {
  /** Null for dead letters. */
  readonly delayMs: number | null
  readonly source: SourceSafety
  /** Null for a replay log, which no option concerns. */
  readonly options: RetryOptions | null
}

/** One way in which an existing topic is less safe than it should be. */
export interface Shortfall {
  /** Completes `Topic "x" …`, and ends with what to do. */
  readonly problem: string
  /** The change that Tidemark may make itself. Null where that would overrule somebody's choice. */
  readonly mend: Readonly<Record<string, string | number>> | null
  /** Whether the topic may be used as it is. */
  readonly tolerable: boolean
}

export function sourceSafety(sources: readonly TopicFacts[]): SourceSafety {
  const most = (of: (source: TopicFacts) => number | null): number =>
    sources.reduce((found, source) => Math.max(found, of(source) ?? 0), 0)
  const kept = (source: TopicFacts, name: ConfigName): number | null =>
    source.config['cleanup.policy']?.value.includes('delete') === false ? Infinity : limit(source, name)
  return {
    replicas: most(({ replicas }) => replicas),
    minInSync: most((source) => limit(source, 'min.insync.replicas')),
    retentionMs: most((source) => kept(source, 'retention.ms')),
    retentionBytes: most((source) => kept(source, 'retention.bytes')),
    maxMessageBytes: most((source) => limit(source, 'max.message.bytes')),
  }
}

/** The settings of a topic that is to be created. */
export function safeSettings(
  purpose: Purpose,
  brokers: number,
): { replicationFactor: number | undefined; config: Record<string, string | number> } {
  const { source, options } = purpose
  // A pattern may match no topic yet. The broker's default is never below a single replica.
  const replicas = source.replicas || Math.min(brokers, 3)
  const replicationFactor = options?.replicationFactor ?? (replicas > 1 ? replicas : undefined)
  const minInSync = Math.min(source.minInSync, replicationFactor ?? 0)
  return {
    replicationFactor,
    config: {
      'cleanup.policy': 'delete',
      'retention.ms': asConfig(retentionMs(purpose).wanted),
      'retention.bytes': -1,
      'max.message.bytes': wantedMessageBytes(source),
      ...(minInSync > 0 ? { 'min.insync.replicas': minInSync } : {}),
    },
  }
}

/** Whether the topic has the settings that every release gives to the topics it creates. */
export function hasOurSettings(topic: TopicFacts): boolean {
  const names = ['cleanup.policy', 'retention.ms', 'max.message.bytes'] as const
  return (
    names.every((name) => topic.config[name]?.own) &&
    (limit(topic, 'max.message.bytes') ?? 0) >= MAX_MESSAGE_BYTES
  )
}

export function shortfalls(topic: TopicFacts, purpose: Purpose): Shortfall[] {
  const { source, options, delayMs } = purpose
  const found: Shortfall[] = []
  const inherited = (name: ConfigName): boolean => topic.config[name]?.own === false
  const below = (name: ConfigName, least: number): boolean => (limit(topic, name) ?? Infinity) < least
  const orAccept = (option: string): string => (options ? `, or accept that with retry.${option}` : '')
  const add = (name: ConfigName, to: string | number, mendable: boolean, harm: string, or = ''): void => {
    const problem = `has ${name}=${topic.config[name]?.value}, ${harm}: set it to ${to}${or}`
    found.push({ problem, mend: mendable ? { [name]: to } : null, tolerable: false })
  }

  if (topic.replicas < Math.min(source.replicas, options?.replicationFactor ?? Infinity)) {
    const problem =
      `has a replication factor of ${topic.replicas}, and a topic that the group reads has ${source.replicas}: ` +
      `add replicas with kafka-reassign-partitions${orAccept(`replicationFactor: ${topic.replicas}`)}`
    found.push({ problem, mend: null, tolerable: false })
  }
  if (topic.config['cleanup.policy']?.value.includes('compact')) {
    add('cleanup.policy', 'delete', inherited('cleanup.policy'), 'which drops all but one record of each key')
  }

  const { least, wanted } = retentionMs(purpose)
  const keptMs = limit(topic, 'retention.ms') ?? Infinity
  const setByUs = hasOurSettings(topic) && keptMs === RETRY_RETENTION_MS + (delayMs ?? 0)
  if (keptMs < least) {
    const or = keptMs < 2 * (delayMs ?? 0) ? '' : orAccept(`retentionMs: ${keptMs}`)
    const mendable = setByUs || inherited('retention.ms')
    add('retention.ms', asConfig(wanted), mendable, 'so records can expire unread', or)
  } else if (setByUs && keptMs < wanted) {
    const problem = 'keeps copies for less time than their source does'
    found.push({ problem, mend: { 'retention.ms': asConfig(wanted) }, tolerable: true })
  }
  const forever = delayMs === null && options?.retentionMs === undefined
  if (below('retention.bytes', forever ? Infinity : source.retentionBytes)) {
    add('retention.bytes', -1, inherited('retention.bytes'), 'so records can be deleted unread')
  }

  if (below('max.message.bytes', source.maxMessageBytes)) {
    add('max.message.bytes', wantedMessageBytes(source), true, 'less than a topic that the group reads')
  }
  const minInSync = Math.min(source.minInSync, topic.replicas)
  if (below('min.insync.replicas', minInSync)) {
    const mendable = inherited('min.insync.replicas') || hasOurSettings(topic)
    add('min.insync.replicas', minInSync, mendable, 'less than a topic that the group reads')
  }
  return found
}

/** What a new topic gets, and the least that an existing one must have. */
function retentionMs({ delayMs, source, options }: Purpose): { wanted: number; least: number } {
  const chosen = options?.retentionMs
  if (delayMs === null) return { wanted: chosen ?? Infinity, least: chosen ?? Infinity }
  const least = Math.max(chosen ?? Math.min(source.retentionMs, RETRY_RETENTION_MS), 2 * delayMs)
  const afterDue = chosen ?? Math.max(source.retentionMs, RETRY_RETENTION_MS)
  return { wanted: Math.max(delayMs + afterDue, least), least }
}

function wantedMessageBytes({ maxMessageBytes }: SourceSafety): number {
  return Math.min(Math.max(MAX_MESSAGE_BYTES, maxMessageBytes + HEADROOM_BYTES), 2 ** 31 - 1)
}

function limit({ config }: TopicFacts, name: ConfigName): number | null {
  const value = Number(config[name]?.value)
  if (Number.isNaN(value)) return null
  return value < 0 || value > Number.MAX_SAFE_INTEGER ? Infinity : value
}

function asConfig(value: number): number {
  return value > Number.MAX_SAFE_INTEGER ? -1 : value
}
