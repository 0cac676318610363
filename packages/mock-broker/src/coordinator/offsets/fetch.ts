import { ErrorCode, type TopicPartition, ZERO_UUID } from '@tidemark/shared'
import { checkEpoch } from '../consumer/membership.ts'
import type { Shard } from '../shard.ts'

export interface OffsetQuery {
  readonly groupId: string
  readonly memberId: string | null
  readonly memberEpoch: number
  /** Null asks for every committed offset. */
  readonly partitions: readonly TopicPartition[] | null
  /** Whether the client names topics by id, and so must not see the offsets of an earlier topic of that name. */
  readonly byTopicId: boolean
  readonly requireStable: boolean
}

export interface FetchedOffset extends TopicPartition {
  readonly offset: bigint
  readonly leaderEpoch: number
  readonly metadata: string
  readonly errorCode: number
}

export const NO_OFFSET = { offset: -1n, leaderEpoch: -1, metadata: '' } as const

/** The answers are in the order of `query.partitions`. */
export function fetchOffsets(shard: Shard, query: OffsetQuery): FetchedOffset[] {
  const { groupId, memberId, memberEpoch } = query
  const { offsets } = shard.state
  const group = shard.state.group(groupId)
  if (group?.type === 'consumer' && (memberId !== null || memberEpoch >= 0))
    checkEpoch(group, { memberId: memberId ?? '', groupInstanceId: null, generationId: memberEpoch })

  return (query.partitions ?? offsets.committed(groupId)).map(({ topic, partition }) => {
    const place = { topic, partition }
    if (query.requireStable && offsets.isPending(groupId, place))
      return { ...place, ...NO_OFFSET, errorCode: ErrorCode.UNSTABLE_OFFSET_COMMIT }
    const stored = offsets.get(groupId, place)
    const fits = !query.byTopicId || [ZERO_UUID, shard.topics.byName(topic)?.id].includes(stored?.topicId)
    const { offset, leaderEpoch, metadata } = (fits && stored) || NO_OFFSET
    return { ...place, offset, leaderEpoch, metadata, errorCode: ErrorCode.NONE }
  })
}
