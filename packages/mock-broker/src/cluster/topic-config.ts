import { KafkaError } from '@tidemark/shared'
import { BROKER_SETTINGS, type BrokerConfig, type BrokerSettingName } from './broker-config.ts'
import { flag, int, LONG_MAX, listOf, long, type Setting, type SettingValue, splitList } from './setting.ts'

/** The topic settings that the mock acts on, each with the broker setting that is its default. */
export const INHERITED_SETTINGS = {
  'cleanup.policy': 'log.cleanup.policy',
  'compression.type': 'compression.type',
  'delete.retention.ms': 'log.cleaner.delete.retention.ms',
  'max.compaction.lag.ms': 'log.cleaner.max.compaction.lag.ms',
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

/** Settings for disks, replication, tiering and the like. They are checked, kept and described, and change nothing. */
export const INERT_SETTINGS: Record<string, Setting> = {
  'compression.gzip.level': int(-1, { min: -1, max: 9 }),
  'compression.lz4.level': int(9, { min: 1, max: 17 }),
  'compression.zstd.level': int(3, { min: -131_072, max: 22 }),
  'errors.deadletterqueue.group.enable': flag(false),
  'file.delete.delay.ms': long(60_000),
  'flush.messages': long(LONG_MAX, { min: 1 }),
  'flush.ms': long(LONG_MAX),
  'follower.replication.throttled.replicas': listOf(''),
  'index.interval.bytes': int(4096),
  'leader.replication.throttled.replicas': listOf(''),
  'local.retention.bytes': long(-2, { min: -2 }),
  'local.retention.ms': long(-2, { min: -2 }),
  'max.decompressed.message.bytes': int(2_147_483_639, { min: 1 }),
  preallocate: flag(false),
  'remote.copy.lag.bytes': long(-1, { min: -1 }),
  'remote.copy.lag.ms': long(0, { min: -1 }),
  'remote.log.copy.disable': flag(false),
  'remote.log.delete.on.disable': flag(false),
  'remote.storage.enable': flag(false),
  'segment.index.bytes': int(10_485_760, { min: 4 }),
  'segment.jitter.ms': long(0),
  'unclean.leader.election.enable': flag(false),
}

type Inherited = typeof INHERITED_SETTINGS

/** The settings in force for a topic. */
export type TopicConfig = { readonly [Name in keyof Inherited]: BrokerConfig[Inherited[Name]] } & {
  readonly compacts: boolean
  readonly deletes: boolean
}

/** The settings given to one topic, as text. */
export type TopicOverrides = ReadonlyMap<string, string>

export const TOPIC_SETTINGS: ReadonlyMap<string, Setting> = new Map([
  ...Object.entries(INHERITED_SETTINGS).map(([name, parent]): [string, Setting] => [
    name,
    BROKER_SETTINGS[parent],
  ]),
  ...Object.entries(INERT_SETTINGS),
])

/** Throws INVALID_CONFIG, naming the setting, for an unknown name or a bad value. */
export function resolveTopicConfig(broker: BrokerConfig, overrides: TopicOverrides): TopicConfig {
  const values: Record<string, SettingValue> = {}
  for (const [name, parent] of Object.entries(INHERITED_SETTINGS)) values[name] = broker[parent]
  for (const [name, text] of overrides) {
    const setting = TOPIC_SETTINGS.get(name)
    if (setting === undefined) throw invalidConfig(`Unknown topic config name: ${name.slice(0, 200)}`)
    const value = setting.parse(text.trim())
    if (value === null) throw invalidConfig(`Topic config "${name}" must be ${setting.expected}`)
    values[name] = value
  }
  if (Number(values['min.compaction.lag.ms']) > Number(values['max.compaction.lag.ms'])) {
    throw invalidConfig('Topic config "min.compaction.lag.ms" must not be above "max.compaction.lag.ms"')
  }
  const policies = splitList(String(values['cleanup.policy']))
  return Object.assign(values, {
    compacts: policies.includes('compact'),
    deletes: policies.includes('delete'),
  }) as unknown as TopicConfig
}

export function invalidConfig(message: string): KafkaError {
  return new KafkaError('INVALID_CONFIG', message)
}
