// Reads logs without a client.
import {
  type Clock,
  type ConsumerRecord,
  checkOptions,
  decodeRecords,
  optionalInteger,
  type RecordBatch,
} from '@tidemark/shared'
import * as v from 'valibot'
import type { ClusterState } from '../cluster/cluster-state.ts'
import type { Partition } from '../cluster/topic.ts'
import { WAIT_OPTIONS, type WaitOptions, waitUntil } from './wait.ts'

/** Which of a topic's records to read. */
export interface ReadOptions {
  /** All partitions by default. */
  partition?: number
  /** `'read_committed'` by default, which leaves out aborted records and stops at an open transaction. */
  isolation?: 'read_committed' | 'read_uncommitted'
}

/** Which records to wait for, and for how long. */
export interface WaitForRecordsOptions extends ReadOptions, WaitOptions {
  /** How many records to wait for; 1 by default. */
  count?: number
  /** Only records that pass are counted and returned. */
  where?: (record: ConsumerRecord) => boolean
}

interface Progress {
  epoch: number
  nextOffset: bigint
  found: ConsumerRecord[]
}

const readEntries = {
  partition: optionalInteger(0),
  isolation: v.optional(v.picklist(['read_committed', 'read_uncommitted'])),
}
const readSchema = v.strictObject(readEntries)
const waitSchema = v.strictObject({
  ...readEntries,
  count: optionalInteger(0),
  where: v.optional(v.function()),
  ...WAIT_OPTIONS,
})

export function readRecords(cluster: ClusterState, name: string, options: ReadOptions): ConsumerRecord[] {
  checkOptions('records', readSchema, options)
  const { partition } = options
  const partitions =
    partition === undefined
      ? cluster.requireTopic(name).partitions
      : [cluster.requirePartition(name, partition)]
  return partitions.flatMap((one) => recordsFrom(one, one.log.startOffset, options).records)
}

/** The topic need not exist yet. Each record is decoded once, however often the log grows. */
export async function waitForRecords(
  world: { cluster: ClusterState; realClock: Clock },
  name: string,
  options: WaitForRecordsOptions,
): Promise<ConsumerRecord[]> {
  checkOptions('waitForRecords', waitSchema, options)
  const { cluster } = world
  const { count = 1, where = (): boolean => true } = options
  const progress = new Map<Partition, Progress>()
  const partitions = (): Partition[] =>
    (cluster.topics.get(name)?.partitions ?? []).filter(
      (p) => (options.partition ?? p.partition) === p.partition,
    )

  function scan(partition: Partition): ConsumerRecord[] {
    const known = progress.get(partition)
    // A new epoch may have truncated the log.
    const { nextOffset, found }: Omit<Progress, 'epoch'> =
      known?.epoch === partition.leaderEpoch ? known : { nextOffset: 0n, found: [] }
    const more = recordsFrom(partition, nextOffset, options)
    for (const record of more.records) if (where(record)) found.push(record)
    progress.set(partition, { epoch: partition.leaderEpoch, nextOffset: more.nextOffset, found })
    return found
  }

  function subscribe(check: () => void): () => void {
    let stops: (() => void)[] = []
    const watch = (): void => {
      for (const stop of stops) stop()
      stops = partitions().map((partition) => partition.changed.on(check))
    }
    watch()
    const growth = [cluster.events.topicCreated.on(watch), cluster.events.partitionsAdded.on(watch)]
    return () => {
      for (const stop of [...stops, ...growth]) stop()
    }
  }

  function result(): ConsumerRecord[] | undefined {
    const lists = partitions().map(scan)
    return lists.reduce((sum, list) => sum + list.length, 0) >= count ? lists.flat() : undefined
  }

  function explain(): string {
    const wanted = `Waited for ${count} ${options.where ? 'matching ' : ''}record(s) in topic "${name}"`
    if (!cluster.topics.has(name)) return `${wanted}, which does not exist.`
    const held = partitions().filter(({ log }) => log.lastStableOffset < log.endOffset)
    const open =
      held.length === 0
        ? ''
        : ` A transaction is open in partition ${held.map((p) => p.partition).join(', ')}.`
    return `${wanted}, and found ${partitions().flatMap(scan).length} in ${partitions().length} partition(s).${open}`
  }

  return waitUntil(world, { subscribe, result, explain }, options)
}

function recordsFrom(
  partition: Partition,
  offset: bigint,
  { isolation = 'read_committed' }: ReadOptions,
): { records: ConsumerRecord[]; nextOffset: bigint } {
  const { log } = partition
  const committedOnly = isolation === 'read_committed'
  const nextOffset = committedOnly ? log.lastStableOffset : log.endOffset
  const records: ConsumerRecord[] = []
  for (const batch of log.batches(offset)) {
    if (batch.baseOffset >= nextOffset) break
    if (batch.control || (committedOnly && log.producers.isAborted(batch))) continue
    for (const record of decodeRecords(copyOf(batch), partition)) {
      if (record.offset >= offset && record.offset >= log.startOffset) records.push(record)
    }
  }
  return { records, nextOffset }
}

/** Records are views into their batch, and a test that changes one must not change the log. */
function copyOf(batch: RecordBatch): RecordBatch {
  return batch.compression === 'none' ? { ...batch, bytes: Buffer.from(batch.bytes) } : batch
}
