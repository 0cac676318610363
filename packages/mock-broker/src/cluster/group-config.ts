// The settings that one group can be given, over the broker's.
import type { BrokerConfig } from './broker-config.ts'
import {
  flag,
  int,
  internal,
  listOf,
  long,
  oneOf,
  type Setting,
  type SettingTexts,
  type SettingValue,
  splitList,
  text,
  unset,
  where,
} from './setting.ts'
import { checkSettings, invalidConfig } from './topic-config.ts'

const SETTINGS = {
  'consumer.assignment.interval.ms': int(1000, { min: 0 }),
  'consumer.assignor.offload.enable': internal(flag(true)),
  'consumer.heartbeat.interval.ms': int(5000, { min: 1 }),
  'consumer.session.timeout.ms': int(45_000, { min: 1 }),
  'errors.deadletterqueue.copy.record.enable': flag(false),
  'errors.deadletterqueue.topic.name': where(
    text(''),
    'a name that does not start with "__"',
    (name) => !name.startsWith('__'),
  ),
  'share.assignment.interval.ms': int(1000, { min: 0 }),
  'share.assignor.offload.enable': internal(flag(true)),
  'share.auto.offset.reset': where(
    text('latest'),
    'earliest, latest or by_duration:<PnDTnHnMn.nS>',
    (given) => readOffsetReset(given) !== null,
  ),
  'share.delivery.count.limit': int(5, { min: 2 }),
  'share.heartbeat.interval.ms': int(5000, { min: 1 }),
  'share.isolation.level': oneOf('read_uncommitted', 'read_committed'),
  'share.partition.max.record.locks': int(2000, { min: 100 }),
  'share.record.lock.duration.ms': int(30_000, { min: 1000 }),
  'share.renew.acknowledge.enable': flag(true),
  'share.session.timeout.ms': int(45_000, { min: 1 }),
  'streams.acceptable.recovery.lag': internal(long(10_000, { min: 0 })),
  'streams.assignment.interval.ms': int(1000, { min: 0 }),
  'streams.assignor.name': unset(oneOf('sticky')),
  'streams.assignor.offload.enable': internal(flag(true)),
  'streams.heartbeat.interval.ms': int(5000, { min: 1 }),
  'streams.initial.rebalance.delay.ms': int(3000, { min: 0 }),
  'streams.num.standby.replicas': int(0, { min: 0 }),
  'streams.num.warmup.replicas': internal(int(2, { min: 0 })),
  'streams.rack.aware.assignment.tags': listOf(''),
  'streams.session.timeout.ms': int(45_000, { min: 1 }),
  'streams.task.offset.interval.ms': internal(int(60_000, { min: 1 })),
} satisfies Record<string, Setting>

export const GROUP_SETTINGS: ReadonlyMap<string, Setting> = new Map(Object.entries<Setting>(SETTINGS))

/** The settings in force for a group. */
export type GroupConfig = { readonly [Name in keyof typeof SETTINGS]: (typeof SETTINGS)[Name]['kafka'] }

/** Where a share group starts in a partition: at an end, or at the records of the last `durationMs`. */
export type ShareOffsetReset = 'earliest' | 'latest' | { durationMs: number }

type Values = Readonly<Record<string, SettingValue | null | undefined>>

const ISO_DURATION =
  /^([-+]?)P(?=.)(?:([-+]?\d+)D)?(?:T(?=.)(?:([-+]?\d+)H)?(?:([-+]?\d+)M)?(?:([-+]?\d+(?:[.,]\d{0,9})?)S)?)?$/i

/** The broker setting that is a group setting's default, if the broker has one of that name. */
export function groupParentOf(name: string): string {
  return name === 'streams.assignor.name' ? 'group.streams.assignors' : `group.${name}`
}

/** Reads the value of `share.auto.offset.reset`. */
export function shareOffsetReset(value: string): ShareOffsetReset {
  return readOffsetReset(value) ?? 'latest'
}

/** Throws INVALID_CONFIG, naming the setting, for an unknown name or a value that Kafka refuses. */
export function checkGroupOverrides(broker: BrokerConfig, overrides: SettingTexts): void {
  checkSettings('Group', GROUP_SETTINGS, overrides)
  const tags = splitList(overrides.get('streams.rack.aware.assignment.tags')?.trim() ?? '')
  if (new Set(tags).size < tags.length)
    throw invalidConfig('Group config "streams.rack.aware.assignment.tags" must not repeat a tag')
  for (const [name, given] of overrides) {
    const { min, max } = boundsOf(broker, name)
    if (Number(given) < min || Number(given) > max)
      throw invalidConfig(`Group config "${name}" must be from ${min} to ${max}, the broker's limits`)
  }
  const config = resolveGroupConfig(broker, overrides)
  for (const type of ['consumer', 'share', 'streams'] as const) {
    const [heartbeat, session] = [`${type}.heartbeat.interval.ms`, `${type}.session.timeout.ms`] as const
    if ((overrides.has(heartbeat) || overrides.has(session)) && config[session] <= config[heartbeat])
      throw invalidConfig(`Group config "${session}" must be above "${heartbeat}"`)
  }
}

/** A group's own value that the broker's limits have since left outside counts as the nearest limit. */
export function resolveGroupConfig(broker: BrokerConfig, overrides: SettingTexts): GroupConfig {
  const config: Record<string, SettingValue | null> = {}
  for (const [name, setting] of GROUP_SETTINGS) {
    const given = overrides.get(name)
    const own = given === undefined ? null : setting.parse(given.trim())
    const { min, max } = boundsOf(broker, name)
    const value = typeof own === 'number' ? Math.min(max, Math.max(min, own)) : own
    config[name] = value ?? (broker as Values)[groupParentOf(name)] ?? setting.kafka
  }
  return config as GroupConfig
}

/** Kafka stores a limited number that has a space around it, and then fails to apply any of the group's settings. */
export function unreadableOverride(broker: BrokerConfig, overrides: SettingTexts): string | undefined {
  const isLimited = (name: string): boolean => Object.values(boundsOf(broker, name)).some(Number.isFinite)
  return [...overrides].find(([name, given]) => given !== given.trim() && isLimited(name))?.[0]
}

function boundsOf(broker: Values, name: string): { min: number; max: number } {
  const limit = (end: string): SettingValue | null | undefined =>
    broker[`group.${name.replace(/\.(num\.)?/, `.${end}.`)}`]
  return { min: Number(limit('min') ?? -Infinity), max: Number(limit('max') ?? Infinity) }
}

function readOffsetReset(value: string): ShareOffsetReset | null {
  if (value === 'earliest' || value === 'latest') return value
  const match = value.startsWith('by_duration:')
    ? ISO_DURATION.exec(value.slice('by_duration:'.length))
    : null
  if (match === null) return null
  const [days = 0, hours = 0, minutes = 0, seconds = 0] = match
    .slice(2)
    .map((part) => Number(part?.replace(',', '.') ?? 0))
  const durationMs = (match[1] === '-' ? -1000 : 1000) * (((days * 24 + hours) * 60 + minutes) * 60 + seconds)
  return durationMs < 0 ? null : { durationMs: Math.floor(Math.abs(durationMs)) }
}
