// OffsetFetch and OffsetCommit: one attempt each, on the group's coordinator.
import {
  apis,
  ErrorCode,
  groupByTopic,
  type KafkaError,
  type Position,
  partitionKey,
  type TopicPartition,
  ZERO_UUID,
} from '@tidemark/shared'
import type { CallOptions } from '../../async/signals.ts'
import { brokerError } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import type { ConnectionPool } from '../../network/connection-pool.ts'

interface GroupCall extends CallOptions {
  /** Default: the cluster's general connections. */
  pool?: ConnectionPool
}

interface GroupCallById extends GroupCall {
  /** By topic name. A broker that knows offsets by id then neither takes nor gives those of another topic of that name. */
  topicIds?: ReadonlyMap<string, string>
}

/** From this version on, OffsetFetch and OffsetCommit name topics by their ids. */
const BY_TOPIC_ID = 10

export interface CommittingMember {
  memberId: string
  generation: number
  instanceId: string | null
}

const PARTITION_ERRORS: ReadonlySet<number> = new Set([
  ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
  ErrorCode.UNKNOWN_TOPIC_ID,
  ErrorCode.OFFSET_METADATA_TOO_LARGE,
  ErrorCode.TOPIC_AUTHORIZATION_FAILED,
])
/** The coordinator gives these when its write timed out, and the write may still complete. */
const MAY_BE_STORED: ReadonlySet<number> = new Set([
  ErrorCode.REQUEST_TIMED_OUT,
  ErrorCode.COORDINATOR_NOT_AVAILABLE,
  ErrorCode.NOT_COORDINATOR,
])
const PASSING_IN_LOOK_UP: ReadonlySet<number> = new Set([
  ErrorCode.STALE_MEMBER_EPOCH,
  ErrorCode.UNKNOWN_MEMBER_ID,
  ErrorCode.UNKNOWN_SERVER_ERROR,
])

/**
 * The group's positions for `partitions`, or all of them for null. A partition is left out only if the
 * coordinator said that it has no offset; any doubt throws. A position that was read by id has a `topicId`.
 */
export function fetchGroupOffsets(
  cluster: Cluster,
  groupId: string,
  partitions: readonly TopicPartition[] | null,
  {
    pool = cluster.general,
    signal,
    topicIds,
    requireStable = false,
  }: GroupCallById & { requireStable?: boolean } = {},
): Promise<Position[]> {
  const topics =
    partitions &&
    groupByTopic(partitions).map(([name, items]) => ({
      name,
      topicId: topicIds?.get(name) ?? ZERO_UUID,
      partitionIndexes: items.map(({ partition }) => partition),
    }))
  const byId = topicIds !== undefined && partitions?.every(({ topic }) => topicIds.has(topic))
  const names = namesById(topicIds)
  const check = (code: number, place?: TopicPartition): void => {
    if (code === ErrorCode.NONE) return
    const action = `read the offsets of group "${groupId}"${place ? ` for ${partitionKey(place)}` : ''}`
    throw brokerError(code, action, {
      groupId,
      ...place,
      retriable: PASSING_IN_LOOK_UP.has(code) || undefined,
    })
  }
  return cluster.coordinators.use(
    'group',
    groupId,
    async (coordinator) => {
      const response = await pool.request(
        coordinator,
        apis.OffsetFetch,
        (version) => ({
          ...(version >= 8 ? { groups: [{ groupId, topics }] } : { groupId, topics }),
          requireStable: requireStable && version >= 7,
        }),
        { minVersion: 2, maxVersion: byId ? BY_TOPIC_ID : 9, signal },
      )
      const group = response.groups[0] ?? response
      check(group.errorCode)
      const answered = new Set<string>()
      const positions: Position[] = []
      for (const { name, partitions: answers, ...others } of group.topics) {
        const topicId = 'topicId' in others && names.has(others.topicId) ? others.topicId : undefined
        const topic = topicId === undefined ? name : (names.get(topicId) as string)
        for (const { partitionIndex: partition, committedOffset, committedLeaderEpoch, ...rest } of answers) {
          check(rest.errorCode, { topic, partition })
          answered.add(partitionKey({ topic, partition }))
          if (committedOffset < 0n) continue
          const position: Position = { topic, partition, nextOffset: committedOffset }
          if (committedLeaderEpoch >= 0) position.leaderEpoch = committedLeaderEpoch
          if (rest.metadata) position.metadata = rest.metadata
          if (topicId !== undefined) position.topicId = topicId
          positions.push(position)
        }
      }
      for (const { topic, partition } of partitions ?? []) {
        if (!answered.has(partitionKey({ topic, partition })))
          check(ErrorCode.UNKNOWN_SERVER_ERROR, { topic, partition })
      }
      return positions
    },
    { signal },
  )
}

/**
 * Commits as `member`, or as a non-member for null. Returns the errors of single partitions by
 * `partitionKey`; the others are stored. Throws an error that concerns the whole commit.
 */
export function commitGroupOffsets(
  cluster: Cluster,
  groupId: string,
  member: CommittingMember | null,
  positions: readonly Position[],
  { pool = cluster.general, signal, topicIds }: GroupCallById = {},
): Promise<Map<string, KafkaError>> {
  const byId = positions.every(({ topic }) => topicIds?.has(topic))
  const names = namesById(topicIds)
  const request = {
    groupId,
    generationIdOrMemberEpoch: member?.generation ?? -1,
    memberId: member?.memberId ?? '',
    groupInstanceId: member?.instanceId ?? null,
    topics: groupByTopic(positions).map(([name, items]) => ({
      name,
      topicId: topicIds?.get(name) ?? ZERO_UUID,
      partitions: items.map((position) => ({
        partitionIndex: position.partition,
        committedOffset: position.nextOffset,
        committedLeaderEpoch: position.leaderEpoch ?? -1,
        committedMetadata: position.metadata ?? '',
      })),
    })),
  }
  return cluster.coordinators.use(
    'group',
    groupId,
    async (coordinator) => {
      const options = { minVersion: 2, maxVersion: byId ? BY_TOPIC_ID : 9, signal }
      const response = await pool.request(coordinator, apis.OffsetCommit, request, options)
      const codes = new Map<string, number>()
      for (const { name, topicId, partitions } of response.topics) {
        const topic = names.get(topicId) ?? name
        for (const { partitionIndex: partition, errorCode } of partitions)
          codes.set(partitionKey({ topic, partition }), errorCode)
      }
      const failures = new Map<string, KafkaError>()
      for (const { topic, partition, nextOffset: offset } of positions) {
        const key = partitionKey({ topic, partition })
        const code = codes.get(key)
        if (code === ErrorCode.NONE) continue
        if (code === undefined || !PARTITION_ERRORS.has(code))
          throw groupError(groupId, code, member !== null)
        const action = `commit offset ${offset} of ${key} for group "${groupId}"`
        failures.set(key, brokerError(code, action, { groupId, topic, partition, offset }))
      }
      return failures
    },
    { signal },
  )
}

function namesById(topicIds: ReadonlyMap<string, string> | undefined): Map<string, string> {
  return new Map(Array.from(topicIds ?? [], ([name, id]) => [id, name]))
}

function groupError(groupId: string, code: number | undefined, isMember: boolean): KafkaError {
  let errorMessage: string | null = null
  if (code === undefined) errorMessage = 'the reply leaves out a partition'
  if (code === ErrorCode.UNKNOWN_MEMBER_ID && !isMember)
    errorMessage = 'the group has members, and only they may commit'
  return brokerError(code ?? ErrorCode.UNKNOWN_SERVER_ERROR, `commit offsets for group "${groupId}"`, {
    groupId,
    errorMessage,
    outcomeUnknown: code === undefined || MAY_BE_STORED.has(code),
  })
}
