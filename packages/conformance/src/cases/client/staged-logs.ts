// Logs that a proxy shows to a client, because no request could bring them about on a cluster.
import {
  type Compression,
  ErrorCode,
  encodeBatch,
  NO_BYTES,
  placeBatch,
  type RecordBatch,
  readBatches,
} from '@tidemark/shared'
import type { Wire } from '../../harness/wire.ts'
import { range } from './client-context.ts'

/** Replaces the batches in each fetched partition. */
export function rewriteBatches(wire: Wire, rewrite: (batches: RecordBatch[]) => RecordBatch[]): void {
  wire.intercept('Fetch', async (_, forward) => {
    const response = await forward()
    for (const partition of response.responses.flatMap(({ partitions }) => partitions)) {
      partition.records = Buffer.concat(
        rewrite(readBatches(partition.records ?? NO_BYTES)).map(({ bytes }) => bytes),
      )
    }
    return response
  })
}

/** From now on, the log has a new leader that never had the old one's records from `endOffset`, and wrote others there. */
export function truncateLog(wire: Wire, oldEpoch: number, endOffset: bigint): void {
  const newEpoch = oldEpoch + 1
  const isStale = (epoch: number): boolean => epoch >= 0 && epoch < newEpoch

  wire.intercept('Metadata', async (_, forward) => {
    const response = await forward()
    for (const partition of response.topics.flatMap(({ partitions }) => partitions))
      partition.leaderEpoch = newEpoch
    return response
  })
  wire.intercept('ListOffsets', (request, forward) => {
    for (const partition of request.topics.flatMap(({ partitions }) => partitions))
      partition.currentLeaderEpoch = -1
    return forward()
  })
  wire.intercept('OffsetForLeaderEpoch', async (request, forward) => {
    const asked = request.topics[0]?.partitions[0]
    const { currentLeaderEpoch = -1, leaderEpoch = -1 } = asked ?? {}
    if (asked) Object.assign(asked, { currentLeaderEpoch: -1, leaderEpoch: oldEpoch })
    const response = await forward()
    for (const partition of response.topics.flatMap(({ partitions }) => partitions)) {
      if (isStale(currentLeaderEpoch)) partition.errorCode = ErrorCode.FENCED_LEADER_EPOCH
      Object.assign(partition, leaderEpoch < newEpoch ? { endOffset } : { leaderEpoch: newEpoch })
    }
    return response
  })
  rewriteBatches(wire, (batches) => {
    for (const batch of batches)
      if (batch.baseOffset >= endOffset) placeBatch(batch, batch.baseOffset, newEpoch)
    return batches
  })
  wire.intercept('Fetch', async (request, forward) => {
    const [topic] = request.topics
    const asked = topic?.partitions[0]
    if (!topic || !asked) return forward()
    const answer = (fields: object): { responses: object[] } => ({
      responses: [
        {
          topic: topic.topic,
          topicId: topic.topicId,
          partitions: [{ partitionIndex: 0, records: NO_BYTES, ...fields }],
        },
      ],
    })
    if (isStale(asked.currentLeaderEpoch)) return answer({ errorCode: ErrorCode.FENCED_LEADER_EPOCH })
    if (isStale(asked.lastFetchedEpoch) && asked.fetchOffset > endOffset)
      return answer({ divergingEpoch: { epoch: oldEpoch, endOffset } })
    Object.assign(asked, { currentLeaderEpoch: -1, lastFetchedEpoch: -1 })
    return forward()
  })
}

/** Keeps the client out of fetch sessions, so that each of its fetches names every partition and offset. */
export function withoutFetchSessions(wire: Wire): void {
  wire.intercept('Fetch', (request, forward) => {
    Object.assign(request, { sessionId: 0, sessionEpoch: -1 })
    return forward()
  })
}

const BACKLOG = { recordBytes: 1000, batchRecords: 100, partitionRecords: 10_000n }

/** Gives each partition 10 MB of records, within the limits of each fetch. They never reach the cluster. */
export function serveBacklog(wire: Wire, compression: Compression): void {
  const { recordBytes, batchRecords, partitionRecords } = BACKLOG
  const records = range(0, batchRecords).map(() => ({
    value: Buffer.alloc(recordBytes, 'x'),
    timestampMs: Date.now(),
  }))
  const batch = encodeBatch(records, { compression })
  const step = BigInt(batchRecords)

  wire.intercept('Fetch', async (request, forward) => {
    let total = 0
    const responses = request.topics.map(({ topic, topicId, partitions }) => ({
      topic,
      topicId,
      partitions: partitions.map(({ partition, fetchOffset, partitionMaxBytes }) => {
        const batches: Buffer[] = []
        const size = batch.bytes.length
        for (let base = fetchOffset - (fetchOffset % step); base < partitionRecords; base += step) {
          // A broker sends the first batch whatever the limits say.
          if (
            total > 0 &&
            (total + size > request.maxBytes || (batches.length + 1) * size > partitionMaxBytes)
          )
            break
          placeBatch(batch, base, -1)
          batches.push(Buffer.from(batch.bytes))
          total += size
        }
        const ends = {
          highWatermark: partitionRecords,
          lastStableOffset: partitionRecords,
          logStartOffset: 0n,
        }
        return { partitionIndex: partition, ...ends, records: Buffer.concat(batches) }
      }),
    }))
    if (total === 0) {
      // The real log is empty, so the broker holds this for as long as the client asked.
      for (const partition of request.topics.flatMap(({ partitions }) => partitions))
        Object.assign(partition, { fetchOffset: 0n, lastFetchedEpoch: -1 })
      await forward()
    }
    return { responses }
  })
}
