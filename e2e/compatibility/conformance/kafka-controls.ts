// Controls for a real cluster. Kafka has no request that names a new leader, so a move reorders the partition's
// replicas and then asks for the preferred one.
import type { BrokerControls } from '@tidemark/conformance'
import { apis, Connection, coordinatorPartitionFor, OFFSETS_TOPIC, parseBrokers } from '@tidemark/shared'
import type { KafkaCluster } from '../../support/kafka/index.ts'
import { waitUntil } from '../../support/kafka/readiness.ts'

const TIMEOUT_MS = 30_000

export function kafkaControls(kafka: KafkaCluster): BrokerControls {
  async function withNode(nodeId: number, use: (connection: Connection) => Promise<void>): Promise<void> {
    for (const address of parseBrokers(kafka.node(nodeId).address)) {
      const connection = new Connection(address)
      await use(connection).finally(() => connection.close())
    }
  }

  function moveLeader(topic: string, pick: (count: number) => number, nodeId: number): Promise<void> {
    return withNode(nodeId, (connection) =>
      waitUntil(`node ${nodeId} to lead ${topic}`, async () => {
        const partitions =
          (await connection.request(apis.Metadata, { topics: [{ name: topic }] })).topics[0]?.partitions ?? []
        const partition = pick(partitions.length)
        const now = partitions.find(({ partitionIndex }) => partitionIndex === partition)
        if (now === undefined || now.leaderId === nodeId) return now !== undefined
        const replicas = [nodeId, ...now.replicaNodes.filter((id) => id !== nodeId)]
        if (now.replicaNodes[0] === nodeId) {
          const topicPartitions = [{ topic, partitions: [partition] }]
          await connection.request(apis.ElectLeaders, { timeoutMs: TIMEOUT_MS, topicPartitions })
        } else {
          const topics = [{ name: topic, partitions: [{ partitionIndex: partition, replicas }] }]
          await connection.request(apis.AlterPartitionReassignments, { timeoutMs: TIMEOUT_MS, topics })
        }
        return false
      }),
    )
  }

  return {
    moveLeader: (topic, partition, nodeId) => moveLeader(topic, () => partition, nodeId),
    moveCoordinator: (groupId, nodeId) =>
      moveLeader(OFFSETS_TOPIC, (count) => coordinatorPartitionFor(groupId, count), nodeId),
    async restartNode(nodeId) {
      await kafka.node(nodeId).stop()
      await kafka.node(nodeId).start()
    },
  }
}
