// Reads and decodes __consumer_offsets over the wire, so it works alike on the mock and on Kafka.
import type { Client, ConsumerRecord } from '@tidemark/client'
import {
  type CoordinatorRecord,
  coordinatorPartitionFor,
  decodeCoordinatorRecord,
  groupIdOf,
  messageOf,
  OFFSETS_TOPIC,
} from '@tidemark/shared'
import { type ReadOptions, readPartitions } from './log-reader.ts'

export type LogEntry = CoordinatorRecord & {
  /** Where the record itself is, in the offsets topic. */
  partition: number
  offset: bigint
  timestampMs: number
  groupId: string
  /** For a commit, the one before it, if that was read too. */
  previous: bigint | null
}

export interface OffsetsLogOptions extends ReadOptions {
  groupId?: string
  from?: 'earliest' | 'latest' | { timestampMs: number }
  /** Hears of a record that cannot be decoded, which is then skipped. */
  warn(message: string): void
  onRead?(records: number): void
}

/** Gives nothing on a cluster where no group has made the topic yet. */
export async function* readOffsetsLog(
  client: Client,
  options: OffsetsLogOptions,
): AsyncGenerator<LogEntry[]> {
  const { groupId, from = 'earliest', signal } = options
  const { admin } = client
  // Looking for any group's coordinator makes the broker create the topic.
  if (options.follow) await admin.describeGroups([groupId ?? 'tidemark-cli'], { signal })
  else if (!(await admin.listTopics({ includeInternal: true, signal })).includes(OFFSETS_TOPIC)) return
  const [{ partitions = [] } = {}] = await admin.describeTopics([OFFSETS_TOPIC], { signal })
  const selection =
    groupId === undefined
      ? OFFSETS_TOPIC
      : [{ topic: OFFSETS_TOPIC, partition: coordinatorPartitionFor(groupId, partitions.length) }]
  const commits = new Map<string, bigint | null>()
  function entryOf(record: ConsumerRecord): LogEntry | [] {
    const { partition, offset, timestampMs } = record
    const decoded = decode(record, options.warn)
    if (decoded === null || (groupId !== undefined && groupIdOf(decoded) !== groupId)) return []
    let previous: bigint | null = null
    if (decoded.type === 'OffsetCommit') {
      const key = JSON.stringify(decoded.key)
      previous = commits.get(key) ?? null
      commits.set(key, decoded.value?.offset ?? null)
    }
    return { partition, offset, timestampMs, groupId: groupIdOf(decoded), ...decoded, previous }
  }
  let read = 0
  for await (const records of readPartitions(
    client,
    await admin.listOffsets(selection, from, { signal }),
    options,
  )) {
    read += records.length
    options.onRead?.(read)
    yield records.flatMap(entryOf)
  }
}

function decode(record: ConsumerRecord, warn: (message: string) => void): CoordinatorRecord | null {
  try {
    return decodeCoordinatorRecord(record)
  } catch (error) {
    warn(`Skipped offset ${record.offset} of ${OFFSETS_TOPIC}-${record.partition}: ${messageOf(error)}`)
    return null
  }
}
