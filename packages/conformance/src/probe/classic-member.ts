import type { Draft, RequestOf } from '@tidemark/shared'
import { ConsumerProtocolSubscription, type ErrorCodeName, encodePrefixed, errorName } from '@tidemark/shared'
import { equal, present } from '../run/verdict.ts'
import type { Group, Identity, Place } from './group.ts'
import { inBackground } from './timeline.ts'

/** Long enough that no member lapses unless its case means it to. */
const LONG_MS = 300_000

export interface MemberOptions {
  /** The topics to subscribe to. */
  topics?: Place[]
  instanceId?: string
  sessionTimeoutMs?: number
  rebalanceTimeoutMs?: number
  protocolType?: string
  protocols?: string[]
  /** Sent in place of a subscription. */
  metadata?: Buffer
}

export interface Joined {
  error: ErrorCodeName
  memberId: string
  generation: number
  leader: string
  protocol: string | null
  skipAssignment: boolean
  /** The member ids in the reply, sorted. */
  members: string[]
}

type RequestOptions = Identity & { version?: number }

/** A member of a classic group, driven one request at a time. */
export class ClassicMember {
  readonly options: MemberOptions
  id = ''
  generation = -1
  /** The protocol that the group chose. SyncGroup v5 must name one. */
  protocol: string | null = 'range'
  readonly #group: Group

  constructor(group: Group, options: MemberOptions = {}) {
    this.#group = group
    this.options = { ...options }
  }

  get identity(): Required<Identity> {
    return { memberId: this.id, generation: this.generation, instanceId: this.options.instanceId ?? null }
  }

  get metadata(): Buffer {
    const topics = [...new Set((this.options.topics ?? []).map(({ topic }) => topic))]
    return this.options.metadata ?? encodePrefixed(ConsumerProtocolSubscription, { topics }, 0)
  }

  /** One JoinGroup request. */
  async requestJoin({ version, memberId = this.id }: RequestOptions = {}): Promise<Joined> {
    const { probe, coordinator, id: groupId } = this.#group
    const {
      instanceId,
      sessionTimeoutMs = LONG_MS,
      rebalanceTimeoutMs = LONG_MS,
      protocolType = 'consumer',
    } = this.options
    const protocols = (this.options.protocols ?? ['range']).map((name) => ({ name, metadata: this.metadata }))
    const request = {
      groupId,
      memberId,
      groupInstanceId: instanceId,
      sessionTimeoutMs,
      rebalanceTimeoutMs,
      protocolType,
      protocols,
    }
    const reply = await probe.send(coordinator, 'JoinGroup', request, { version })
    const error = errorName(reply.errorCode)
    if (error === 'NONE' || error === 'MEMBER_ID_REQUIRED') this.id = reply.memberId
    if (error === 'NONE') [this.generation, this.protocol] = [reply.generationId, reply.protocolName]
    const members = reply.members.map((member) => member.memberId).sort()
    const { generationId: generation, leader, protocolName: protocol, skipAssignment } = reply
    return { error, memberId: reply.memberId, generation, leader, protocol, skipAssignment, members }
  }

  /** Starts to join, fetching a member id first if the broker wants that. The broker may hold the answer. */
  startJoin(version?: number): Promise<Joined> {
    const attempt = async (triesLeft: number): Promise<Joined> => {
      const first = await this.requestJoin({ version })
      if (first.error !== 'MEMBER_ID_REQUIRED') return first
      const second = await this.requestJoin({ version })
      // Between the two requests the group is Empty, and an expiry sweep may delete it along with the new id.
      if (second.error !== 'UNKNOWN_MEMBER_ID' || triesLeft === 0) return second
      this.id = ''
      return attempt(triesLeft - 1)
    }
    return inBackground(attempt(3))
  }

  /** Joins, through any wait that time alone ends, and requires success. */
  async join(version?: number): Promise<Joined> {
    const joined = await this.#group.probe.time.outwait(this.startJoin(version))
    equal('joining the group', joined.error, 'NONE')
    return joined
  }

  /** Sends SyncGroup. A leader passes each member's assignment by member id. */
  sync(
    assignments: Record<string, string | Buffer> = {},
    options: RequestOptions = {},
  ): Promise<{ error: ErrorCodeName; assignment: string }> {
    const list = Object.entries(assignments).map(([memberId, assignment]) => ({
      memberId,
      assignment: Buffer.from(assignment),
    }))
    const { probe, coordinator } = this.#group
    const protocol = { protocolType: this.options.protocolType ?? 'consumer', protocolName: this.protocol }
    const reply = probe.send(
      coordinator,
      'SyncGroup',
      { ...this.#fields(options), ...protocol, assignments: list },
      options,
    )
    return inBackground(
      reply.then(({ errorCode, assignment }) => ({
        error: errorName(errorCode),
        assignment: assignment.toString(),
      })),
    )
  }

  async heartbeat(options: RequestOptions = {}): Promise<ErrorCodeName> {
    const { probe, coordinator } = this.#group
    return errorName((await probe.send(coordinator, 'Heartbeat', this.#fields(options), options)).errorCode)
  }

  /** The top-level error, and from v3 the member's own. */
  async requestLeave(
    options: RequestOptions = {},
  ): Promise<{ error: ErrorCodeName; member: ErrorCodeName | null }> {
    const { probe, coordinator } = this.#group
    const { groupId, memberId, groupInstanceId } = this.#fields(options)
    const reply = await probe.send(
      coordinator,
      'LeaveGroup',
      leaveRequest(probe.version('LeaveGroup', options.version), groupId, { memberId, groupInstanceId }),
      options,
    )
    return {
      error: errorName(reply.errorCode),
      member: reply.members[0] ? errorName(reply.members[0].errorCode) : null,
    }
  }

  async leave(): Promise<void> {
    const { error, member } = await this.requestLeave()
    equal('leaving the group', member ?? error, 'NONE')
  }

  #fields(overrides: Identity): {
    groupId: string
    memberId: string
    generationId: number
    groupInstanceId: string | null
  } {
    const { memberId, generation, instanceId } = { ...this.identity, ...overrides }
    return { groupId: this.#group.id, memberId, generationId: generation, groupInstanceId: instanceId }
  }
}

/** Starts a new member's join in a group that has `others`, and returns once they have been told to rejoin. */
export async function intrude(
  group: Group,
  other: ClassicMember,
  options: MemberOptions = {},
): Promise<{ newcomer: ClassicMember; joining: Promise<Joined> }> {
  const newcomer = new ClassicMember(group, options)
  const joining = newcomer.startJoin()
  await group.probe.time.eventually(
    'the heartbeat of a member once another joins',
    () => other.heartbeat(),
    'REBALANCE_IN_PROGRESS',
  )
  return { newcomer, joining }
}

/** Brings a group with no members to Stable. The first member leads; member `n` is assigned the text `share-n`. */
export async function stabilize<Options extends [MemberOptions, ...MemberOptions[]]>(
  group: Group,
  ...options: Options
): Promise<{ [Index in keyof Options]: ClassicMember }> {
  const leader = new ClassicMember(group, options[0])
  const members = [leader]
  await leader.join()
  for (const next of options.slice(1)) {
    const { newcomer, joining } = await intrude(group, leader, next)
    for (const { error } of await group.probe.time.outwait(
      Promise.all([joining, ...members.map((member) => member.startJoin())]),
    )) {
      equal('rejoining the group', error, 'NONE')
    }
    members.push(newcomer)
  }
  await syncAll(members)
  return members as { [Index in keyof Options]: ClassicMember }
}

/** Ends a rebalance. The first member is the leader. */
export async function syncAll(members: ClassicMember[]): Promise<void> {
  const shares = Object.fromEntries(members.map(({ id }, index) => [id, `share-${index}`]))
  const leader = present('a leader', members[0])
  for (const member of members)
    equal('syncing the group', (await member.sync(member === leader ? shares : {})).error, 'NONE')
}

export function leaveRequest(
  version: number,
  groupId: string,
  member: { memberId: string; groupInstanceId?: string | null },
): Draft<RequestOf<'LeaveGroup'>> {
  return version >= 3 ? { groupId, members: [member] } : { groupId, memberId: member.memberId }
}
