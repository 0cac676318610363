import {
  type Clock,
  checkOptions,
  integer,
  KafkaError,
  optionalInteger,
  type Position,
  partitionKey,
  type TopicPartition,
} from '@tidemark/shared'
import * as v from 'valibot'
import { type ClusterState, closedError } from '../cluster/cluster-state.ts'
import { checkGroupOverrides } from '../cluster/group-config.ts'
import { type MockTopicConfig, topicOverridesOf } from '../cluster-options.ts'
import type { GroupCoordinator } from '../coordinator/group-coordinator.ts'
import { expireMember } from '../coordinator/member-requests.ts'
import type { CommitFinding } from '../coordinator/offsets/commit-audit.ts'
import type { InFlight } from '../share/in-flight.ts'
import { deliveriesIn, inFlightOf, type MockDelivery } from './deliveries.ts'
import {
  describeGroup,
  explainGroup,
  type MockGroupDescription,
  type MockGroupMember,
} from './group-description.ts'
import { type MockGroupLogEntry, readGroupLog } from './group-log.ts'
import { WAIT_OPTIONS, type WaitOptions, waitUntil } from './wait.ts'

/** Reads and steers one group. The group need not exist yet. */
export interface MockGroup {
  readonly id: string
  /** The committed offset, which is the next record to read, or a share group's start offset; null if there is none. */
  committed(topic: string, partition: number): bigint | null
  /** The records that a share group has begun in a partition, from its start offset on. */
  deliveries(topic: string, partition: number): MockDelivery[]
  /** Null if the group does not exist. */
  describe(): MockGroupDescription | null
  members(): MockGroupMember[]
  /** Each member's partitions, by member id. */
  assignments(): Record<string, TopicPartition[]>
  /** The group's records in `__consumer_offsets`, oldest first. Compaction shortens it. */
  log(): MockGroupLogEntry[]
  /** This group's share of `cluster.findings()`. */
  findings(): CommitFinding[]
  /** Resolves once each position, or a later one, is committed. */
  waitForCommit(positions: Position | readonly Position[], options?: WaitOptions): Promise<void>
  /**
   * Resolves once no rebalance is under way and every member has been sent its partitions. With
   * `members` the group must have just that many; 0 waits until it is empty.
   */
  waitUntilStable(options?: { members?: number } & WaitOptions): Promise<void>
  /**
   * Makes `nodeId` the coordinator, which starts from `__consumer_offsets` alone; naming the present one
   * restarts it. Resolves at once, and the node then answers that it is loading for `loadingMs`.
   */
  moveCoordinator(nodeId: number, options?: { loadingMs?: number }): Promise<void>
  /** Removes a member as if its session had ended. Takes a member id, or a static member's instance id. */
  expireMember(memberId: string): void
  /** Ends the locks of one member of a share group, or of all, as if their time had run out. */
  expireLocks(memberId?: string): void
  /** Gives the group settings of its own, such as `share.auto.offset.reset`. Its other settings stay. */
  configure(config: MockTopicConfig): Promise<void>
}

export interface GroupHandleServices {
  readonly cluster: ClusterState
  readonly groups: GroupCoordinator
  /** Times the waits, so that a jump of the cluster's clock does not end them. */
  readonly realClock: Clock
}

const commitWaitSchema = v.object({
  positions: v.array(v.object({ topic: v.string(), partition: integer(0), nextOffset: v.bigint() })),
})
const waitSchema = v.strictObject(WAIT_OPTIONS)
const stableSchema = v.strictObject({ members: optionalInteger(0), ...WAIT_OPTIONS })
const moveSchema = v.strictObject({ loadingMs: optionalInteger(0) })

/** Every group that exists, by id. */
export function groupHandles(services: GroupHandleServices): MockGroup[] {
  const ids = services.groups.shards().flatMap(({ state }) => Array.from(state.groups(), ({ id }) => id))
  return ids.sort().map((id) => groupHandle(services, id))
}

export function groupHandle(services: GroupHandleServices, groupId: string): MockGroup {
  if (typeof groupId !== 'string') throw new KafkaError('INVALID_ARGUMENT', 'A group id must be a string')
  const { cluster, groups } = services
  const describe = (): MockGroupDescription | null => describeGroup(groups, groupId)
  const members = (): MockGroupMember[] => describe()?.members ?? []
  const explain = (): string => explainGroup(groupId, describe())

  function inFlight(caller: string, topic: string, index: number): InFlight | null {
    if (typeof topic !== 'string' || !Number.isInteger(index))
      throw new KafkaError(
        'INVALID_ARGUMENT',
        `${caller} takes a topic and a partition, such as ('orders', 0)`,
      )
    const partition = cluster.partition(topic, index)
    return partition === undefined ? null : inFlightOf(groups, groupId, partition)
  }

  function committed(topic: string, partition: number): bigint | null {
    const shared = inFlight('committed', topic, partition)
    if (shared !== null) return shared.startOffset
    const offset = groups.shardOf(groupId)?.state.offsets.get(groupId, { topic, partition })?.offset ?? -1n
    return offset < 0n ? null : offset
  }

  async function wait(
    holds: () => boolean,
    goal: () => string,
    options: WaitOptions | undefined,
  ): Promise<void> {
    const condition = {
      subscribe: (check: () => void) => groups.watch(groupId, check),
      result: () => holds() || undefined,
      explain: () => `Waited for ${goal()}.\n${explain()}`,
    }
    await waitUntil(services, condition, options)
  }

  return {
    id: groupId,
    committed,
    deliveries: (topic, partition) => deliveriesIn(inFlight('deliveries', topic, partition)),
    describe,
    members,
    assignments: () =>
      Object.fromEntries(members().map(({ memberId, assignment }) => [memberId, assignment])),
    log: () => readGroupLog(groups.shardOf(groupId)?.partition, groupId),
    findings: () => groups.audit.findings().filter((finding) => finding.groupId === groupId),

    async waitForCommit(given, options = {}): Promise<void> {
      const positions = [given].flat()
      checkOptions('waitForCommit', commitWaitSchema, { positions })
      checkOptions('waitForCommit', waitSchema, options)
      const isBehind = ({ topic, partition, nextOffset }: Position): boolean =>
        (committed(topic, partition) ?? -1n) < nextOffset
      const missing = (): string[] =>
        positions.filter(isBehind).map((each) => `${partitionKey(each)} at ${each.nextOffset}`)
      await wait(
        () => !positions.some(isBehind),
        () => `a commit of ${missing().join(', ')}`,
        options,
      )
    },

    async waitUntilStable(options = {}): Promise<void> {
      checkOptions('waitUntilStable', stableSchema, options)
      const { members: size, ...waitOptions } = options
      const goal = size === 0 ? 'an empty group' : `a stable group${size === undefined ? '' : ` of ${size}`}`
      const holds = (): boolean => {
        const shard = groups.shardOf(groupId)
        const group = shard?.state.group(groupId)
        if (size === 0) return group?.isEmpty ?? true
        if (
          !shard?.serving ||
          group?.state !== 'Stable' ||
          group.members.size !== (size ?? group.members.size)
        )
          return false
        return members().every(({ waitingFor }) => waitingFor === null)
      }
      await wait(holds, () => goal, waitOptions)
    },

    async moveCoordinator(nodeId, options = {}): Promise<void> {
      checkOptions('moveCoordinator', moveSchema, options)
      if (cluster.closed) throw closedError()
      groups.move(groupId, nodeId, options.loadingMs)
    },

    expireMember(id): void {
      if (cluster.closed) throw closedError()
      const group = describe()
      const member = group?.members.find(({ memberId, instanceId }) => memberId === id || instanceId === id)
      if (group === null || member === undefined)
        throw new KafkaError('UNKNOWN_MEMBER_ID', `There is no member "${id}" to expire. ${explain()}`, {
          groupId,
        })
      if (group.coordinator === null || group.loading)
        throw new KafkaError('COORDINATOR_NOT_AVAILABLE', `No session can end now. ${explain()}`, { groupId })
      groups.serve(group.coordinator, groupId, (shard) => expireMember(shard, groupId, member.memberId))
    },

    expireLocks(memberId): void {
      if (cluster.closed) throw closedError()
      const group = describe()
      if (group?.protocol !== 'share')
        throw new KafkaError('GROUP_ID_NOT_FOUND', `Only a share group has locks. ${explain()}`, { groupId })
      const held = groups.shareLeaders.ofGroup(groupId).filter((shared) => shared.release(memberId) > 0)
      // A member that has been removed can still hold locks.
      if (
        memberId !== undefined &&
        held.length === 0 &&
        !group.members.some((each) => each.memberId === memberId)
      )
        throw new KafkaError('UNKNOWN_MEMBER_ID', `There is no member "${memberId}". ${explain()}`, {
          groupId,
        })
    },

    async configure(config): Promise<void> {
      if (cluster.closed) throw closedError()
      const texts = new Map([
        ...cluster.settings.dynamic('group', groupId),
        ...topicOverridesOf('configure', config),
      ])
      checkGroupOverrides(cluster.config, texts)
      cluster.settings.store('group', groupId, texts)
    },
  }
}
