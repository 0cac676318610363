import { KafkaError } from '@tidemark/shared'
import type { ClusterState } from '../cluster/cluster-state.ts'
import { checkAssignment } from '../cluster/placement.ts'
import type { Partition } from '../cluster/topic.ts'

/** While it lasts, the partition's replicas are the wanted ones followed by those being removed. */
export interface Reassignment {
  readonly adding: readonly number[]
  readonly removing: readonly number[]
}

/** Moves replicas between nodes. Copying takes no time, so a move waits only for a node that is stopped. */
export class Reassignments {
  readonly #cluster: ClusterState
  readonly #ongoing = new Map<Partition, Reassignment>()

  constructor(cluster: ClusterState) {
    this.#cluster = cluster
    cluster.events.nodeStarted.on(() => {
      for (const [partition, move] of [...this.#ongoing]) this.resume(partition, move)
    })
    cluster.events.topicDeleted.on(({ partitions }) => {
      for (const partition of partitions) this.#ongoing.delete(partition)
    })
  }

  get ongoing(): ReadonlyMap<Partition, Reassignment> {
    return this.#ongoing
  }

  begin(partition: Partition, wanted: readonly number[], mayResize: boolean): void {
    checkAssignment(this.#cluster.nodes, [wanted], 1, wanted.length)
    const { replicas } = partition
    const earlier = this.#ongoing.get(partition)
    const factor = replicas.length - (earlier?.removing.length ?? 0)
    if (!mayResize && wanted.length !== factor) {
      throw new KafkaError(
        'INVALID_REPLICATION_FACTOR',
        `The request forbids changing the replication factor from ${factor} to ${wanted.length}`,
      )
    }
    const removing = replicas.filter((id) => !wanted.includes(id)).sort((a, b) => a - b)
    const adding = wanted
      .filter((id) => !replicas.includes(id) || earlier?.adding.includes(id))
      .sort((a, b) => a - b)
    partition.replicas = [...wanted, ...removing]
    this.resume(partition, { adding, removing })
  }

  cancel(partition: Partition): void {
    const move = this.#ongoing.get(partition)
    if (move === undefined)
      throw new KafkaError('NO_REASSIGNMENT_IN_PROGRESS', 'The partition is not being reassigned')
    const kept = partition.replicas.filter((id) => !move.adding.includes(id))
    if (!kept.some((id) => this.#runs(id)))
      throw new KafkaError('INVALID_REPLICA_ASSIGNMENT', "None of the partition's former replicas is running")
    this.#settle(partition, kept)
  }

  /** Completes a move if it can, and otherwise keeps it until a node starts. */
  resume(partition: Partition, move: Reassignment): void {
    const { adding, removing } = move
    const wanted = partition.replicas.filter((id) => !removing.includes(id))
    // Kafka lets a partition lose replicas only once all that remain are in sync.
    const needed = adding.length < removing.length ? wanted : adding
    const ready = partition.leader !== null && needed.every((id) => this.#runs(id))
    if (ready || adding.length + removing.length === 0) this.#settle(partition, wanted)
    else this.#ongoing.set(partition, move)
  }

  #settle(partition: Partition, replicas: readonly number[]): void {
    const shrinks = replicas.length < partition.replicas.length
    this.#ongoing.delete(partition)
    partition.replicas = replicas
    const leader = replicas.find((id) => id === partition.leader) ?? replicas.find((id) => this.#runs(id))
    if (shrinks && leader !== undefined) this.#cluster.moveLeader(partition, leader)
  }

  #runs(id: number): boolean {
    return this.#cluster.node(id)?.running === true
  }
}
