import { posix } from 'node:path'
import type { ClusterState } from '../cluster/cluster-state.ts'
import type { Partition } from '../cluster/topic.ts'

/** Which of its node's log directories each replica is said to be in. Nothing is written there. */
export class LogDirs {
  readonly paths: readonly string[]
  readonly #chosen = new WeakMap<Partition, Map<number, string>>()

  constructor({ config }: ClusterState) {
    const paths = (config['log.dirs'] || config['log.dir']).split(',')
    this.paths = [...new Set(paths.map((path) => posix.resolve('/', path.trim())))]
  }

  pathOf(partition: Partition, nodeId: number): string {
    const chosen = this.#chosen.get(partition)?.get(nodeId)
    return (
      this.paths.find((path) => path === chosen) ??
      (this.paths[partition.partition % this.paths.length] as string)
    )
  }

  /** The node need not have a replica yet. */
  choose(partition: Partition, nodeId: number, path: string): void {
    this.#chosen.set(partition, (this.#chosen.get(partition) ?? new Map<number, string>()).set(nodeId, path))
  }

  choicesFor(partition: Partition): [nodeId: number, path: string][] {
    return [...(this.#chosen.get(partition) ?? [])]
  }
}
