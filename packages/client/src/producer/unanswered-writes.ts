import type { Connection } from '@tidemark/shared'
import type { Cluster } from '../cluster/cluster.ts'
import type { Broker } from '../cluster/metadata-cache.ts'

/**
 * With `acks: 0`, a broker reports an error only by closing the connection. It may then no longer be the leader,
 * and would drop whatever else it is sent, so it gets nothing until the metadata has been read again.
 */
export class UnansweredWrites {
  readonly #cluster: Cluster
  readonly #wake: () => void
  readonly #brokers = new Map<number, { connection: Connection; topics: Set<string>; asking: boolean }>()

  constructor(cluster: Cluster, wake: () => void) {
    this.#cluster = cluster
    this.#wake = wake
  }

  wrote({ nodeId }: Broker, connection: Connection, topics: readonly { name: string }[]): void {
    const entry = this.#brokers.get(nodeId) ?? { connection, topics: new Set(), asking: false }
    entry.connection = connection
    for (const { name } of topics) entry.topics.add(name)
    this.#brokers.set(nodeId, entry)
  }

  /** If the answer is no, the metadata is being read, and the sender is woken afterwards. */
  trusts({ nodeId }: Broker): boolean {
    const entry = this.#brokers.get(nodeId)
    if (entry === undefined || !entry.connection.isClosed) return true
    if (entry.asking) return false
    entry.asking = true
    // Without an answer, the last known leader is still the best guess.
    const resume = (): void => {
      this.#brokers.delete(nodeId)
      this.#wake()
    }
    this.#cluster.refresh(entry.topics).then(resume, resume)
    return false
  }
}
