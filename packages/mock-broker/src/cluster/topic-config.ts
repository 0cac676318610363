import { KafkaError } from '@tidemark/shared'
import { ALL_BROKER_SETTINGS, type BrokerConfig, type BrokerSettingName } from './broker-config.ts'
import {
  flag,
  int,
  internal,
  LONG_MAX,
  long,
  type Setting,
  type SettingTexts,
  type SettingValue,
  splitList,
  text,
  unset,
  where,
} from './setting.ts'

/** The topic settings that the mock acts on, each with the broker setting that is its default. */
export const INHERITED_SETTINGS = {
  'cleanup.policy': 'log.cleanup.policy',
  'compression.type': 'compression.type',
  'delete.retention.ms': 'log.cleaner.delete.retention.ms',
  'index.interval.bytes': 'log.index.interval.bytes',
  'max.compaction.lag.ms': 'log.cleaner.max.compaction.lag.ms',
  'max.decompressed.message.bytes': 'max.decompressed.message.bytes',
  'max.message.bytes': 'message.max.bytes',
  'message.timestamp.after.max.ms': 'log.message.timestamp.after.max.ms',
  'message.timestamp.before.max.ms': 'log.message.timestamp.before.max.ms',
  'message.timestamp.type': 'log.message.timestamp.type',
  'min.cleanable.dirty.ratio': 'log.cleaner.min.cleanable.ratio',
  'min.compaction.lag.ms': 'log.cleaner.min.compaction.lag.ms',
  'min.insync.replicas': 'min.insync.replicas',
  'retention.bytes': 'log.retention.bytes',
  'retention.ms': 'log.retention.ms',
  'segment.bytes': 'log.segment.bytes',
  'segment.ms': 'log.roll.ms',
} as const satisfies Record<string, BrokerSettingName>

/** Every topic setting whose default is a broker setting. */
export const TOPIC_PARENTS: Readonly<Record<string, BrokerSettingName>> = {
  ...INHERITED_SETTINGS,
  'compression.gzip.level': 'compression.gzip.level',
  'compression.lz4.level': 'compression.lz4.level',
  'compression.zstd.level': 'compression.zstd.level',
  'file.delete.delay.ms': 'log.segment.delete.delay.ms',
  'flush.messages': 'log.flush.interval.messages',
  'flush.ms': 'log.flush.interval.ms',
  'local.retention.bytes': 'log.local.retention.bytes',
  'local.retention.ms': 'log.local.retention.ms',
  preallocate: 'log.preallocate',
  'remote.copy.lag.bytes': 'log.remote.copy.lag.bytes',
  'remote.copy.lag.ms': 'log.remote.copy.lag.ms',
  'segment.index.bytes': 'log.index.size.max.bytes',
  'segment.jitter.ms': 'log.roll.jitter.ms',
  'unclean.leader.election.enable': 'unclean.leader.election.enable',
}

const WEEK_MS = 604_800_000

const THROTTLED_REPLICAS = where(
  { ...text(''), type: 'list', parse: (given) => splitList(given).join(',') },
  '* or a comma-separated list of partition:broker pairs',
  (list) => list === '*' || splitList(list).every((item) => /^(\d+:\d+)?$/.test(item)),
)

export const TOPIC_SETTINGS: ReadonlyMap<string, Setting> = new Map([
  ...Object.entries(TOPIC_PARENTS).map(([name, parent]): [string, Setting] => [
    name,
    ALL_BROKER_SETTINGS.get(parent) as Setting,
  ]),
  // A topic's durations have narrower ranges than the broker's.
  ['flush.ms', long(LONG_MAX, { min: 0 })],
  ['retention.ms', long(WEEK_MS, { min: -1 })],
  ['segment.jitter.ms', long(0, { min: 0 })],
  ['segment.ms', long(WEEK_MS, { min: 1 })],
  ['errors.deadletterqueue.group.enable', flag(false)],
  ['follower.replication.throttled.replicas', THROTTLED_REPLICAS],
  ['internal.segment.bytes', internal(unset(int(0)))],
  ['leader.replication.throttled.replicas', THROTTLED_REPLICAS],
  ['remote.log.copy.disable', flag(false)],
  ['remote.log.delete.on.disable', flag(false)],
  ['remote.storage.enable', flag(false)],
])

type Inherited = typeof INHERITED_SETTINGS

/** The settings in force for a topic. */
export type TopicConfig = { readonly [Name in keyof Inherited]: BrokerConfig[Inherited[Name]] } & {
  readonly compacts: boolean
  readonly deletes: boolean
}

/** The settings given to one topic, as text. */
export type TopicOverrides = SettingTexts

/** Throws INVALID_CONFIG, naming the setting, for an unknown name or a value that Kafka refuses. */
export function checkTopicOverrides(broker: BrokerConfig, overrides: TopicOverrides): void {
  checkSettings('Topic', TOPIC_SETTINGS, overrides)
  const config = resolveTopicConfig(broker, overrides)
  if (config['min.compaction.lag.ms'] > config['max.compaction.lag.ms']) {
    throw invalidConfig('Topic config "min.compaction.lag.ms" must not be above "max.compaction.lag.ms"')
  }
  if (overrides.get('remote.storage.enable')?.trim().toLowerCase() !== 'true') return
  if (!broker['remote.log.storage.system.enable'])
    throw invalidConfig('Topic config "remote.storage.enable" needs "remote.log.storage.system.enable"')
  if (config.compacts)
    throw invalidConfig('Topic config "remote.storage.enable" is not for a compacted topic')
}

export function resolveTopicConfig(broker: BrokerConfig, overrides: TopicOverrides): TopicConfig {
  const own = (name: string): SettingValue | null | undefined => {
    const given = overrides.get(name)
    return given === undefined ? null : TOPIC_SETTINGS.get(name)?.parse(given.trim())
  }
  const values: Record<string, SettingValue> = {}
  for (const [name, parent] of Object.entries(INHERITED_SETTINGS)) values[name] = own(name) ?? broker[parent]
  values['segment.bytes'] = own('internal.segment.bytes') ?? Number(values['segment.bytes'])
  const policies = splitList(String(values['cleanup.policy']))
  return Object.assign(values, {
    compacts: policies.includes('compact'),
    deletes: policies.includes('delete'),
  }) as unknown as TopicConfig
}

/** Throws INVALID_CONFIG for the first name that is not among the settings, or value that its setting refuses. */
export function checkSettings(
  owner: string,
  settings: ReadonlyMap<string, Setting>,
  texts: SettingTexts,
): void {
  for (const [name, given] of texts) {
    const setting = settings.get(name)
    if (setting === undefined)
      throw invalidConfig(`Unknown ${owner.toLowerCase()} config name: ${name.slice(0, 200)}`)
    if (setting.parse(given.trim()) === null)
      throw invalidConfig(`${owner} config "${name}" must be ${setting.expected}`)
  }
}

export function invalidConfig(message: string): KafkaError {
  return new KafkaError('INVALID_CONFIG', message)
}
