import type { TopicPartition } from '../records/position.ts'

/** One member of a group, as the group's leader sees it. */
export interface GroupMember {
  readonly memberId: string
  /** The `instanceId` of a static member. Unlike `memberId`, it survives a restart. */
  readonly instanceId: string | null
  readonly topics: readonly string[]
  /** The partitions that the member is still consuming. Empty when it rebalances eagerly. */
  readonly owned: readonly TopicPartition[]
  /** The generation in which the member got `owned`. */
  readonly generation: number | null
  /** What the member's own assignor returned from `userData`. */
  readonly userData: Buffer | null
  readonly rack: string | null
}

/** The group and its topics. A topic that does not exist is absent from `partitionCounts`. */
export interface AssignmentInput {
  readonly members: readonly GroupMember[]
  readonly partitionCounts: ReadonlyMap<string, number>
}

/** The partitions of each member, by member id. */
export type Assignment = Map<string, TopicPartition[]>

/** What a member knows about itself when it joins. */
export interface JoiningMember {
  readonly topics: readonly string[]
  /** Its last assignment, also if it has revoked it since. */
  readonly lastAssigned: readonly TopicPartition[]
  /** The generation of that assignment. */
  readonly generation: number | null
}

/** Divides partitions among the members of a classic group. Only the group's leader runs `assign`. */
export interface Assignor {
  /** The protocol name. A group uses a name that every member offers. */
  readonly name: string
  /** Whether members keep consuming through a rebalance, and give up only the partitions that move. */
  readonly cooperative: boolean
  /** Bytes to send to the leader with this member's subscription. */
  userData?(member: JoiningMember): Uint8Array | null
  assign(input: AssignmentInput): Assignment | Promise<Assignment>
}

/** An assignor that answers at once, as all the built-in ones do. */
export interface SyncAssignor extends Assignor {
  assign(input: AssignmentInput): Assignment
}
