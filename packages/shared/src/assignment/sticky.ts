import type { TopicPartition } from '../records/position.ts'
import { comparePartitions, groupByTopic, partitionKey } from '../records/position.ts'
import type { Assignment, AssignmentInput, GroupMember, SyncAssignor } from './assignor.ts'
import { balance, FlowNode, type Share, subscribe } from './balance.ts'
import { ownersOf, withholdMoving } from './ownership.ts'
import { assignmentOf, rosterOf, type Seat } from './roster.ts'
import {
  decodeGeneration,
  decodeStickyUserData,
  encodeGeneration,
  encodeStickyUserData,
} from './sticky-user-data.ts'

interface Stake {
  readonly seat: Seat
  readonly share: Share
  readonly owned: TopicPartition[]
}

/** The partitions of all topics that have one set of subscribers. */
interface Pool {
  readonly node: FlowNode
  readonly stakes: Map<GroupMember | null | undefined, Stake>
  readonly free: TopicPartition[]
}

/** Java's `sticky`: as even as the subscriptions allow, and moving as few partitions as that permits. */
export function stickyAssignor(): SyncAssignor {
  return {
    name: 'sticky',
    cooperative: false,
    userData: ({ lastAssigned, generation }) =>
      generation === null && lastAssigned.length === 0
        ? null
        : encodeStickyUserData(lastAssigned, generation),
    assign({ members, partitionCounts }) {
      // An eager member owns nothing while it joins, so its last assignment travels in the user data.
      const previous = members.map((member) => ({ ...member, ...decodeStickyUserData(member.userData) }))
      return assignSticky({ members: previous, partitionCounts })
    },
  }
}

/** Java's `cooperative-sticky`: like `sticky`, but members keep consuming the partitions that do not move. */
export function cooperativeStickyAssignor(): SyncAssignor {
  return {
    name: 'cooperative-sticky',
    cooperative: true,
    userData: ({ generation }) => encodeGeneration(generation),
    assign({ members, partitionCounts }) {
      // A subscription older than version 2 has no generation of its own.
      const dated = members.map((member) => ({
        ...member,
        generation: member.generation ?? decodeGeneration(member.userData),
      }))
      return withholdMoving(assignSticky({ members: dated, partitionCounts }), dated)
    },
  }
}

function assignSticky(input: AssignmentInput): Assignment {
  const { seats, topics } = rosterOf(input)
  const owners = ownersOf(input.members)
  const memberNodes = seats.map(() => new FlowNode())
  const pools = new Map<string, Pool>()
  for (const { topic, partitionCount, subscribers } of topics) {
    const key = subscribers.map((seat) => seat.index).join()
    const pool = pools.get(key) ?? newPool(subscribers, memberNodes)
    pools.set(key, pool)
    pool.node.supply += partitionCount
    for (let partition = 0; partition < partitionCount; partition++) {
      const found = { topic, partition }
      const stake = pool.stakes.get(owners.get(partitionKey(found)))
      if (stake) stake.share.owned = stake.owned.push(found)
      else pool.free.push(found)
    }
  }
  balance(
    Array.from(pools.values(), (pool) => pool.node),
    memberNodes,
  )
  for (const pool of pools.values()) deal(pool)
  return assignmentOf(seats)
}

function newPool(subscribers: readonly Seat[], memberNodes: readonly FlowNode[]): Pool {
  const pool: Pool = { node: new FlowNode(), stakes: new Map(), free: [] }
  for (const seat of subscribers) {
    pool.stakes.set(seat.member, {
      seat,
      share: subscribe(pool.node, memberNodes[seat.index] as FlowNode),
      owned: [],
    })
  }
  return pool
}

/** Turns a pool's counts into partitions, spreading each topic over the members. */
function deal({ stakes, free }: Pool): void {
  const turns: { seat: Seat; missing: number }[] = []
  for (const { seat, share, owned } of stakes.values()) {
    for (const [rank, partition] of interleaved(owned).entries())
      (rank < share.taken ? seat.partitions : free).push(partition)
    if (share.taken > owned.length) turns.push({ seat, missing: share.taken - owned.length })
  }
  free.sort(comparePartitions)
  let next = 0
  for (const turn of turns) {
    turn.seat.partitions.push(free[next++] as TopicPartition)
    if (--turn.missing > 0) turns.push(turn)
  }
}

/**
 * Cut anywhere, this order leaves the same fraction of every topic, so a member does not keep the
 * partitions of small, quiet topics while it gives up those of a large one.
 */
function interleaved(owned: TopicPartition[]): TopicPartition[] {
  return groupByTopic(owned.sort(comparePartitions))
    .flatMap(([, partitions]) =>
      partitions.map((found, index) => ({ found, at: (index + 0.5) / partitions.length })),
    )
    .sort((a, b) => a.at - b.at)
    .map(({ found }) => found)
}
