import {
  type ConsumerRecord,
  KafkaError,
  PlainRecord,
  type Position,
  type TopicPartition,
} from '@tidemark/shared'
import type { CallOptions } from '../async/signals.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { listOffsets } from '../cluster/list-offsets.ts'
import { createPullConsumer, type PullConsumer } from '../consumer/pull/pull-consumer.ts'
import { createProducer } from '../producer/producer.ts'
import { memoryOffsetStore } from '../stores/memory-store.ts'
import { copyOf } from './copies.ts'
import { readRetryHeaders, userHeaders } from './headers.ts'
import { copyTopicNames, REPLAY_DELAY_MS } from './topic-names.ts'

const POLL_MS = 100

/** A record that a group gave up on. `topic`, `partition` and `offset` say where the dead letter itself is. */
export interface DeadLetter extends TopicPartition {
  offset: bigint
  /** The record as the handler met it, with raw bytes. */
  record: ConsumerRecord
  attempts: number
  /** The start of the last error's message. */
  error: string
  failedAtMs: number
}

/** Which dead letters of a group to read. */
interface DeadLetterOptions extends CallOptions {
  /** The group's `retry.deadLetterTopic`, if it has one. */
  topic?: string
  /** Stops after this many. */
  limit?: number
}

/** The options of `admin.listDeadLetters`. */
export interface ListDeadLettersOptions extends DeadLetterOptions {
  /** Also lists those that a replay has passed. */
  includeReplayed?: boolean
}

/** The options of `admin.replayDeadLetters`. */
export interface ReplayDeadLettersOptions extends DeadLetterOptions {
  /** Replays just these, as listed, and leaves the record of what has been replayed as it is. */
  letters?: readonly DeadLetter[]
}

/** The letters of one poll, and the step that records them as replayed. */
interface Page {
  readonly letters: DeadLetter[]
  markReplayed(): Promise<void>
}

export async function listDeadLetters(
  cluster: Cluster,
  groupId: string,
  options: ListDeadLettersOptions,
): Promise<DeadLetter[]> {
  const pages: DeadLetter[][] = []
  for await (const { letters } of readPages(cluster, groupId, options)) pages.push(letters)
  return pages.flat().sort((a, b) => a.failedAtMs - b.failedAtMs || a.partition - b.partition)
}

/** Copies go to the group's own retry topic, since the source topic would give them to every group. */
export async function replayDeadLetters(
  cluster: Cluster,
  groupId: string,
  options: ReplayDeadLettersOptions,
): Promise<number> {
  const { signal, letters: chosen } = options
  const topic = await replayTopic(cluster, groupId, signal)
  const producer = createProducer(cluster, { autoCreateTopics: false })
  const send = async (letters: readonly DeadLetter[]): Promise<number> => {
    const copies = letters.map(({ record, error }) => ({
      ...copyOf(record, groupId, { attempts: 0, delayMs: REPLAY_DELAY_MS, error }, cluster.clock.now()),
      topic,
    }))
    return (await producer.sendMany(copies, { signal })).length
  }
  try {
    if (chosen !== undefined) return await send(chosen)
    let replayed = 0
    for await (const page of readPages(cluster, groupId, options)) {
      replayed += await send(page.letters)
      await page.markReplayed()
    }
    return replayed
  } finally {
    await producer.close()
  }
}

async function replayTopic(
  cluster: Cluster,
  groupId: string,
  signal: AbortSignal | undefined,
): Promise<string> {
  const topic = copyTopicNames(groupId, REPLAY_DELAY_MS)[0]
  try {
    await cluster.requireTopics([topic], { signal, autoCreate: false })
    return topic
  } catch (cause) {
    if (!(cause instanceof KafkaError) || cause.code !== 'UNKNOWN_TOPIC_OR_PARTITION') throw cause
    const reason = `its members create "${topic}" when they start with dead letters on, and none has`
    throw new KafkaError(cause.code, `Cannot replay to group "${groupId}": ${reason}`, {
      cause,
      groupId,
      topic,
      retriable: false,
    })
  }
}

/**
 * Reads up to the end that the topic had at the start, so that a letter which fails again is not chased.
 * How far replays have come is the committed offset of the group `<groupId>.dlq`.
 */
async function* readPages(
  cluster: Cluster,
  groupId: string,
  options: ListDeadLettersOptions,
): AsyncGenerator<Page> {
  const { topic = copyTopicNames(groupId, null)[0], signal } = options
  let wanted = options.limit ?? Infinity
  const [metadata] = await cluster.requireTopics([topic], { signal, autoCreate: false, fresh: true })
  const partitions = metadata?.partitions.map(({ partition }) => ({ topic, partition })) ?? []
  const queries = partitions.map((partition) => ({ ...partition, at: 'latest' as const }))
  const ends = (await listOffsets(cluster, queries, { signal, isolation: 'read_committed' })).map(
    (end) => end.offset,
  )
  const endOf = new Map(partitions.map(({ partition }, index) => [partition, ends[index] as bigint]))
  const reader = await createPullConsumer(cluster, {
    groupId: `${groupId}.dlq`,
    partitions,
    autoCommit: false,
    offsetStore: options.includeReplayed ? memoryOffsetStore() : undefined,
    signal,
  })
  try {
    let progressAt = cluster.clock.monotonic()
    while (wanted > 0 && !reachedEnds(reader, endOf)) {
      const polled = await reader.poll({ timeoutMs: POLL_MS, maxRecords: Math.min(wanted, 500), signal })
      if (polled.length > 0) progressAt = cluster.clock.monotonic()
      else if (cluster.clock.monotonic() - progressAt > cluster.settings.retryTimeoutMs) throw stalled(topic)
      const records = polled.filter(({ partition, offset }) => offset < (endOf.get(partition) as bigint))
      if (records.length === 0) continue
      const letters = records.flatMap((record) => deadLetter(record, groupId) ?? [])
      wanted -= letters.length
      const positions = new Map<number, Position>(
        records.map(({ partition, offset }) => [partition, { topic, partition, nextOffset: offset + 1n }]),
      )
      yield { letters, markReplayed: () => reader.commitSync([...positions.values()], { signal }) }
    }
  } finally {
    await reader.close()
  }
}

function reachedEnds(reader: PullConsumer, endOf: ReadonlyMap<number, bigint>): boolean {
  const { partitions } = reader.metrics()
  return partitions.every(
    ({ partition, nextOffset }) => (nextOffset ?? -1n) >= (endOf.get(partition) as bigint),
  )
}

function stalled(topic: string): KafkaError {
  return new KafkaError('TIMED_OUT', `Could not read "${topic}" to its end: its leaders stopped answering`, {
    topic,
    retriable: true,
  })
}

/** Null for another group's letter in a shared topic, and for a record that is no dead letter. */
function deadLetter(copy: ConsumerRecord, groupId: string): DeadLetter | null {
  const state = readRetryHeaders(copy.headers)
  if (state?.groupId !== groupId) return null
  const { topic, partition, offset, timestampMs } = state.origin
  return {
    topic: copy.topic,
    partition: copy.partition,
    offset: copy.offset,
    record: new PlainRecord(
      topic,
      partition,
      offset,
      timestampMs,
      copy.key,
      copy.value,
      userHeaders(copy.headers),
    ),
    attempts: state.attempts,
    error: state.error,
    failedAtMs: copy.timestampMs,
  }
}
