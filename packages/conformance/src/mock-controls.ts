import type { BrokerControls } from './probe/controls.ts'

/** The part of `@tidemark/mock-broker`'s cluster that the suite steers. */
export interface SteerableMock {
  now(): number
  advanceTime(ms: number): unknown
  compact(topic: string): unknown
  moveLeader(topic: string, partition: number, nodeId: number): unknown
  group(groupId: string): { moveCoordinator(nodeId: number): unknown }
  node(nodeId: number): { stop(): unknown; start(): unknown }
}

/** Every control, for a mock cluster. Start it with three nodes, `strict: true` and `CONFORMANCE_BROKER_CONFIG`. */
export function mockControls(cluster: SteerableMock): Required<BrokerControls> {
  return {
    now: () => cluster.now(),
    advanceTime: (ms) => cluster.advanceTime(ms),
    compact: (topic) => cluster.compact(topic),
    moveLeader: (topic, partition, nodeId) => cluster.moveLeader(topic, partition, nodeId),
    moveCoordinator: (groupId, nodeId) => cluster.group(groupId).moveCoordinator(nodeId),
    async restartNode(nodeId) {
      await cluster.node(nodeId).stop()
      await cluster.node(nodeId).start()
    },
  }
}
