import type { CallOptions } from '../async/signals.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { checkCall } from './arguments.ts'

/** A cluster and its live brokers. */
export interface ClusterDescription {
  clusterId: string | null
  /** The broker that takes changes. Under KRaft it is any broker, not a member of the controller quorum. */
  controller: number | null
  brokers: { nodeId: number; host: string; port: number; rack: string | null }[]
}

export async function describeCluster(
  cluster: Cluster,
  options: CallOptions = {},
): Promise<ClusterDescription> {
  checkCall('describeCluster', {}, options)
  await cluster.requireTopics([], { ...options, fresh: true })
  const { metadata } = cluster
  const brokers = metadata.brokers().map((broker) => ({ ...broker }))
  return {
    clusterId: metadata.clusterId,
    controller: metadata.controllerId,
    brokers: brokers.sort((a, b) => a.nodeId - b.nodeId),
  }
}
