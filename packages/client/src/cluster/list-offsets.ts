import { apis, groupByTopic, invalidArgument, partitionKey, type TopicPartition } from '@tidemark/shared'
import type { ConnectionPool } from '../network/connection-pool.ts'
import type { Cluster } from './cluster.ts'
import { askLeaders } from './leader-requests.ts'
import type { DeadlineOptions } from './retry.ts'

/** A place in a log that the broker turns into an offset. */
export type LogPoint = 'earliest' | 'latest' | { timestampMs: number }

export interface OffsetQuery extends TopicPartition {
  at: LogPoint
}

/** The offset at a `LogPoint`. For a time after the last record, that is the end of the log. */
export interface ListedOffset extends TopicPartition {
  offset: bigint
  /** The time of the record at `offset`, if a time was asked for and a record was found. */
  timestampMs: number | null
  leaderEpoch: number | null
}

export interface ListOffsetsOptions extends DeadlineOptions {
  /** Under `'read_committed'` the log ends at the first open transaction. Default `'read_uncommitted'`. */
  isolation?: 'read_committed' | 'read_uncommitted'
}

type LookUpOptions = ListOffsetsOptions & { pool?: ConnectionPool }

/** The results are in the order of `queries`. */
export async function listOffsets(
  cluster: Cluster,
  queries: readonly OffsetQuery[],
  options: LookUpOptions = {},
): Promise<ListedOffset[]> {
  if (new Set(queries.map(partitionKey)).size < queries.length)
    throw invalidArgument('Cannot list offsets: a partition is named twice')
  // The end is read first: read afterwards, it could pass a record that arrived in between and matches.
  const timed = queries
    .filter(({ at }) => typeof at === 'object')
    .map((query) => ({ ...query, at: 'latest' as const }))
  const ends = new Map((await ask(cluster, timed, options)).map((end) => [partitionKey(end), end]))
  const found = await ask(cluster, queries, options)
  return found.map((each) => (each.offset < 0n ? (ends.get(partitionKey(each)) ?? each) : each))
}

async function ask(
  cluster: Cluster,
  queries: readonly OffsetQuery[],
  options: LookUpOptions,
): Promise<ListedOffset[]> {
  if (queries.length === 0) return []
  return askLeaders(
    cluster,
    'list the offsets',
    queries,
    async (leader, group, signal) => {
      const topics = groupByTopic(group).map(([name, partitions]) => ({
        name,
        partitions: partitions.map((query) => ({
          partitionIndex: query.partition,
          currentLeaderEpoch: cluster.metadata.partition(query)?.leaderEpoch ?? -1,
          timestamp: timestampOf(query.at),
        })),
      }))
      const request = {
        replicaId: -1,
        isolationLevel: options.isolation === 'read_committed' ? 1 : 0,
        topics,
      }
      const response = await (options.pool ?? cluster.general).request(leader, apis.ListOffsets, request, {
        minVersion: 2,
        maxVersion: 7,
        signal,
      })
      return response.topics.flatMap(({ name: topic, partitions }) =>
        partitions.map(({ partitionIndex: partition, errorCode, offset, timestamp, leaderEpoch }) => ({
          topic,
          partition,
          errorCode,
          result: {
            topic,
            partition,
            offset,
            timestampMs: timestamp < 0n ? null : Number(timestamp),
            leaderEpoch: leaderEpoch < 0 ? null : leaderEpoch,
          },
        })),
      )
    },
    options,
  )
}

function timestampOf(at: LogPoint): bigint {
  if (at === 'earliest') return -2n
  if (at === 'latest') return -1n
  if (Number.isSafeInteger(at?.timestampMs) && at.timestampMs >= 0) return BigInt(at.timestampMs)
  throw invalidArgument(
    "Cannot list offsets: give 'earliest', 'latest' or { timestampMs } with a whole number from 0",
  )
}
