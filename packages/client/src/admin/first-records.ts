// Finds the first record at or after many offsets, with a few small fetches to each leader.
import {
  apis,
  decodeRecords,
  ErrorCode,
  type FetchResponsePartitionData,
  groupByTopic,
  lowerOffset,
  messageOf,
  partitionKey,
  type TopicPartition,
} from '@tidemark/shared'
import type { Cluster } from '../cluster/cluster.ts'
import type { Broker } from '../cluster/metadata-cache.ts'
import { FetchedBatches } from '../consumer/partition/fetched-batches.ts'

const FIRST_PARTITION_BYTES = 16 * 1024
const MOST_RESPONSE_BYTES = 8 * 1024 * 1024
const READ_UNCOMMITTED = 0
const READ_COMMITTED = 1

/** A stretch of a log. A search moves `from` up to its first record, or to `to` if it holds none. */
export interface RecordSearch extends TopicPartition {
  from: bigint
  readonly to: bigint
  /** That of the record at `from`, once one is found. */
  timestampMs: number | null
}

interface Log extends TopicPartition {
  /** Those that have no answer yet, lowest first. */
  open: RecordSearch[]
  maxBytes: number
}

/**
 * Passes over markers, aborted records and what compaction has removed. It never rejects: a search that
 * cannot be answered before `signal` aborts, or by this user, is left with no timestamp.
 */
export async function findFirstRecords(
  cluster: Cluster,
  searches: readonly RecordSearch[],
  signal: AbortSignal,
): Promise<void> {
  const logs = new Map<string, Log>()
  for (const search of searches.filter(isOpen).sort((a, b) => Number(a.from - b.from))) {
    const { topic, partition } = search
    if (logs.get(partitionKey(search))?.open.push(search) === undefined)
      logs.set(partitionKey(search), { topic, partition, open: [search], maxBytes: FIRST_PARTITION_BYTES })
  }
  const byLeader = new Map<Broker, Log[]>()
  for (const log of logs.values()) {
    const leader = cluster.metadata.leader(log)
    if (leader !== null && byLeader.get(leader)?.push(log) === undefined) byLeader.set(leader, [log])
  }
  const ask = async ([leader, own]: [Broker, Log[]]): Promise<void> => {
    try {
      // Only the records of a transaction that is still open are left for the second pass.
      for (const isolation of [READ_COMMITTED, READ_UNCOMMITTED])
        for (let left = own.filter(({ open }) => open.length > 0); left.length > 0; )
          left = await fetchOnce(cluster, leader, left, isolation, signal)
    } catch (err) {
      cluster.logger.debug({ err }, `Could not read records from broker ${leader.nodeId}: ${messageOf(err)}`)
    }
  }
  await Promise.all([...byLeader].map(ask))
}

/** Returns the logs that another fetch can take further. */
async function fetchOnce(
  cluster: Cluster,
  leader: Broker,
  logs: readonly Log[],
  isolationLevel: number,
  signal: AbortSignal,
): Promise<Log[]> {
  const topics = groupByTopic(logs).map(([topic, partitions]) => ({
    topic,
    partitions: partitions.map(({ partition, open, maxBytes }) => ({
      partition,
      fetchOffset: open[0]?.from,
      partitionMaxBytes: maxBytes,
    })),
  }))
  const { responses } = await cluster.general.request(
    leader,
    apis.Fetch,
    { maxWaitMs: 0, minBytes: 0, maxBytes: MOST_RESPONSE_BYTES, isolationLevel, topics },
    { minVersion: 4, maxVersion: 12, signal },
  )
  const answers = new Map(
    responses.flatMap(({ topic, partitions }) =>
      partitions.map(
        (answer) => [partitionKey({ topic, partition: answer.partitionIndex }), answer] as const,
      ),
    ),
  )
  return logs.filter((log, index) => {
    const answer = answers.get(partitionKey(log))
    const { from } = log.open[0] as RecordSearch
    if (answer?.errorCode !== ErrorCode.NONE) {
      // Retention may have passed one offset, while any other error concerns them all.
      log.open = answer?.errorCode === ErrorCode.OFFSET_OUT_OF_RANGE ? log.open.slice(1) : []
      return log.open.length > 0
    }
    if (isolationLevel === READ_COMMITTED && from >= answer.lastStableOffset) return false
    if (!advance(log, answer)) {
      // Only the first partition of a request is sure to get a batch that is larger than it asked for.
      if (index === 0) log.open.shift()
      else log.maxBytes = Math.min(8 * log.maxBytes, MOST_RESPONSE_BYTES)
    }
    return log.open.length > 0
  })
}

/** Answers every search that the fetched batches reach. Returns whether the lowest got any further. */
function advance(log: Log, { records, abortedTransactions }: FetchResponsePartitionData): boolean {
  const lowest = log.open[0] as RecordSearch
  const { from } = lowest
  try {
    const batches = new FetchedBatches('', records ?? Buffer.alloc(0), abortedTransactions ?? [], from)
    for (const { batch } = batches; !batches.done; batches.advance()) {
      const end = batch.nextOffset
      const deliverable = batches.isDeliverable()
      const reached = log.open.filter((search) => search.from < end && isOpen(search))
      const decoded = deliverable && reached.length > 0 ? decodeRecords(batch.toBatch(), log) : []
      for (const search of reached) {
        const record = decoded.find(({ offset }) => offset >= search.from && offset < search.to)
        search.from = record?.offset ?? lowerOffset(end, search.to)
        search.timestampMs = record?.timestampMs ?? null
      }
    }
  } catch {
    // A batch that cannot be read is the consumer's to report. Here its time is merely unknown.
    log.open.shift()
    log.open = log.open.filter(isOpen)
    return true
  }
  log.open = log.open.filter(isOpen)
  return lowest.from > from || !isOpen(lowest)
}

function isOpen({ from, to, timestampMs }: RecordSearch): boolean {
  return timestampMs === null && from < to
}
