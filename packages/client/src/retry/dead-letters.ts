import { type ConsumerRecord, comparePartitions, type TopicPartition } from '@tidemark/shared'
import type { CallOptions } from '../async/signals.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { originalOf, readRetryHeaders } from './headers.ts'
import { readSpans, type Span, wholeLogs } from './read-spans.ts'
import { readReplayed } from './replay-log.ts'
import type { Coverage } from './replay-marks.ts'
import { sampleTopics } from './topic-contents.ts'
import { copyTopicNames } from './topic-names.ts'

/** A record that a group gave up on. `topic`, `partition` and `offset` say where the dead letter itself is. */
export interface DeadLetter extends TopicPartition {
  offset: bigint
  /** The record as the handler met it, with raw bytes. */
  record: ConsumerRecord
  attempts: number
  /** The start of the last error's message. */
  error: string
  failedAtMs: number
  /** Whether it had been replayed when it was listed. */
  replayed: boolean
  /** Whether it had been discarded, and not replayed. */
  discarded: boolean
}

/** Which dead letters of a group to read. */
export interface DeadLetterOptions extends CallOptions {
  /** The group's `retry.deadLetterTopic`, if it has one. */
  topic?: string
  /** Takes only this many, the oldest. */
  limit?: number
}

/** The options of `admin.listDeadLetters`. */
export interface ListDeadLettersOptions extends DeadLetterOptions {
  /** Also lists those that were replayed or discarded. */
  includeReplayed?: boolean
}

/** A letter, and a span that holds no other letter of the group that waits. */
export interface FoundLetter {
  readonly letter: DeadLetter
  readonly span: Span
}

interface Search extends ListDeadLettersOptions {
  readonly groupId: string
  readonly logs: readonly Span[]
  /** The letters that wait no longer, and with `includeReplayed` those of them that were replayed. */
  readonly coverage: Coverage
  readonly delivered?: Coverage
}

export async function listDeadLetters(
  cluster: Cluster,
  groupId: string,
  options: ListDeadLettersOptions,
): Promise<DeadLetter[]> {
  const logs = await letterLogs(cluster, groupId, options)
  const { coverage, delivered } = await readReplayed(cluster, groupId, logs, { signal: options.signal })
  const found = await oldestLetters(cluster, { ...options, groupId, logs, coverage, delivered })
  return found.map(({ letter }) => letter)
}

/** Where the group's letters are. One that went over to its spare name may have older ones under the usual. */
export async function letterLogs(
  cluster: Cluster,
  groupId: string,
  { topic, signal }: DeadLetterOptions,
): Promise<Span[]> {
  if (topic !== undefined) return wholeLogs(cluster, [topic], { signal })
  const [usual, spare] = copyTopicNames(groupId, null)
  await cluster.reload([usual, spare], { signal })
  if (cluster.metadata.topic(spare) === undefined) return wholeLogs(cluster, [usual], { signal })
  const contents = (await sampleTopics(cluster, [usual], { signal })).get(usual) ?? 'unreadable'
  return wholeLogs(cluster, contents === 'unreadable' ? [spare] : [usual, spare], { signal })
}

/** The `limit` oldest letters of all partitions are among the first `limit` of each. */
export async function oldestLetters(cluster: Cluster, search: Search): Promise<FoundLetter[]> {
  const pages: FoundLetter[][] = []
  for await (const page of readLetters(cluster, search)) pages.push(page)
  return pages
    .flat()
    .sort(
      ({ letter: a }, { letter: b }) =>
        a.failedAtMs - b.failedAtMs ||
        comparePartitions(a.record, b.record) ||
        Number(a.record.offset - b.record.offset),
    )
    .slice(0, search.limit)
}

/** Yields up to `limit` letters of each partition, in the order of their offsets. */
export async function* readLetters(cluster: Cluster, search: Search): AsyncGenerator<FoundLetter[]> {
  const { logs, coverage, includeReplayed, limit = Infinity, signal } = search
  const scans = logs.map((log) => {
    const from = includeReplayed ? log.from : coverage.nextOpen(log, log.from)
    return { ...log, from, afterLast: from, wanted: limit }
  })
  for await (const page of readSpans(cluster, scans, { signal })) {
    const found: FoundLetter[] = []
    for (const [record, scan] of page) {
      const letter = scan.wanted > 0 ? deadLetter(record, search) : null
      if (letter === null) continue
      const { topic, partition, offset } = record
      if ((letter.replayed || letter.discarded) && !includeReplayed) {
        // A mark that spanned it would change what is recorded of it.
        scan.afterLast = offset + 1n
        continue
      }
      found.push({ letter, span: { topic, partition, from: scan.afterLast, to: offset + 1n } })
      scan.afterLast = offset + 1n
      if (--scan.wanted === 0) scan.to = scan.afterLast
    }
    yield found
  }
}

/** Null for another group's letter in a shared topic, and for a record that is no dead letter. */
function deadLetter(
  copy: ConsumerRecord,
  { groupId, coverage, delivered = coverage }: Search,
): DeadLetter | null {
  const state = readRetryHeaders(copy.headers)
  if (state?.groupId !== groupId) return null
  return {
    topic: copy.topic,
    partition: copy.partition,
    offset: copy.offset,
    record: originalOf(copy, state.origin),
    attempts: state.attempts,
    error: state.error,
    failedAtMs: copy.timestampMs,
    replayed: delivered.has(copy),
    discarded: coverage.has(copy) && !delivered.has(copy),
  }
}
