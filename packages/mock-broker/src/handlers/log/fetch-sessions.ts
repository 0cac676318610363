import { type FetchRequest, KafkaError, MAX_INT32 } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import type { RequestContext } from '../handler.ts'

const NEW_SESSION_EPOCH = 0
const NO_SESSION_EPOCH = -1
/** A full cache gives up a session only once it has been idle this long. */
const EVICTABLE_AFTER_MS = 120_000

/** One partition that a client fetches, and what the client last heard of it. */
export interface FetchEntry {
  readonly key: string
  /** A request sets either the name or the id. */
  readonly topic: string
  readonly topicId: string
  wanted: FetchRequest['topics'][number]['partitions'][number]
  knownHighWatermark: bigint
  knownLogStartOffset: bigint
}

export interface FetchPlan {
  /** 0 without a session. */
  readonly sessionId: number
  /** Whether the response leaves out partitions with nothing new. */
  readonly incremental: boolean
  readonly entries: Map<string, FetchEntry>
}

interface Session {
  readonly entries: Map<string, FetchEntry>
  readonly nodeId: number
  readonly byId: boolean
  nextEpoch: number
  usedAt: number
}

/** The fetch sessions (KIP-227). Each lives on one node, and ends when that node stops. */
export class FetchSessions {
  readonly #cluster: ClusterState
  /** The least recently used comes first. */
  readonly #sessions = new Map<number, Session>()

  constructor(cluster: ClusterState) {
    this.#cluster = cluster
    cluster.events.nodeStopped.on((node) => {
      for (const [id, session] of this.#sessions) if (session.nodeId === node.id) this.#sessions.delete(id)
    })
  }

  /** The partitions already in the session that a request continues. */
  entriesOf({ sessionId, sessionEpoch }: FetchRequest): Iterable<FetchEntry> {
    return (sessionEpoch > 0 ? this.#sessions.get(sessionId)?.entries.values() : undefined) ?? []
  }

  /** The plan for a request that fails as a whole. Its session goes on, whether or not the request was applied. */
  planRefusal(request: FetchRequest, version: number): FetchPlan {
    const { sessionId, sessionEpoch } = request
    const session = sessionEpoch > 0 ? this.#sessions.get(sessionId) : undefined
    if (session === undefined || session.byId !== version >= 13) {
      return { sessionId: 0, incremental: false, entries: update(new Map(), request, version >= 13) }
    }
    if (session.nextEpoch === sessionEpoch) return this.plan(request, { nodeId: session.nodeId, version })
    return { sessionId, incremental: true, entries: session.entries }
  }

  /** The partitions that a request stands for. Throws Kafka's error for a bad session id or epoch. */
  plan(request: FetchRequest, { nodeId, version }: Pick<RequestContext, 'nodeId' | 'version'>): FetchPlan {
    const byId = version >= 13
    const { sessionId, sessionEpoch } = request
    if (sessionEpoch === NEW_SESSION_EPOCH || sessionEpoch === NO_SESSION_EPOCH) {
      this.#sessions.delete(sessionId)
      const entries = update(new Map(), request, byId)
      const id = sessionEpoch === NEW_SESSION_EPOCH ? this.#open(entries, nodeId, byId) : 0
      return { sessionId: id, incremental: false, entries }
    }
    const session = this.#sessions.get(sessionId)
    if (session?.nodeId !== nodeId)
      throw new KafkaError('FETCH_SESSION_ID_NOT_FOUND', `No fetch session ${sessionId}`)
    if (session.nextEpoch !== sessionEpoch) {
      throw new KafkaError('INVALID_FETCH_SESSION_EPOCH', `The session's next epoch is ${session.nextEpoch}`)
    }
    if (session.byId !== byId) {
      throw new KafkaError('FETCH_SESSION_TOPIC_ID_ERROR', 'A session cannot mix topic names and topic ids')
    }
    const entries = update(session.entries, request, byId)
    for (const { topic, topicId, partitions } of request.forgottenTopicsData) {
      for (const partition of partitions) entries.delete(`${byId ? topicId : topic}-${partition}`)
    }
    this.#sessions.delete(sessionId)
    if (entries.size === 0)
      return { sessionId: 0, incremental: false, entries: update(new Map(), request, byId) }
    session.nextEpoch = (sessionEpoch % MAX_INT32) + 1
    session.usedAt = this.#cluster.clock.monotonic()
    this.#sessions.set(sessionId, session)
    return { sessionId, incremental: true, entries }
  }

  #open(entries: Map<string, FetchEntry>, nodeId: number, byId: boolean): number {
    const { clock, config, random } = this.#cluster
    if (this.#sessions.size >= config['max.incremental.fetch.session.cache.slots']) {
      const [oldest] = this.#sessions
      if (oldest === undefined || clock.monotonic() - oldest[1].usedAt < EVICTABLE_AFTER_MS) return 0
      this.#sessions.delete(oldest[0])
    }
    let id: number
    do id = 1 + Math.floor(random.next() * MAX_INT32)
    while (this.#sessions.has(id))
    this.#sessions.set(id, { entries, nodeId, byId, nextEpoch: 1, usedAt: clock.monotonic() })
    return id
  }
}

function update(
  entries: Map<string, FetchEntry>,
  request: FetchRequest,
  byId: boolean,
): Map<string, FetchEntry> {
  for (const { topic, topicId, partitions } of request.topics) {
    for (const wanted of partitions) {
      const key = `${byId ? topicId : topic}-${wanted.partition}`
      const entry = entries.get(key)
      if (entry !== undefined) entry.wanted = wanted
      else
        entries.set(key, { key, topic, topicId, wanted, knownHighWatermark: -1n, knownLogStartOffset: -1n })
    }
  }
  return entries
}
