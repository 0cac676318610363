// Which broker settings Kafka lets a running cluster change, and how far.
import { KafkaError, nameOnly } from '@tidemark/shared'
import { ALL_BROKER_SETTINGS, type BrokerConfig, baseNameOf, valueProblem } from './broker-config.ts'
import { conflictsIn } from './broker-conflicts.ts'
import { type SettingTexts, type SettingValue, splitList } from './setting.ts'
import { TOPIC_PARENTS } from './topic-config.ts'

/** These change only under the prefix of a listener. */
const KEY_STORES = /^ssl\.(key\.password|keystore\.|truststore\.)/

/** A pool of threads can at most double or halve in one change. */
const THREAD_POOLS = [
  'background.threads',
  'log.cleaner.threads',
  'num.io.threads',
  'num.network.threads',
  'num.recovery.threads.per.data.dir',
  'num.replica.fetchers',
  'remote.log.manager.copier.thread.pool.size',
  'remote.log.manager.expiration.thread.pool.size',
  'remote.log.manager.follower.thread.pool.size',
  'remote.log.reader.threads',
]

const CLUSTER_WIDE: ReadonlySet<string> = new Set([
  ...Object.values(TOPIC_PARENTS),
  ...THREAD_POOLS,
  ...['consumer', 'share', 'streams'].flatMap((type) => [
    `group.${type}.assignment.interval.ms`,
    `group.${type}.assignor.offload.enable`,
  ]),
  'config.providers',
  'errors.deadletterqueue.auto.create.topics.enable',
  'errors.deadletterqueue.topic.name.prefix',
  'follower.fetch.last.tiered.offset.enable',
  'follower.replication.throttled.rate',
  'group.coordinator.cached.buffer.max.bytes',
  'leader.replication.throttled.rate',
  'log.cleaner.backoff.ms',
  'log.cleaner.dedupe.buffer.size',
  'log.cleaner.io.buffer.load.factor',
  'log.cleaner.io.buffer.size',
  'log.cleaner.io.max.bytes.per.second',
  'max.connection.creation.rate',
  'max.connections',
  'max.connections.per.ip',
  'max.connections.per.ip.overrides',
  'metric.reporters',
  'producer.id.expiration.ms',
  'remote.fetch.max.wait.ms',
  'remote.list.offsets.request.timeout.ms',
  'remote.log.index.file.cache.total.size.bytes',
  'remote.log.manager.copy.max.bytes.per.second',
  'remote.log.manager.fetch.max.bytes.per.second',
  'replica.alter.log.dirs.io.max.bytes.per.second',
  'share.coordinator.cached.buffer.max.bytes',
  'transaction.partition.verification.enable',
])

const FOR_ONE_BROKER = [
  KEY_STORES,
  /^(cordoned\.log\.dirs|listeners|listener\.security\.protocol\.map|principal\.builder\.class)$/,
  /^sasl\.(enabled\.mechanisms|jaas\.config|kerberos\..*|login\.refresh\..*|mechanism\.inter\.broker\.protocol)$/,
  /^ssl\.(?!allow\.|principal\.)/,
]

const ASSIGNMENT_INTERVAL = /^group\.(consumer|share|streams)\.assignment\.interval\.ms$/

const LISTENER_LIMITS = ['max.connections', 'max.connection.creation.rate', 'num.network.threads']

/** Whether a running broker takes a new value under this very name. */
export function isDynamic(name: string): boolean {
  return (
    CLUSTER_WIDE.has(name) ||
    (ALL_BROKER_SETTINGS.has(name) && FOR_ONE_BROKER.some((each) => each.test(name)))
  )
}

/** Throws INVALID_REQUEST unless these can be the dynamic settings of one broker, or the defaults of all. */
export function checkDynamicSettings(texts: SettingTexts, forOneBroker: boolean): void {
  for (const [name, text] of texts) {
    const base = baseNameOf(name)
    if (ALL_BROKER_SETTINGS.has(name) && !isDynamic(name))
      throw refusal(name, 'cannot change while the broker runs')
    if (ALL_BROKER_SETTINGS.has(name) && KEY_STORES.test(name))
      throw refusal(name, 'can change only for one listener, as "listener.name.<listener>.ssl…"')
    const problem = isDynamic(base) ? valueProblem(name, text) : null
    if (problem !== null) throw refusal(name, problem)
    const items =
      isDynamic(base) && ALL_BROKER_SETTINGS.get(base)?.type === 'list' ? splitList(text.trim()) : []
    if (new Set(items).size < items.length) throw refusal(name, 'must not repeat an item')
    const clusterWide =
      base === name ? CLUSTER_WIDE.has(name) || !isDynamic(name) : LISTENER_LIMITS.includes(base)
    if (!forOneBroker && !clusterWide) throw refusal(name, 'can change only for one broker, named by its id')
  }
}

/** Throws INVALID_REQUEST unless a running broker can go from one set of values to the other. */
export function checkTransition(before: BrokerConfig, after: BrokerConfig): void {
  const [old, next]: Readonly<Record<string, SettingValue | null>>[] = [before, after]
  const conflict = conflictsIn(after).find(({ names }) => names.some((name) => old?.[name] !== next?.[name]))
  if (conflict !== undefined) throw new KafkaError('INVALID_REQUEST', `Broker config ${conflict.message}`)
  for (const name of THREAD_POOLS) {
    const [from, to] = [Number(old?.[name]), Number(next?.[name])]
    if (to !== from && (to < Math.max(1, Math.floor(from / 2)) || to > from * 2))
      throw refusal(name, `can at most be halved or doubled in one change, from ${from}`)
  }
  for (const unit of ['ms', 'bytes'] as const) {
    const [total, local] = [after[`log.retention.${unit}`], after[`log.local.retention.${unit}`]]
    if (total > -1 && (local === -1 || local > total))
      throw refusal(`log.local.retention.${unit}`, `must not be above "log.retention.${unit}"`)
    const kept = local === -2 ? total : local
    if (kept >= 0 && after[`log.remote.copy.lag.${unit}`] > kept)
      throw refusal(`log.remote.copy.lag.${unit}`, 'must not be above the local retention')
  }
  const directories = splitList(after['log.dirs'] ?? after['log.dir'])
  const cordoned = after['cordoned.log.dirs']
  if (cordoned !== '*' && splitList(cordoned).some((directory) => !directories.includes(directory)))
    throw refusal('cordoned.log.dirs', 'must list directories of "log.dirs"')
}

/** Kafka stores an assignment interval that has a space around it, and then fails to apply any of a broker's settings. */
export function unreadableSetting(texts: SettingTexts): string | undefined {
  return [...texts].find(([name, text]) => ASSIGNMENT_INTERVAL.test(name) && text !== text.trim())?.[0]
}

function refusal(name: string, problem: string): KafkaError {
  return new KafkaError('INVALID_REQUEST', `Broker config "${nameOnly(name).slice(0, 200)}" ${problem}`)
}
