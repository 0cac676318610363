// The topic that records which of a group's dead letters were replayed or discarded. It is only ever appended to.
import { ErrorCode, KafkaError, messageOf, partitionKey } from '@tidemark/shared'
import { describeGroup } from '../admin/groups.ts'
import { listStored } from '../admin/store-access.ts'
import type { CallOptions } from '../async/signals.ts'
import { brokerError } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { listOffsets } from '../cluster/list-offsets.ts'
import { createProducer } from '../producer/producer.ts'
import type { ProducerRecord } from '../producer/producer-record.ts'
import { isRefusal, prepareReplayLog } from './prepare-topics.ts'
import { readSpans, type Span, wholeLogs } from './read-spans.ts'
import { Coverage, decodeMarks, encodeMarks, type Mark } from './replay-marks.ts'
import { copyTopicNames, REPLAY_DELAY_MS, replayLogName } from './topic-names.ts'

/** Which letters wait no longer. */
export interface Replayed {
  readonly coverage: Coverage
  /** The part of `coverage` that was replayed. The rest was only discarded. */
  readonly delivered: Coverage
  /** What only the marker of version 1 says so far. It must go into the log before anything else does. */
  readonly unsaved: readonly Span[]
}

/** `letters` are the partitions that matter, and their topics must be in the metadata. */
export async function readReplayed(
  cluster: Cluster,
  groupId: string,
  letters: readonly Span[],
  options: CallOptions,
): Promise<Replayed> {
  const marks: Mark[] = []
  for await (const page of readSpans(cluster, await logSpans(cluster, groupId, options), options))
    for (const [record] of page) for (const mark of decodeMarks(record)) marks.push(mark)
  if (marks.length > 0) {
    const present = await ofPresentTopics(cluster, marks, letters, options)
    const delivered = new Coverage(present.filter(({ discarded }) => !discarded))
    return { coverage: new Coverage(present), delivered, unsaved: [] }
  }
  const unsaved = await version1Marker(cluster, groupId, options)
  const coverage = new Coverage(unsaved)
  return { coverage, delivered: coverage, unsaved }
}

export function markRecord(
  { metadata }: Cluster,
  groupId: string,
  spans: readonly Span[],
  discarded = false,
): ProducerRecord {
  const value = encodeMarks(spans, (topic) => metadata.topic(topic)?.id ?? null, discarded)
  return { topic: replayLogName(groupId), partition: 0, value }
}

/** Copies a marker of version 1 into the log. That marker expires within days, and its letters no longer do. */
export async function migrateMarker(cluster: Cluster, groupId: string, options: CallOptions): Promise<void> {
  try {
    const spans = await version1Marker(cluster, groupId, options)
    if (spans.length === 0 || (await logSpans(cluster, groupId, options)).some(({ to }) => to > 0n)) return
    await prepareReplayLog(cluster, groupId, options.signal)
    const producer = createProducer(cluster, { autoCreateTopics: false })
    await producer.send(markRecord(cluster, groupId, spans), options).finally(() => producer.close())
  } catch (err) {
    if (!(err instanceof KafkaError) || err.code === 'ABORTED' || err.code === 'CLOSED') throw err
    const message = `Could not move the replay marker of group "${groupId}" into "${replayLogName(groupId)}"`
    cluster.logger.warn({ groupId, err }, `${message}: ${messageOf(err)}`)
  }
}

/** None if no replay has made the log yet. */
async function logSpans(cluster: Cluster, groupId: string, options: CallOptions): Promise<Span[]> {
  const topic = replayLogName(groupId)
  await cluster.reload([topic], options)
  const errorCode = cluster.metadata.topicError(topic)
  if (errorCode === ErrorCode.TOPIC_AUTHORIZATION_FAILED)
    throw brokerError(errorCode, `read which letters were replayed from topic "${topic}"`, { topic })
  const missing = !cluster.metadata.topic(topic) && errorCode === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION
  return missing ? [] : wholeLogs(cluster, [topic], options)
}

/** Drops the marks of an earlier topic of the same name. Without ids, those are older than all its records. */
async function ofPresentTopics(
  cluster: Cluster,
  marks: readonly Mark[],
  letters: readonly Span[],
  options: CallOptions,
): Promise<Mark[]> {
  const idOf = ({ topic }: Span): string | null => cluster.metadata.topic(topic)?.id ?? null
  const comparable = (mark: Mark): boolean => mark.topicId !== null && idOf(mark) !== null
  const queries = marks.every(comparable)
    ? []
    : letters.map(({ topic, partition }) => ({ topic, partition, at: { timestampMs: 0 } }))
  const oldest = await listOffsets(cluster, queries, options)
  const oldestMs = new Map(oldest.map((found) => [partitionKey(found), found.timestampMs]))
  return marks.filter((mark) =>
    comparable(mark)
      ? mark.topicId === idOf(mark)
      : mark.markedAtMs >= (oldestMs.get(partitionKey(mark)) ?? 0),
  )
}

/**
 * Version 1 kept how far replays had come as the offsets of the group `<groupId>.dlq`. A user's consumer may have
 * that name too, so they count only if something was ever replayed and no consumer has joined that group.
 */
async function version1Marker(cluster: Cluster, groupId: string, options: CallOptions): Promise<Span[]> {
  const [replays] = copyTopicNames(groupId, REPLAY_DELAY_MS)
  await cluster.reload([replays], options)
  if (cluster.metadata.topic(replays) === undefined) return []
  if ((await wholeLogs(cluster, [replays], options)).every(({ to }) => to === 0n)) return []
  const marker = `${groupId}.dlq`
  try {
    if ((await describeGroup(cluster, marker, options)).protocolType !== '') return []
    const positions = await listStored(cluster, marker, options)
    await cluster.reload(
      positions.map(({ topic }) => topic),
      options,
    )
    return positions
      .filter(({ topicRecreated }) => !topicRecreated)
      .map(({ topic, partition, nextOffset }) => ({ topic, partition, from: 0n, to: nextOffset }))
  } catch (err) {
    if (!isRefusal(err) || err.code !== 'GROUP_AUTHORIZATION_FAILED') throw err
    cluster.logger.debug({ groupId, err }, `Could not look for a replay marker of version 1: ${err.message}`)
    return []
  }
}
