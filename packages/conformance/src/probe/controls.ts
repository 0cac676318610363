/**
 * What the suite may do to a cluster beyond sending it requests. Each control is optional; a case that needs
 * a missing one is skipped. Give them only for a cluster that nobody else uses.
 */
export interface BrokerControls {
  /** Jumps the brokers' clock forward and runs what falls due. With it, cases wait for nothing and run one at a time. */
  advanceTime?(ms: number): unknown
  /** The brokers' clock, in milliseconds since the epoch. By default, this machine's plus the jumps so far. */
  now?(): number
  /** Compacts a topic now, its active segment included. */
  compact?(topic: string): unknown
  /** Makes a node the leader of a partition, in a new leader epoch. The node is one of its replicas. */
  moveLeader?(topic: string, partition: number, nodeId: number): unknown
  /** Makes a node the coordinator of a group. */
  moveCoordinator?(groupId: string, nodeId: number): unknown
  /** Stops a node and starts it again with its data. */
  restartNode?(nodeId: number): unknown
}
