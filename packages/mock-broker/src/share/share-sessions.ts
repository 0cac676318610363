// A member's session with one node. It has no timer, and knows nothing of the group's membership.
//
// | From | To   | When                                                                             |
// | ---- | ---- | -------------------------------------------------------------------------------- |
// | any  | open | a fetch has epoch 0; the member keeps its locks                                  |
// | open | open | a request has the next epoch                                                     |
// | open | none | a request has epoch -1, or the connection that opened it closes; its locks end   |
import { KafkaError, MAX_INT32 } from '@tidemark/shared'
import type { ClusterState } from '../cluster/cluster-state.ts'
import type { ShareLeaders } from './share-leaders.ts'

export const OPENING_EPOCH = 0
export const CLOSING_EPOCH = -1

export interface SessionOwner {
  readonly nodeId: number
  readonly groupId: string
  readonly memberId: string
}

export interface SessionPartition {
  readonly topicId: string
  readonly partitionIndex: number
  /** Whether the next response names it even if it has no records. */
  owesAnswer: boolean
}

export interface ShareSession {
  readonly owner: SessionOwner
  /** Aborts when the connection that opened the session closes. */
  readonly connection: AbortSignal
  /** The epoch that the next request must have. */
  epoch: number
  /** By `topicId:partition`. */
  readonly partitions: Map<string, SessionPartition>
}

export class ShareSessions {
  readonly #cluster: ClusterState
  readonly #leaders: ShareLeaders
  /** By node and group, then by member. */
  readonly #sessions = new Map<string, Map<string, ShareSession>>()
  readonly #countsByNode = new Map<number, number>()
  /** The groups that have opened a session on each connection. */
  readonly #groupsByConnection = new WeakMap<AbortSignal, Set<string>>()

  constructor(cluster: ClusterState, leaders: ShareLeaders) {
    this.#cluster = cluster
    this.#leaders = leaders
  }

  find(owner: SessionOwner): ShareSession | undefined {
    return this.#sessions.get(groupKey(owner))?.get(owner.memberId)
  }

  open(owner: SessionOwner, connection: AbortSignal): ShareSession {
    // A fault can hold a request until its client is gone, and nothing would end that session.
    if (connection.aborted) throw new KafkaError('SHARE_SESSION_NOT_FOUND', 'The connection has closed.')
    this.#remove(owner)
    const count = this.#countsByNode.get(owner.nodeId) ?? 0
    if (count >= this.#cluster.config['group.share.max.share.sessions'])
      throw new KafkaError(
        'SHARE_SESSION_LIMIT_REACHED',
        `Node ${owner.nodeId} has ${count} share sessions, which is its group.share.max.share.sessions.`,
      )
    const session = { owner, connection, epoch: 1, partitions: new Map() }
    const key = groupKey(owner)
    this.#sessions.set(key, (this.#sessions.get(key) ?? new Map()).set(owner.memberId, session))
    this.#countsByNode.set(owner.nodeId, count + 1)
    this.#watch(connection, owner)
    return session
  }

  /** The session of a request that does not open one. Its epoch moves on, unless it is closing. */
  resume(owner: SessionOwner, epoch: number): ShareSession {
    if (epoch === OPENING_EPOCH)
      throw new KafkaError('INVALID_SHARE_SESSION_EPOCH', 'Only a fetch can open a share session.')
    const session = this.find(owner)
    if (session === undefined)
      throw new KafkaError('SHARE_SESSION_NOT_FOUND', `Member ${owner.memberId} has no session on this node.`)
    if (epoch === CLOSING_EPOCH) return session
    if (epoch !== session.epoch)
      throw new KafkaError(
        'INVALID_SHARE_SESSION_EPOCH',
        `The session's epoch is ${session.epoch}, not ${epoch}.`,
      )
    session.epoch = epoch === MAX_INT32 ? 1 : epoch + 1
    return session
  }

  /** Releases what the member holds in the session's partitions. One that it has forgotten keeps its locks. */
  close({ owner, partitions }: ShareSession): void {
    this.#remove(owner)
    for (const { topicId, partitionIndex } of partitions.values()) {
      const partition = this.#cluster.topicById(topicId)?.partitions[partitionIndex]
      if (partition?.leader === owner.nodeId)
        this.#leaders.find(owner.groupId, partition)?.release(owner.memberId)
    }
  }

  #watch(connection: AbortSignal, { nodeId, groupId }: SessionOwner): void {
    const known = this.#groupsByConnection.get(connection)
    const groupIds = (known ?? new Set<string>()).add(groupId)
    if (known !== undefined) return
    this.#groupsByConnection.set(connection, groupIds)
    connection.addEventListener('abort', () => {
      for (const each of groupIds) {
        const key = groupKey({ nodeId, groupId: each })
        for (const session of this.#sessions.get(key)?.values() ?? [])
          if (session.connection === connection) this.close(session)
        if (!this.#sessions.has(key)) this.#leaders.unload(nodeId, each)
      }
    })
  }

  #remove(owner: SessionOwner): void {
    const sessions = this.#sessions.get(groupKey(owner))
    if (!sessions?.delete(owner.memberId)) return
    if (sessions.size === 0) this.#sessions.delete(groupKey(owner))
    this.#countsByNode.set(owner.nodeId, (this.#countsByNode.get(owner.nodeId) ?? 1) - 1)
  }
}

function groupKey({ nodeId, groupId }: Omit<SessionOwner, 'memberId'>): string {
  return `${nodeId} ${groupId}`
}
