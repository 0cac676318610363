// Which node coordinates which groups. Each partition of `__consumer_offsets` has one shard at a time.
//
// | From    | To      | When                                       | A request gets               |
// | ------- | ------- | ------------------------------------------ | ---------------------------- |
// | any     | offline | a leader epoch begins without a leader     | NOT_COORDINATOR              |
// | any     | loading | a leader epoch begins; the log is replayed | COORDINATOR_LOAD_IN_PROGRESS |
// | loading | serving | the loading time is over; sessions start   | its answer                   |
import { ErrorCode, inMicrotask, OFFSETS_TOPIC, type Timer } from '@tidemark/shared'
import type { ClusterState } from '../cluster/cluster-state.ts'
import type { Partition } from '../cluster/topic.ts'
import { ShareLeaders } from '../share/share-leaders.ts'
import { ShareSessions } from '../share/share-sessions.ts'
import { ShareStateLog } from '../share/state-log.ts'
import { failParkedRequests, renewSession } from './classic/rebalance.ts'
import { startMemberTimers } from './consumer/membership.ts'
import { CommitAudit } from './offsets/commit-audit.ts'
import { dropOffsetsOfTopic, dropOrphanedOffsets, expireOffsets } from './offsets/removal.ts'
import { Refusal } from './refusal.ts'
import { Shard } from './shard.ts'
import type { Group } from './shard-state.ts'
import { renewShareSession } from './share/share-heartbeat.ts'
import { TopicCatalog } from './topic-catalog.ts'

/** The group coordinators of all nodes, and the parts that serve share groups' records. */
export class GroupCoordinator {
  readonly audit: CommitAudit
  readonly shareStates: ShareStateLog
  readonly shareLeaders: ShareLeaders
  readonly shareSessions: ShareSessions
  readonly #cluster: ClusterState
  readonly #topics: TopicCatalog
  readonly #shards = new Map<Partition, Shard>()
  readonly #loadTimers = new Map<Shard, Timer>()
  readonly #watchers = new Map<string, Set<() => void>>()
  readonly #dueNotices = new Set<string>()
  /** The loading time of the move that is being made. */
  #moveLoadingMs: number | undefined

  constructor(cluster: ClusterState) {
    this.#cluster = cluster
    this.#topics = new TopicCatalog(cluster)
    this.audit = new CommitAudit(cluster.logger)
    this.shareStates = new ShareStateLog(cluster)
    this.shareLeaders = new ShareLeaders(cluster, this.shareStates, (groupId) => this.#notifySoon(groupId))
    this.shareSessions = new ShareSessions(cluster, this.shareLeaders)
    const { events, config } = cluster
    const loadAll = (): void => {
      for (const partition of cluster.topics.get(OFFSETS_TOPIC)?.partitions ?? []) this.#load(partition, 0)
    }
    loadAll()
    events.topicCreated.on(({ name }) => name === OFFSETS_TOPIC && loadAll())
    events.leaderChanged.on((partition) => {
      if (partition.topic !== OFFSETS_TOPIC) return
      this.#load(partition, this.#moveLoadingMs ?? config['tidemark.coordinator.load.ms'])
    })
    events.markerWritten.on((partition, { producerId, outcome }) => {
      const groupIds = this.#shards.get(partition)?.state.endTransaction(producerId, outcome) ?? []
      for (const groupId of groupIds) this.#notify(groupId)
    })
    events.topicDeleted.on(({ name }) => {
      for (const shard of this.#shards.values()) if (shard.serving) dropOffsetsOfTopic(shard, name)
      for (const groupId of [...this.#watchers.keys()]) this.#notify(groupId)
    })
    events.closed.on(() => {
      for (const shard of this.#shards.values()) this.#unload(shard)
    })
    cluster.clock.every(config['offsets.retention.check.interval.ms'], () => this.#visitGroups(expireOffsets))
  }

  /** Runs an operation for a request that reached `nodeId`, or refuses it if that node does not serve the group. */
  serve<T>(nodeId: number, groupId: string, operation: (shard: Shard) => T): T {
    const shard = this.shardOf(groupId)
    if (shard?.partition.leader !== nodeId) throw new Refusal('NOT_COORDINATOR')
    if (!shard.serving) throw new Refusal('COORDINATOR_LOAD_IN_PROGRESS')
    try {
      return operation(shard)
    } finally {
      this.#notify(groupId)
    }
  }

  /** The groups that a node coordinates. Refused while it loads any. */
  groupsOn(nodeId: number): Group[] {
    const shards = this.shards().filter(({ partition }) => partition.leader === nodeId)
    if (shards.some(({ serving }) => !serving)) throw new Refusal('COORDINATOR_LOAD_IN_PROGRESS')
    return shards.flatMap(({ state }) => [...state.groups()])
  }

  /** For reading, whether or not it is serving. Undefined until `__consumer_offsets` exists. */
  shardOf(groupId: string): Shard | undefined {
    const partition = this.#cluster.coordinatorPartition(OFFSETS_TOPIC, groupId)
    return partition && this.#shards.get(partition)
  }

  shards(): Shard[] {
    return [...this.#shards.values()]
  }

  /** Moves the group's partition, and with it every other group there. The node may be the present one. */
  move(groupId: string, nodeId: number, loadingMs?: number): void {
    this.#cluster.internalTopic(OFFSETS_TOPIC)
    this.#moveLoadingMs = loadingMs
    try {
      this.#cluster.moveLeader(
        this.#cluster.coordinatorPartition(OFFSETS_TOPIC, groupId) as Partition,
        nodeId,
      )
    } finally {
      this.#moveLoadingMs = undefined
    }
  }

  /** Calls `listener` after whatever may have changed the group. Returns the function that stops it. */
  watch(groupId: string, listener: () => void): () => void {
    const listeners = this.#watchers.get(groupId) ?? new Set()
    this.#watchers.set(groupId, listeners.add(listener))
    return () => {
      if (listeners.delete(listener) && listeners.size === 0) this.#watchers.delete(groupId)
    }
  }

  #load(partition: Partition, loadingMs: number): void {
    const former = this.#shards.get(partition)
    if (former !== undefined) this.#unload(former)
    const services = { topics: this.#topics, shareStates: this.shareStates }
    const shard = new Shard(this.#cluster, services, partition, (groupId) => this.#notify(groupId))
    this.#shards.set(partition, shard)
    if (partition.leader === null) return
    if (loadingMs === 0) this.#startServing(shard)
    else
      this.#loadTimers.set(
        shard,
        this.#cluster.clock.setTimer(loadingMs, () => this.#startServing(shard)),
      )
  }

  #startServing(shard: Shard): void {
    this.#loadTimers.delete(shard)
    shard.serving = true
    for (const group of shard.state.groups()) {
      dropOrphanedOffsets(shard, group)
      if (group.type === 'consumer') startMemberTimers(shard, group)
      else if (group.type === 'share')
        for (const id of group.members.keys()) renewShareSession(shard, group, id)
      else for (const member of group.members.values()) renewSession(shard, group, member)
      this.#notify(group.id)
    }
  }

  #unload(shard: Shard): void {
    this.#loadTimers.get(shard)?.cancel()
    this.#loadTimers.delete(shard)
    shard.timers.cancelAll()
    for (const group of shard.state.groups()) {
      if (group.type === 'classic') failParkedRequests(group, ErrorCode.NOT_COORDINATOR)
    }
  }

  #visitGroups(visit: (shard: Shard, group: Group) => void): void {
    for (const shard of this.#shards.values()) {
      if (!shard.serving) continue
      for (const group of shard.state.groups()) {
        visit(shard, group)
        this.#notify(group.id)
      }
    }
  }

  /** One share request can change thousands of partitions, and a watcher looks at all of them each time. */
  #notifySoon(groupId: string): void {
    if (!this.#watchers.has(groupId) || this.#dueNotices.has(groupId)) return
    this.#dueNotices.add(groupId)
    inMicrotask(() => {
      this.#dueNotices.delete(groupId)
      this.#notify(groupId)
    })
  }

  #notify(groupId: string): void {
    for (const listener of this.#watchers.get(groupId) ?? []) listener()
  }
}
