import { invalidArgument, KafkaError, type Position, partitionKey } from '@tidemark/shared'
import type { Consumer, GroupMetadata } from '../consumer/api/consumer.ts'
import { positionProblem } from '../consumer/commit/position-checks.ts'

/**
 * Whose offsets a transaction commits. A consumer, or its `groupMetadata()`, lets the broker refuse a
 * member that has lost its partitions. A bare group id does not.
 */
export type OffsetOwner = Pick<Consumer, 'groupMetadata' | 'assignment'> | GroupMetadata | string

/** The positions, checked, and in ascending order. */
export function checkedPositions(positions: Iterable<Position>): Position[] {
  if (typeof positions?.[Symbol.iterator] !== 'function')
    throw invalidArgument('sendOffsets needs a list of positions')
  const list = [...positions]
  for (const position of list) {
    const problem = positionProblem(position)
    if (problem !== null) throw invalidArgument(`Cannot add a position to the transaction: ${problem}`)
  }
  return list.sort((a, b) => Number(a.nextOffset - b.nextOffset))
}

export function groupIdOf(owner: OffsetOwner): unknown {
  return typeof owner === 'string' ? owner : (owner as Partial<GroupMetadata> | undefined)?.groupId
}

/** The furthest position of each partition, for an owner that is not a consumer of this process. */
export function furthest(ascending: readonly Position[]): Position[] {
  return [...new Map(ascending.map((position) => [partitionKey(position), position])).values()]
}

export function membershipOf(owner: OffsetOwner, positions: readonly Position[]): GroupMetadata {
  const isConsumer = typeof owner === 'object' && owner !== null && 'groupMetadata' in owner
  const given: Partial<GroupMetadata> | undefined = isConsumer
    ? owner.groupMetadata()
    : typeof owner === 'string'
      ? { groupId: owner }
      : owner
  const { groupId, memberId = null, generation = null, instanceId = null } = given ?? {}
  if (typeof groupId !== 'string' || groupId === '')
    throw invalidArgument('sendOffsets needs a consumer with a groupId, its groupMetadata() or a group id')
  if (isConsumer) {
    // A broker checks only the generation, which a member that gave up a partition shares with its new owner.
    const owned = new Set(owner.assignment().map(partitionKey))
    const stray = positions.find((position) => !owned.has(partitionKey(position)))
    if (stray !== undefined) {
      const { topic, partition } = stray
      const message = `Cannot add an offset of ${partitionKey(stray)} to the transaction: the consumer does not own that partition`
      throw new KafkaError('ILLEGAL_GENERATION', message, { groupId, topic, partition })
    }
  }
  return { groupId, memberId, generation, instanceId }
}
