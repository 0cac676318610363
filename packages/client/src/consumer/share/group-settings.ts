// A share group's start point, isolation and delivery limit are settings on the broker, not fields of a request. Kafka's
// defaults skip what a topic already holds, deliver aborted records, and drop a record after five deliveries.
import { apis, ErrorCode, KafkaError, messageOf } from '@tidemark/shared'
import { alterConfigs, type ConfigEntry, describeConfigs, describeConfigsAt } from '../../admin/configs.ts'
import { onCoordinator } from '../../admin/on-coordinator.ts'
import { abortable } from '../../async/signals.ts'
import { brokerError, restate } from '../../cluster/broker-error.ts'
import { isRefusal } from '../../retry/prepare-topics.ts'
import type { ShareContext } from './share-context.ts'

const START = 'share.auto.offset.reset'
const ISOLATION = 'share.isolation.level'
const LIMIT = 'share.delivery.count.limit'
const RENEWAL = 'share.renew.acknowledge.enable'
const LOCKS = 'share.partition.max.record.locks'
const KAFKA_LIMIT = 5
const KAFKA_LOCKS = 2000
/** The most that a broker lets a group ask for, unless its operator has changed that. */
const USUAL_MOST_DELIVERIES = 10
/** Each is one more chance to write a record's dead letter, should a member die with the record in hand. */
const SPARE_DELIVERIES = 6

export interface GroupSettings {
  /** `'earliest'`, `'latest'` or a duration, and null if that is unknown. */
  readonly start: string | null
  readonly startsAtEarliest: boolean
  readonly renews: boolean
  /** How many records of a partition all members together can hold. */
  readonly mostLocks: number
  /** The last delivery that reaches the program. It is below the broker's limit. */
  readonly maxAttempts: number
}

type Entries = ReadonlyMap<string, ConfigEntry>

/** Throws unless the cluster has share groups with the renewal of locks and an exact record limit. */
export function requireShareGroups({ cluster, settings }: ShareContext, signal: AbortSignal): Promise<void> {
  const { groupId } = settings
  return onCoordinator(
    cluster,
    groupId,
    `join share group "${groupId}"`,
    async (broker, attempt) => {
      const versions = await abortable(cluster.general.connection(broker).ready(), attempt)
      const isOld = versions.find(apis.ShareFetch, { minVersion: 2 }) === null
      if (!isOld && versions.feature('share.version') > 0) return
      const errorMessage = isOld
        ? "share groups need Kafka 4.2 or later. On this cluster, use pushConsumer with ordering: 'none'"
        : 'the cluster has share groups switched off. Turn them on with: kafka-features.sh upgrade --feature share.version=1'
      throw brokerError(ErrorCode.UNSUPPORTED_VERSION, `join share group "${groupId}"`, {
        errorMessage,
        groupId,
      })
    },
    { signal },
  )
}

/** Gives the group the settings that the options ask for, and safe ones where its operator has chosen none. */
export async function settleGroup(context: ShareContext, signal: AbortSignal): Promise<GroupSettings> {
  const { configureGroup, startFrom, isolation, policy } = context.settings
  const attempts = policy.delaysMs.length + 1
  let entries = await read(context, signal)
  if (configureGroup) {
    const isOpen = (name: string): boolean => entries.get(name)?.source !== 'group'
    const changes = Object.entries<string | undefined>({
      [START]: startFrom ?? (isOpen(START) ? 'earliest' : undefined),
      [ISOLATION]: isolation ?? (isOpen(ISOLATION) ? 'read_committed' : undefined),
    }).filter((change): change is [string, string] => change[1] !== undefined)
    // A choice that equals Kafka's default is stored too, or a member without the option would replace it.
    for (const [name, value] of changes) {
      const isSo = entries.get(name)?.value === value
      if (!isSo || isOpen(name)) await write(context, name, value, isSo, signal)
    }
    const limit = Number(entries.get(LIMIT)?.value ?? Number.POSITIVE_INFINITY)
    const wanted =
      isOpen(LIMIT) || limit <= attempts ? [attempts + SPARE_DELIVERIES, USUAL_MOST_DELIVERIES] : []
    for (const more of new Set(wanted.filter((each) => each > limit && each > attempts)))
      if (await write(context, LIMIT, String(more), true, signal)) break
    entries = await read(context, signal)
  }
  return {
    start: entries.get(START)?.value ?? null,
    startsAtEarliest: entries.get(START)?.value === 'earliest',
    renews: entries.get(RENEWAL)?.value !== 'false',
    mostLocks: Number(entries.get(LOCKS)?.value ?? KAFKA_LOCKS),
    maxAttempts: attemptsWithin(context, await deliveryLimit(context, entries, signal)),
  }
}

async function read({ cluster, settings }: ShareContext, signal: AbortSignal): Promise<Entries> {
  try {
    const entries = await describeConfigs(cluster, { group: settings.groupId }, { signal })
    return new Map(entries.map((entry) => [entry.name, entry]))
  } catch (error) {
    if (!isRefusal(error)) throw error
    if (!settings.configureGroup) return new Map()
    throw restate(error, `${error.message}. ${advice('DescribeConfigs and AlterConfigs')}`)
  }
}

/** Resolves once every broker has the setting, since the first fetch fixes a partition's start. False if it is refused. */
async function write(
  { cluster, logger, settings: { groupId } }: ShareContext,
  name: string,
  value: string,
  mayBeRefused: boolean,
  signal: AbortSignal,
): Promise<boolean> {
  const group = { group: groupId }
  try {
    await alterConfigs(cluster, group, { [name]: value }, { signal })
  } catch (err) {
    if (!isRefusal(err)) throw err
    const message = `Could not set ${name}=${value} on share group "${groupId}". ${messageOf(err)}`
    if (!mayBeRefused) throw restate(err, `${message}. ${advice('AlterConfigs')}`)
    logger[name === LIMIT ? 'warn' : 'debug']({ groupId, err }, message)
    return false
  }
  logger.info({ groupId }, `Set ${name}=${value} on share group "${groupId}"`)
  const isEverywhere = async (attempt: AbortSignal): Promise<void> => {
    await cluster.refresh([], { signal: attempt })
    for (const broker of cluster.metadata.brokers()) {
      const entries = await describeConfigsAt(cluster, broker, group, { signal: attempt })
      if (entries.some((entry) => entry.name === name && entry.value === value)) continue
      const message = `Broker ${broker.nodeId} has another value. Do members of the group differ in their options?`
      throw new KafkaError('INVALID_CONFIG', message, { groupId, retriable: true })
    }
  }
  await cluster.retry(`set ${name}=${value} on share group "${groupId}"`, isEverywhere, { signal })
  return true
}

function advice(rights: string): string {
  return (
    `Grant this user ${rights} on the group. Or have an operator set ${START}=earliest, ${ISOLATION}=read_committed ` +
    `and ${LIMIT}=${USUAL_MOST_DELIVERIES} on it, and pass configureGroup: false`
  )
}

/** Kafka 4.2 has the limit only as a setting of the broker. */
async function deliveryLimit(context: ShareContext, entries: Entries, signal: AbortSignal): Promise<number> {
  const { cluster, logger, settings } = context
  const ofBroker = (): Promise<ConfigEntry[]> =>
    describeConfigs(
      cluster,
      { broker: cluster.metadata.brokers()[0]?.nodeId ?? 'default' },
      { names: [`group.${LIMIT}`], signal },
    ).catch((error: unknown) => (isRefusal(error) ? [] : Promise.reject(error)))
  const value = entries.get(LIMIT)?.value ?? (entries.size > 0 ? (await ofBroker())[0]?.value : undefined)
  if (value) return Number(value)
  const message = `Cannot read the delivery limit of share group "${settings.groupId}", so Kafka's default of ${KAFKA_LIMIT} is assumed`
  logger.warn({ groupId: settings.groupId }, message)
  return KAFKA_LIMIT
}

function attemptsWithin({ settings }: ShareContext, limit: number): number {
  const { groupId, policy, retry, owner } = settings
  const attempts = policy.delaysMs.length + 1
  if (attempts < limit || retry?.delaysMs === undefined) return Math.min(attempts, limit - 1)
  throw new KafkaError(
    'INVALID_CONFIG',
    `${owner}: option "retry.delaysMs" makes ${attempts} attempts, but the broker drops a record of group "${groupId}" ` +
      `after ${limit} deliveries, and the last is needed for its dead letter. Give at most ${limit - 2} delays, or raise ` +
      `the group's ${LIMIT} and the broker's group.share.max.delivery.count.limit`,
    { groupId, retriable: false },
  )
}
