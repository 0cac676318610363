// Controls for a real cluster. Kafka has no request that names a new leader, so a move reorders the partition's
// replicas and then asks for the preferred one. Tidemark has no codecs for those two requests; they are here.
import type { BrokerControls } from '@tidemark/conformance'
import {
  type Api,
  apis,
  type Codec,
  Connection,
  coordinatorPartitionFor,
  OFFSETS_TOPIC,
  parseBrokers,
  type Writer,
} from '@tidemark/shared'
import type { KafkaCluster } from '../../support/kafka/index.ts'
import { waitUntil } from '../../support/kafka/readiness.ts'

interface Move {
  topic: string
  partition: number
  replicas: number[]
}

/** A request whose response is ignored: the metadata tells whether it worked. */
function command(
  name: string,
  key: number,
  version: number,
  write: (writer: Writer, move: Move) => void,
): Api<Move, object> {
  const versions = { name, minVersion: version, maxVersion: version }
  const codec = { ...versions, flexibleFrom: version, read: () => ({}) }
  return {
    ...versions,
    key,
    request: { ...codec, write } as unknown as Codec<Move>,
    response: { ...codec, write() {} },
  }
}

const TIMEOUT_MS = 30_000
/** The length of a compact array of one item. */
const ONE = 2

const reassign = command('AlterPartitionReassignments', 45, 0, (writer, { topic, partition, replicas }) => {
  writer.int32(TIMEOUT_MS)
  writer.unsignedVarint(ONE)
  writer.string(topic)
  writer.unsignedVarint(ONE)
  writer.int32(partition)
  writer.unsignedVarint(replicas.length + 1)
  for (const replica of replicas) writer.int32(replica)
  for (const _struct of ['partition', 'topic', 'request']) writer.tags()
})

const electPreferred = command('ElectLeaders', 43, 2, (writer, { topic, partition }) => {
  writer.int8(0)
  writer.unsignedVarint(ONE)
  writer.string(topic)
  writer.unsignedVarint(ONE)
  writer.int32(partition)
  writer.tags()
  writer.int32(TIMEOUT_MS)
  writer.tags()
})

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
        await connection.request(now.replicaNodes[0] === nodeId ? electPreferred : reassign, {
          topic,
          partition,
          replicas,
        })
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
