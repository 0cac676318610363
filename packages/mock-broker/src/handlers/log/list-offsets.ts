import { apis, ErrorCode, type ListOffsetsRequest } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import type { Partition } from '../../cluster/topic.ts'
import { firstAtOrAfter, newestRecord, type TimedOffset } from '../../log/time-search.ts'
import { defineHandler, type Handler, type RequestContext } from '../handler.ts'
import { mergedTopics } from '../merged-topics.ts'
import { outcomeOf, repeated } from '../outcome.ts'
import { READ_COMMITTED } from './fetch-read.ts'
import { leadershipError } from './leadership.ts'

const LATEST = -1
const EARLIEST = -2
const NEWEST_RECORD = -3
const EARLIEST_LOCAL = -4
const LATEST_TIERED = -5
const EARLIEST_PENDING_UPLOAD = -6

/** The first version that knows each special timestamp. */
const KNOWN_FROM = new Map([
  [LATEST, 1],
  [EARLIEST, 1],
  [NEWEST_RECORD, 7],
  [EARLIEST_LOCAL, 8],
  [LATEST_TIERED, 9],
  [EARLIEST_PENDING_UPLOAD, 11],
])

type Query = ListOffsetsRequest['topics'][number]['partitions'][number]

export function listOffsetsHandler(cluster: ClusterState): Handler {
  function answer(topic: string, query: Query, committedOnly: boolean, context: RequestContext): object {
    const time = Number(query.timestamp)
    if (time < 0 && context.version < (KNOWN_FROM.get(time) ?? Number.POSITIVE_INFINITY)) {
      return { errorCode: ErrorCode.UNSUPPORTED_VERSION }
    }
    const partition = cluster.partition(topic, query.partitionIndex)
    if (partition === undefined) return { errorCode: ErrorCode.UNKNOWN_TOPIC_OR_PARTITION }
    const errorCode = leadershipError(partition, context.nodeId, query.currentLeaderEpoch)
    if (errorCode !== ErrorCode.NONE) return { errorCode }
    return outcomeOf(() => {
      const found = lookUp(partition, time, committedOnly)
      return found === null
        ? {}
        : { offset: found.offset, timestamp: BigInt(found.timestampMs), leaderEpoch: found.leaderEpoch }
    })
  }

  return defineHandler({
    api: apis.ListOffsets,
    versions: [1, 11],
    handle({ topics, isolationLevel }, context) {
      const twice = repeated(topics.flatMap((t) => t.partitions.map((p) => `${t.name}-${p.partitionIndex}`)))
      return {
        topics: mergedTopics(topics).map(({ name, partitions }) => ({
          name,
          partitions: partitions.map((query) => ({
            partitionIndex: query.partitionIndex,
            ...(twice.has(`${name}-${query.partitionIndex}`)
              ? { errorCode: ErrorCode.INVALID_REQUEST }
              : answer(name, query, isolationLevel === READ_COMMITTED, context)),
          })),
        })),
      }
    },
    errorResponse: ({ topics }, errorCode) => ({
      topics: topics.map(({ name, partitions }) => ({
        name,
        partitions: partitions.map(({ partitionIndex }) => ({ partitionIndex, errorCode })),
      })),
    }),
    subjects: ({ topics }) => ({ topics: topics.map(({ name }) => name) }),
  })
}

function lookUp({ log, config }: Partition, time: number, committedOnly: boolean): TimedOffset | null {
  const limit = committedOnly ? log.lastStableOffset : log.endOffset
  if (time === LATEST) return { offset: limit, timestampMs: -1, leaderEpoch: log.epochs.current }
  if (time === EARLIEST || time === EARLIEST_LOCAL) {
    return { offset: log.startOffset, timestampMs: -1, leaderEpoch: log.epochs.epochAt(log.startOffset) }
  }
  if (time === LATEST_TIERED || time === EARLIEST_PENDING_UPLOAD) return null
  const maxBytes = config['max.decompressed.message.bytes']
  const found = time === NEWEST_RECORD ? newestRecord(log, maxBytes) : firstAtOrAfter(log, time, maxBytes)
  return found !== null && found.offset < limit ? found : null
}
