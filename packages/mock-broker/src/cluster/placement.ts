// Which nodes hold the replicas of new partitions.
import { KafkaError } from '@tidemark/shared'

type Nodes = readonly { readonly id: number; readonly running: boolean }[]

/** Takes turns over the running nodes, from `turn` on. Stopped nodes only make up a shortfall. */
export function spreadReplicas(nodes: Nodes, count: number, factor: number, turn: number): number[][] {
  if (factor < 1 || factor > nodes.length) {
    throw new KafkaError(
      'INVALID_REPLICATION_FACTOR',
      `A replication factor of ${factor} is not possible: it must be from 1 to the number of nodes, ${nodes.length}`,
    )
  }
  const running = nodes.filter((node) => node.running).map((node) => node.id)
  const stopped = nodes.filter((node) => !node.running).map((node) => node.id)
  return Array.from({ length: count }, (_, index) => {
    const first = (turn + index) % Math.max(1, running.length)
    return [...running.slice(first), ...running.slice(0, first), ...stopped].slice(0, factor)
  })
}

export function checkAssignment(
  nodes: Nodes,
  assignment: readonly (readonly number[])[],
  count: number,
  factor: number,
): void {
  if (assignment.length !== count) throw refusal(`it covers ${assignment.length} partitions, not ${count}`)
  for (const replicas of assignment) {
    if (replicas.length === 0) throw refusal('a partition has no replica')
    if (replicas.length !== factor)
      throw refusal(`a partition has ${replicas.length} replicas, not ${factor}`)
    if (new Set(replicas).size !== factor) throw refusal('a partition lists a node twice')
    const unknown = replicas.find((id) => !nodes.some((node) => node.id === id))
    if (unknown !== undefined) throw refusal(`node ${unknown} does not exist`)
  }
}

function refusal(reason: string): KafkaError {
  return new KafkaError('INVALID_REPLICA_ASSIGNMENT', `The replica assignment is not valid: ${reason}`)
}
