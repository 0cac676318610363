// One member's state in a classic group. It does no I/O.
//
// | Phase   | On                                  | Becomes | Identity afterwards   |
// | ------- | ----------------------------------- | ------- | --------------------- |
// | stable  | JoinGroup is sent                   | joining | kept                  |
// | joining | its reply                           | syncing | the new generation    |
// | syncing | its reply                           | stable  | kept                  |
// | syncing | an error, and JoinGroup is sent     | joining | kept                  |
// | any     | the session ends or a fencing error | joining | none                  |
//
// A request to rejoin is a flag and not an action, so any number of them make one join.
import type { KafkaError, TopicPartition } from '@tidemark/shared'
import type { MemberIdentity } from './membership.ts'

export class ClassicState {
  phase: 'joining' | 'syncing' | 'stable' = 'joining'
  /** Outlives a loss, so that the coordinator replaces the old member rather than waiting for it. */
  memberId = ''
  identity: MemberIdentity | null = null
  rejoinReason: string | null = 'the consumer is starting'
  /** Whether the group's assignor lets members keep partitions while they rejoin. */
  cooperative = false
  lastAssigned: { partitions: TopicPartition[]; generation: number } | null = null
  /** Set by a loss, and cleared by the next good heartbeat. */
  lost = false

  /** Returns whether this request is the first since the last join. */
  requestRejoin(reason: string): boolean {
    const first = this.rejoinReason === null
    this.rejoinReason ??= reason
    return first
  }

  beginJoin(): string | null {
    const reason = this.rejoinReason
    this.phase = 'joining'
    this.rejoinReason = null
    return reason
  }

  joined(identity: MemberIdentity): void {
    this.phase = 'syncing'
    this.memberId = identity.memberId
    this.identity = identity
  }

  synced(partitions: TopicPartition[], generation: number, cooperative: boolean): void {
    this.phase = 'stable'
    this.cooperative = cooperative
    this.lastAssigned = { partitions, generation }
  }

  lose({ code }: KafkaError): void {
    this.lost ||= this.lastAssigned !== null
    this.phase = 'joining'
    this.identity = null
    this.rejoinReason ??= 'the membership was lost'
    if (code === 'UNKNOWN_MEMBER_ID') this.memberId = ''
  }

  /** Whether an answer to a request that was sent as `identity` still says anything about this member. */
  isCurrent(identity: MemberIdentity): boolean {
    return this.phase === 'stable' && this.identity === identity
  }
}

export function isFencing({ code }: KafkaError): boolean {
  return code === 'UNKNOWN_MEMBER_ID' || code === 'ILLEGAL_GENERATION' || code === 'GROUP_ID_NOT_FOUND'
}
