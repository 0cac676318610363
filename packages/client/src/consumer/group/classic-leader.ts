// What the leader of a classic group does beyond what every member does.
import {
  type Assignor,
  apis,
  decodeAssignment,
  decodeSubscription,
  encodeAssignment,
  type GroupMember,
  type JoinGroupResponse,
  KafkaError,
  messageOf,
  partitionKey,
  runAssignor,
} from '@tidemark/shared'
import type { Cluster } from '../../cluster/cluster.ts'

export interface Plan {
  assignments: { memberId: string; assignment: Buffer }[]
  /** Every topic that some member reads, and its `shapeOf` when the plan was made. */
  topics: string[]
  shape: string
}

/** Changes when one of the topics appears, disappears or grows. */
export function shapeOf({ metadata }: Cluster, topics: readonly string[]): string {
  return topics.map((topic) => metadata.topic(topic)?.partitions.length ?? 0).join()
}

export async function planAssignment(
  cluster: Cluster,
  groupId: string,
  assignor: Assignor,
  response: JoinGroupResponse,
  signal: AbortSignal,
): Promise<Plan> {
  const members = response.members.map(
    ({ memberId, groupInstanceId, metadata }): GroupMember => ({
      ...decodeSubscription(metadata),
      memberId,
      instanceId: groupInstanceId,
    }),
  )
  const topics = [...new Set(members.flatMap((member) => member.topics))]
  await cluster.refresh(topics, { signal })
  const shape = shapeOf(cluster, topics)
  // A restarted static leader keeps its predecessor's plan, which may be from before a topic grew.
  if (response.skipAssignment)
    return {
      assignments: [],
      topics,
      shape: (await isAllAssigned(cluster, groupId, topics, signal)) ? shape : '',
    }
  const partitionCounts = new Map<string, number>()
  for (const name of topics) {
    const topic = cluster.metadata.topic(name)
    if (topic !== undefined) partitionCounts.set(name, topic.partitions.length)
  }
  // When a newcomer forces an eager assignor on a cooperative group, the others still hold partitions.
  // Withholding those for a round is right for every assignor, since eager members hold none.
  const careful: Assignor = {
    name: assignor.name,
    cooperative: true,
    assign: (input) => assignor.assign(input),
  }
  const assignment = await runAssignor(careful, { members, partitionCounts }).catch((cause: unknown) => {
    throw assignorFailed(assignor, cause)
  })
  const assignments = Array.from(assignment, ([memberId, partitions]) => ({
    memberId,
    assignment: encodeAssignment({ partitions }),
  }))
  return { assignments, topics, shape }
}

/** False in any doubt, which costs only a rebalance. */
async function isAllAssigned(
  { coordinators, general, metadata }: Cluster,
  groupId: string,
  topics: readonly string[],
  signal: AbortSignal,
): Promise<boolean> {
  try {
    const coordinator = await coordinators.find('group', groupId, { signal })
    const options = { maxVersion: 5, signal }
    const { groups } = await general.request(coordinator, apis.DescribeGroups, { groups: [groupId] }, options)
    const held = groups[0]?.members.flatMap((member) => decodeAssignment(member.memberAssignment).partitions)
    const assigned = new Set(held?.map(partitionKey))
    return topics.every((topic) =>
      (metadata.topic(topic)?.partitions ?? []).every(({ partition }) =>
        assigned.has(partitionKey({ topic, partition })),
      ),
    )
  } catch {
    return false
  }
}

export function assignorFailed({ name }: Assignor, cause: unknown): KafkaError {
  return new KafkaError('CALLBACK_FAILED', `The assignor '${name}' failed: ${messageOf(cause)}`, { cause })
}
