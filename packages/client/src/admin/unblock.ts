// Asks a running group to dead-letter one record. Only a member can commit, so the member that holds the record
// does the work, and this side only asks and watches.
import {
  type ConsumerRecord,
  finishedAbove,
  firstUnfinished,
  invalidArgument,
  KafkaError,
  messageOf,
  nonEmptyText,
  optionalInteger,
  partitionKey,
  sleep,
  type TopicPartition,
} from '@tidemark/shared'
import * as v from 'valibot'
import { within } from '../async/signals.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { createProducer } from '../producer/producer.ts'
import { type DeadLetter, letterLogs, readLetters } from '../retry/dead-letters.ts'
import { originOf, readRetryHeaders } from '../retry/headers.ts'
import { isRefusal } from '../retry/prepare-topics.ts'
import { readSpans, type Span } from '../retry/read-spans.ts'
import { Coverage } from '../retry/replay-marks.ts'
import { copyTopicNames, retryTopicPattern, unblockLogName } from '../retry/topic-names.ts'
import { encodeRequest } from '../retry/unblock-requests.ts'
import { checkCall, flag, offsetSchema, partitionEntries } from './arguments.ts'
import { describeGroup, type GroupMemberDescription } from './groups.ts'
import { listLogOffsets } from './logs.ts'
import { listStored, type StoreOptions, storeSchema } from './store-access.ts'
import { createTopics } from './topics.ts'

const DEFAULT_TIMEOUT_MS = 120_000
const MOST_TIMEOUT_MS = 3_600_000
const LOOK_EVERY_MS = 500
const WITHDRAWAL_TIMEOUT_MS = 5000
/** A member compares the expiry with its own clock. */
const CLOCK_ALLOWANCE_MS = 60_000
const LOG_CONFIG = { 'cleanup.policy': 'delete', 'retention.ms': 86_400_000 }

type Place = TopicPartition & { offset: bigint }

/** The options of `unblock`. */
export interface UnblockOptions extends StoreOptions {
  /** Checks that the record is unfinished and has an owner, and asks for nothing. */
  dryRun?: boolean
  /** Goes into the dead letter's `error`. */
  reason?: string
  /** How long to wait for the group. The default is two minutes. */
  timeoutMs?: number
  /** The group's `retry.deadLetterTopic`, if it has one. It serves only to find the letter afterwards. */
  deadLetterTopic?: string
}

/** What `unblock` did, or would do. */
export interface UnblockResult {
  /** The record, with raw bytes. */
  record: ConsumerRecord
  /** The member that had its partition. */
  owner: Omit<GroupMemberDescription, 'assignment' | 'raw'>
  /** Null in a dry run, if the handler finished the record first, or if this user cannot find or read the letter. */
  deadLetter: DeadLetter | null
}

export async function unblock(
  cluster: Cluster,
  groupId: string,
  place: Place,
  options: UnblockOptions = {},
): Promise<UnblockResult> {
  const placeSchema = v.object({ ...partitionEntries, offset: offsetSchema })
  checkCall('unblock', { groupId: [nonEmptyText, groupId], record: [placeSchema, place] }, options, {
    store: v.optional(storeSchema),
    dryRun: flag,
    reason: v.optional(v.pipe(v.string(), v.maxLength(200))),
    timeoutMs: optionalInteger(1, MOST_TIMEOUT_MS),
    deadLetterTopic: v.optional(v.string()),
  })
  const record = await recordAt(cluster, groupId, place, options)
  if (await isFinished(cluster, groupId, place, options))
    throw refusal(groupId, place, 'the group has finished it')
  const owner = await ownerOf(cluster, groupId, place, options)
  if (options.dryRun) return { record, owner, deadLetter: null }
  const before = await lettersOf(cluster, groupId, options)
  await whileRequested(cluster, groupId, place, options, () =>
    untilFinished(cluster, groupId, place, options),
  )
  return { record, owner, deadLetter: await newLetter(cluster, groupId, record, before, options) }
}

function refusal(groupId: string, { topic, partition, offset }: Place, why: string): KafkaError {
  const message = `Cannot unblock offset ${offset} of ${topic}-${partition} in group "${groupId}": ${why}`
  return invalidArgument(message, { groupId, topic, partition, offset })
}

async function recordAt(
  cluster: Cluster,
  groupId: string,
  place: Place,
  { signal }: UnblockOptions,
): Promise<ConsumerRecord> {
  const { topic, partition, offset } = place
  const [[start], [end]] = await Promise.all([
    listLogOffsets(cluster, [place], 'earliest', { signal }),
    listLogOffsets(cluster, [place], 'latest', { signal, isolation: 'read_committed' }),
  ])
  if (start && end && offset >= start.offset && offset < end.offset) {
    const span = { topic, partition, from: offset, to: offset + 1n }
    for await (const page of readSpans(cluster, [span], { signal }))
      for (const [record] of page) return record
  }
  throw refusal(groupId, place, 'the log has no committed record there')
}

async function isFinished(
  cluster: Cluster,
  groupId: string,
  place: Place,
  { store, signal }: UnblockOptions,
): Promise<boolean> {
  const stored = await listStored(cluster, groupId, { store, signal })
  const position = stored.find((each) => !each.topicRecreated && partitionKey(each) === partitionKey(place))
  if (position === undefined) return false
  const finished = finishedAbove(position, cluster.metadata.topic(place.topic)?.id ?? null)
  return place.offset < position.nextOffset || firstUnfinished(finished, place.offset) > place.offset
}

async function ownerOf(
  cluster: Cluster,
  groupId: string,
  place: Place,
  { signal }: UnblockOptions,
): Promise<UnblockResult['owner']> {
  const { members, protocol } = await describeGroup(cluster, groupId, { signal })
  if (protocol === 'share')
    throw refusal(
      groupId,
      place,
      'it is a share group, whose records become dead letters once their deliveries are used up',
    )
  for (const { assignment, raw, ...owner } of members)
    if (assignment.some((each) => partitionKey(each) === partitionKey(place))) return owner
  const why =
    members.length === 0
      ? 'the group has no members. Start it, or reset its offset past the record'
      : 'no member has that partition. If the group is rebalancing, try again'
  throw new KafkaError('NOT_ASSIGNED', refusal(groupId, place, why).message, { groupId, ...place })
}

/** The request is withdrawn however `wait` ends, so that it cannot strike after a later rewind. */
async function whileRequested(
  cluster: Cluster,
  groupId: string,
  { topic, partition, offset }: Place,
  { signal, reason = '', timeoutMs = DEFAULT_TIMEOUT_MS }: UnblockOptions,
  wait: () => Promise<void>,
): Promise<void> {
  const { clock, metadata, runtime, logger } = cluster
  const log = unblockLogName(groupId)
  await cluster.reload([log], { signal })
  if (metadata.topic(log) === undefined)
    await createTopics(cluster, [{ topic: log, partitions: 1, config: LOG_CONFIG }], {
      ifNotExists: true,
      signal,
    })
  const expiresAtMs = clock.now() + timeoutMs + CLOCK_ALLOWANCE_MS
  const topicId = metadata.topic(topic)?.id ?? null
  const value = encodeRequest({ topic, topicId, partition, offset, reason, expiresAtMs })
  const entry = { topic: log, partition: 0, key: runtime.random.next().toString(36).slice(2) }
  const producer = createProducer(cluster, { autoCreateTopics: false, closeTimeoutMs: 0 })
  let mayStand = true
  try {
    await producer.send({ ...entry, value }, { signal }).catch((error: unknown) => {
      mayStand = !isRefusal(error) || error.outcomeUnknown
      throw error
    })
    await wait()
  } finally {
    if (mayStand)
      await within(clock, WITHDRAWAL_TIMEOUT_MS, [], (signal) =>
        producer.send({ ...entry, value: null }, { signal }),
      ).catch((err: unknown) => {
        const until = new Date(expiresAtMs).toISOString()
        logger.warn({ groupId, err }, `The unblock request stands until ${until}. ${messageOf(err)}`)
      })
    await producer.close().catch(() => undefined)
  }
}

async function untilFinished(
  cluster: Cluster,
  groupId: string,
  place: Place,
  options: UnblockOptions,
): Promise<void> {
  const { signal, timeoutMs = DEFAULT_TIMEOUT_MS } = options
  const deadlineMs = cluster.clock.monotonic() + timeoutMs
  while (!(await isFinished(cluster, groupId, place, options))) {
    if (cluster.clock.monotonic() >= deadlineMs) {
      const message =
        `Group "${groupId}" did not get past offset ${place.offset} of ${partitionKey(place)} within ${timeoutMs} ms, ` +
        'so the request is withdrawn. Only a Tidemark push consumer acts on it, and only while the partition is ' +
        "stalled and that record is in a handler or waits for a retry. The member's log says if it lacks a permission"
      throw new KafkaError('TIMED_OUT', message, { groupId, ...place, outcomeUnknown: true })
    }
    await sleep(cluster.clock, LOOK_EVERY_MS, signal)
  }
}

/** None if there is no such topic yet, or if this user may not see it. */
async function lettersOf(
  cluster: Cluster,
  groupId: string,
  { deadLetterTopic: topic, signal }: UnblockOptions,
): Promise<Span[]> {
  const names = topic === undefined ? copyTopicNames(groupId, null) : [topic]
  await cluster.reload(names, { signal })
  if (names.every((name) => cluster.metadata.topic(name) === undefined)) return []
  return letterLogs(cluster, groupId, { topic, signal })
}

async function newLetter(
  cluster: Cluster,
  groupId: string,
  record: ConsumerRecord,
  before: readonly Span[],
  options: UnblockOptions,
): Promise<DeadLetter | null> {
  const copied = retryTopicPattern(groupId).test(record.topic) ? readRetryHeaders(record.headers) : null
  const origin = copied?.origin ?? originOf(record)
  const search = { groupId, coverage: new Coverage(before), signal: options.signal }
  try {
    for await (const found of readLetters(cluster, {
      ...search,
      logs: await lettersOf(cluster, groupId, options),
    }))
      for (const { letter } of found)
        if (partitionKey(letter.record) === partitionKey(origin) && letter.record.offset === origin.offset)
          return letter
  } catch (error) {
    // The record is out of the way whether or not its letter can be shown.
    if (!isRefusal(error)) throw error
  }
  return null
}
