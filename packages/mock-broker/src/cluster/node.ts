import type { Address } from '@tidemark/shared'

/** The name of the listener that the options `host` and `port` describe. */
export const MAIN_LISTENER = ''

export interface ClusterNode {
  /** The ids of a cluster are consecutive, and may start at 0. */
  readonly id: number
  readonly rack: string | null
  /** What clients are told to connect to, by the name of the listener that they came through. */
  readonly advertised: Map<string, Address>
  running: boolean
}

/** How many nodes there are, and what tells them apart. */
export interface NodeLayout {
  nodes?: number
  firstNodeId?: number
  racks?: readonly (string | null)[]
}

export function createNodes({ nodes = 1, firstNodeId = 1, racks = [] }: NodeLayout): ClusterNode[] {
  return Array.from({ length: nodes }, (_, index) => ({
    id: firstNodeId + index,
    rack: racks[index] ?? null,
    advertised: new Map(),
    running: true,
  }))
}

export function addressOf(node: ClusterNode, listener: string = MAIN_LISTENER): Address {
  return node.advertised.get(listener) ?? { host: '', port: 0 }
}

/** A node as responses describe it to a client of that listener. */
export function endpointOf(node: ClusterNode, listener: string): Address & { rack: string | null } {
  return { ...addressOf(node, listener), rack: node.rack }
}

/** Such as `1 to 3`. */
export function idRangeOf(nodes: readonly ClusterNode[]): string {
  return `${nodes[0]?.id} to ${nodes.at(-1)?.id}`
}
