import { apis, groupByTopic, integer, type TopicPartition } from '@tidemark/shared'
import * as v from 'valibot'
import type { CallOptions } from '../async/signals.ts'
import { noSuchPartition } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { askLeaders } from '../cluster/leader-requests.ts'
import {
  type ListedOffset,
  type ListOffsetsOptions,
  type LogPoint,
  listOffsets,
} from '../cluster/list-offsets.ts'
import { checkCall, checkPartitions, offsetSchema, partitionEntries } from './arguments.ts'

/** A topic's name for all its partitions, or a list of names and single partitions. */
export type PartitionSelection = string | readonly (string | TopicPartition)[]

export const selectionSchema: v.GenericSchema = v.union(
  [v.string(), v.array(v.union([v.string(), v.object(partitionEntries)]))],
  'must be a topic name, or a list of names and { topic, partition }',
)
export const logPoints: v.GenericSchema[] = [
  v.picklist(['earliest', 'latest']),
  v.strictObject({ timestampMs: integer(0, Number.MAX_SAFE_INTEGER) }),
]

export async function selectPartitions(
  cluster: Cluster,
  method: string,
  selection: PartitionSelection,
  { signal }: CallOptions,
): Promise<TopicPartition[]> {
  const items = [selection].flat()
  const names = new Set(items.map((item) => (typeof item === 'string' ? item : item.topic)))
  const topics = await cluster.requireTopics([...names], { signal, fresh: true, autoCreate: false })
  const byName = new Map(topics.map((topic) => [topic.name, topic.partitions]))
  const partitions = items.flatMap((item) =>
    typeof item === 'string'
      ? (byName.get(item) ?? []).map(({ partition }) => ({ topic: item, partition }))
      : [{ topic: item.topic, partition: item.partition }],
  )
  checkPartitions(method, partitions)
  for (const place of partitions) {
    const count = byName.get(place.topic)?.length ?? 0
    if (place.partition >= count) throw noSuchPartition('use', place, count)
  }
  return partitions
}

export async function listLogOffsets(
  cluster: Cluster,
  selection: PartitionSelection,
  at: LogPoint,
  options: Omit<ListOffsetsOptions, 'timeoutMs'> = {},
): Promise<ListedOffset[]> {
  const atSchema = v.union(logPoints, "must be 'earliest', 'latest' or { timestampMs }")
  const isolation = v.optional(v.picklist(['read_committed', 'read_uncommitted']))
  checkCall('listOffsets', { partitions: [selectionSchema, selection], at: [atSchema, at] }, options, {
    isolation,
  })
  const partitions = await selectPartitions(cluster, 'listOffsets', selection, options)
  return listOffsets(
    cluster,
    partitions.map((partition) => ({ ...partition, at })),
    options,
  )
}

export async function deleteRecords(
  cluster: Cluster,
  targets: readonly (TopicPartition & { before: bigint | 'latest' })[],
  options: CallOptions = {},
): Promise<(TopicPartition & { logStart: bigint })[]> {
  const before = v.union([offsetSchema, v.literal('latest')], "must be an offset such as 10n, or 'latest'")
  checkCall(
    'deleteRecords',
    { partitions: [v.array(v.strictObject({ ...partitionEntries, before })), targets] },
    options,
  )
  await selectPartitions(cluster, 'deleteRecords', targets, options)
  // The end is fixed first, so that a retry cannot delete records that arrived after the call.
  const ends = await listOffsets(
    cluster,
    targets.map((target) => ({ ...target, at: 'latest' })),
    options,
  )
  const cuts = targets.map((target, index) => ({
    ...target,
    offset: target.before === 'latest' ? ends[index]?.offset : target.before,
  }))
  const timeoutMs = Math.ceil(0.8 * cluster.settings.requestTimeoutMs)
  return askLeaders(
    cluster,
    'delete records',
    cuts,
    async (leader, group, signal) => {
      const topics = groupByTopic(group).map(([name, partitions]) => ({
        name,
        partitions: partitions.map(({ partition, offset }) => ({ partitionIndex: partition, offset })),
      }))
      const response = await cluster.general.request(
        leader,
        apis.DeleteRecords,
        { topics, timeoutMs },
        { maxVersion: 2, signal },
      )
      return response.topics.flatMap(({ name: topic, partitions }) =>
        partitions.map(({ partitionIndex: partition, errorCode, lowWatermark }) => ({
          topic,
          partition,
          errorCode,
          result: { topic, partition, logStart: lowWatermark },
        })),
      )
    },
    options,
  )
}
