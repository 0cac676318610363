import { invalidOption, MAX_INT32, nameOnly } from '@tidemark/shared'
import {
  flag,
  formatSetting,
  int,
  LONG_MAX,
  listOf,
  long,
  oneOf,
  ratio,
  type Setting,
  type SettingValue,
} from './setting.ts'

const MIB = 1024 * 1024
const DAY_MS = 86_400_000

/** Every broker setting, under Kafka's property name. Names that start with `tidemark.` are the mock's own. */
export const BROKER_SETTINGS = {
  'auto.create.topics.enable': flag(true),
  'delete.topic.enable': flag(true),
  'num.partitions': int(1, { min: 1 }),
  'default.replication.factor': int(1, { min: 1, test: 3 }),
  'min.insync.replicas': int(1, { min: 1 }),
  'message.max.bytes': int(1_048_588),
  'compression.type': oneOf('producer', 'uncompressed', 'gzip', 'snappy', 'lz4', 'zstd'),

  'log.cleanup.policy': listOf('delete', ['compact', 'delete']),
  'log.segment.bytes': int(1024 * MIB, { min: MIB }),
  'log.roll.ms': long(7 * DAY_MS, { min: 1 }),
  'log.retention.ms': long(7 * DAY_MS, { min: -1, test: -1 }),
  'log.retention.bytes': long(-1, { min: -1 }),
  'log.retention.check.interval.ms': long(300_000, { min: 1 }),
  'log.cleaner.enable': flag(true),
  'log.cleaner.backoff.ms': long(15_000, { min: 1 }),
  'log.cleaner.delete.retention.ms': long(DAY_MS),
  'log.cleaner.min.cleanable.ratio': ratio(0.5),
  'log.cleaner.min.compaction.lag.ms': long(0),
  'log.cleaner.max.compaction.lag.ms': long(LONG_MAX, { min: 1 }),
  'log.message.timestamp.type': oneOf('CreateTime', 'LogAppendTime'),
  'log.message.timestamp.before.max.ms': long(LONG_MAX),
  'log.message.timestamp.after.max.ms': long(3_600_000, { test: LONG_MAX }),
  'producer.id.expiration.ms': int(DAY_MS, { min: 1 }),
  'producer.id.expiration.check.interval.ms': int(600_000, { min: 1 }),

  'socket.request.max.bytes': int(100 * MIB, { min: 1 }),
  'max.connections': int(MAX_INT32, { test: 10_000 }),
  'connections.max.reauth.ms': long(0),
  'fetch.max.bytes': int(55 * MIB, { min: 1024 }),
  'max.incremental.fetch.session.cache.slots': int(1000),
  'max.request.partition.size.limit': int(2000, { min: 1 }),

  'offsets.topic.num.partitions': int(50, { min: 1 }),
  'offsets.topic.replication.factor': int(3, { min: 1 }),
  'offsets.topic.segment.bytes': int(100 * MIB, { min: MIB }),
  'offsets.retention.minutes': int(10_080, { min: 1 }),
  'offsets.retention.check.interval.ms': long(600_000, { min: 1 }),
  'offset.metadata.max.bytes': int(4096),

  'group.version': int(1, { max: 1 }),
  'group.initial.rebalance.delay.ms': int(3000, { test: 0 }),
  'group.min.session.timeout.ms': int(6000, { test: 1 }),
  'group.max.session.timeout.ms': int(1_800_000),
  'group.max.size': int(MAX_INT32, { min: 1 }),
  'group.consumer.session.timeout.ms': int(45_000, { min: 1 }),
  'group.consumer.min.session.timeout.ms': int(45_000, { min: 1, test: 1 }),
  'group.consumer.max.session.timeout.ms': int(60_000, { min: 1 }),
  'group.consumer.heartbeat.interval.ms': int(5000, { min: 1, test: 100 }),
  'group.consumer.min.heartbeat.interval.ms': int(5000, { min: 1, test: 1 }),
  'group.consumer.max.heartbeat.interval.ms': int(15_000, { min: 1 }),
  'group.consumer.assignment.interval.ms': int(1000, { test: 0 }),
  'group.consumer.max.size': int(MAX_INT32, { min: 1 }),
  'group.consumer.assignors': listOf('uniform,range', ['uniform', 'range']),
  'group.consumer.migration.policy': oneOf('bidirectional', 'upgrade', 'downgrade', 'disabled'),

  'transaction.version': int(2, { max: 2 }),
  'transaction.max.timeout.ms': int(900_000, { min: 1 }),
  'transaction.abort.timed.out.transaction.cleanup.interval.ms': int(10_000, { min: 1 }),
  'transaction.remove.expired.transaction.cleanup.interval.ms': int(3_600_000, { min: 1 }),
  'transactional.id.expiration.ms': int(7 * DAY_MS, { min: 1 }),
  'transaction.partition.verification.enable': flag(true),
  'transaction.state.log.num.partitions': int(50, { min: 1 }),
  'transaction.state.log.replication.factor': int(3, { min: 1 }),
  'transaction.state.log.min.isr': int(2, { min: 1, test: 1 }),

  'tidemark.max.log.bytes': long(2048 * MIB, { min: 1 }),
  'tidemark.max.partitions': int(100_000, { min: 1 }),
  'tidemark.max.decompressed.batch.bytes': int(256 * MIB, { min: 1 }),
  'tidemark.request.journal.size': int(1000),
  'tidemark.coordinator.load.ms': int(0),
  'tidemark.transaction.marker.delay.ms': int(0),
} satisfies Record<string, Setting>

export type BrokerSettingName = keyof typeof BROKER_SETTINGS

/** The value in force for every broker setting. */
export type BrokerConfig = { readonly [Name in BrokerSettingName]: (typeof BROKER_SETTINGS)[Name]['kafka'] }

/** Broker settings under Kafka's property names. A value may also be text, as in a properties file. */
export type BrokerConfigInput = { readonly [Name in BrokerSettingName]?: BrokerConfig[Name] | string } & {
  readonly [Name in keyof typeof COARSER_UNITS]?: number | string
}

/** Kafka's other names for some durations. Where several are given, the finest unit wins. */
const COARSER_UNITS = {
  'log.retention.hours': ['log.retention.ms', 3_600_000],
  'log.retention.minutes': ['log.retention.ms', 60_000],
  'log.roll.hours': ['log.roll.ms', 3_600_000],
} as const

/** Left at their defaults, these shrink to fit the cluster, so that one node works without settings. */
export const CAPPED_BY_NODES: readonly string[] = [
  'default.replication.factor',
  'offsets.topic.replication.factor',
  'transaction.state.log.replication.factor',
  'transaction.state.log.min.isr',
] satisfies BrokerSettingName[]

/** Fills in the defaults. Throws INVALID_OPTION, naming the setting, for an unknown name or a bad value. */
export function resolveBrokerConfig(input: BrokerConfigInput, strict: boolean, nodes: number): BrokerConfig {
  const settings: Record<string, Setting> = BROKER_SETTINGS
  const config: Record<string, SettingValue> = {}
  for (const [name, { kafka, test }] of Object.entries(settings)) {
    const value = strict ? kafka : (test ?? kafka)
    config[name] = CAPPED_BY_NODES.includes(name) ? Math.min(value as number, nodes) : value
  }
  for (const [name, [finer, unitMs]] of Object.entries(COARSER_UNITS)) {
    const given = input[name as keyof typeof COARSER_UNITS]
    if (given === undefined) continue
    const count = parse(name, int(0, { min: finer === 'log.roll.ms' ? 1 : -1 }), given)
    config[finer] = Math.max(-1, count * unitMs)
  }
  for (const [name, given] of Object.entries(input)) {
    if (Object.hasOwn(COARSER_UNITS, name)) continue
    const setting = Object.hasOwn(settings, name) ? settings[name] : undefined
    if (setting === undefined) throw refusal(name, 'is not a setting of the mock broker')
    if (given !== undefined) config[name] = parse(name, setting, given)
  }
  for (const group of ['group', 'group.consumer']) {
    const [min, max] = [`${group}.min.session.timeout.ms`, `${group}.max.session.timeout.ms`]
    if (Number(config[min]) > Number(config[max])) throw refusal(min, `must not be above "${max}"`)
  }
  return config as BrokerConfig
}

function parse<T extends SettingValue>(name: string, setting: Setting<T>, given: SettingValue): T {
  const value = typeof given === 'object' ? null : setting.parse(formatSetting(given).trim())
  if (value === null) throw refusal(name, `must be ${setting.expected}`)
  return value
}

function refusal(name: string, problem: string): Error {
  return invalidOption('startMockCluster', `config "${nameOnly(name)}" ${problem}`)
}
