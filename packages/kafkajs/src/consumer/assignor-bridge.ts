import type { AssignmentInput, Assignor } from '@tidemark/client'
import { encodeSubscription } from '@tidemark/shared'
import type { PartitionMetadata } from '../admin/shapes.ts'
import { toTopicMetadata } from '../admin/topic-metadata.ts'
import type { Link } from '../connection/link.ts'
import type { Logger } from '../connection/logger.ts'
import { unsupported } from '../errors/translate.ts'
import { AssignerProtocol, type Cluster, type PartitionAssigner } from './assigners.ts'
import type { TopicPartition } from './shapes.ts'

const { MemberAssignment, MemberMetadata } = AssignerProtocol

/** The methods of kafkajs's internal cluster object. They lead to raw broker connections. */
const CLUSTER_INTERNALS = [
  ...['connect', 'disconnect', 'isConnected', 'metadata', 'refreshMetadata', 'refreshMetadataIfNecessary'],
  ...['addTargetTopic', 'addMultipleTargetTopics', 'getNodeIds', 'removeBroker', 'findBroker'],
  ...['findControllerBroker', 'findLeaderForPartitions', 'findGroupCoordinator'],
  ...['findGroupCoordinatorMetadata', 'defaultOffset', 'fetchTopicsOffset'],
]

export interface BridgeContext {
  groupId: string
  logger: Logger
  link: Link
}

/** Runs a kafkajs assigner as one of the engine's. */
export function bridgeAssigner(
  create: PartitionAssigner,
  { groupId, logger, link }: BridgeContext,
): Assignor {
  let known = new Map<string, PartitionMetadata[]>()
  const refusals = CLUSTER_INTERNALS.map((name) => [
    name,
    (): never => {
      throw unsupported(`cluster.${name} in a partition assigner`)
    },
  ])
  const cluster: Cluster = {
    ...Object.fromEntries(refusals),
    findTopicPartitionMetadata: (topic) => known.get(topic) ?? [],
  }
  const assigner = create({ cluster, groupId, logger })

  async function assign({
    members,
    partitionCounts,
  }: AssignmentInput): Promise<Map<string, TopicPartition[]>> {
    const topics = [...partitionCounts.keys()]
    const described = (await link.use(({ admin }) => admin.describeTopics(topics))).map(toTopicMetadata)
    // The engine checks the result against its own counts, which a topic may have outgrown since.
    known = new Map(
      described.map(({ name, partitions }) => [name, partitions.slice(0, partitionCounts.get(name))]),
    )
    const proposed = await assigner.assign({
      topics,
      members: members.map(({ memberId, topics, userData }) => ({
        memberId,
        memberMetadata: encodeSubscription({ topics, userData: userData ?? Buffer.alloc(0) }, 0),
      })),
    })
    return new Map(
      proposed.map(({ memberId, memberAssignment }) => {
        const wanted = members.find((member) => member.memberId === memberId)?.topics
        const entries = Object.entries(MemberAssignment.decode(memberAssignment)?.assignment ?? {})
        const partitions = entries.flatMap(([topic, owned]) => {
          if (wanted?.includes(topic) !== false) return owned.map((partition) => ({ topic, partition }))
          if (owned.length > 0) {
            logger.warn(
              'The assigner gave partitions to a member that does not subscribe to their topic; nobody reads them',
              { groupId, memberId, topic, partitions: owned },
            )
          }
          return []
        })
        return [memberId, partitions]
      }),
    )
  }

  return {
    name: assigner.name,
    cooperative: false,
    userData: ({ topics }) =>
      MemberMetadata.decode(assigner.protocol({ topics: [...topics] }).metadata)?.userData ?? null,
    assign,
  }
}
