import type { KafkaError } from '@tidemark/shared'
import type { Cluster } from '../../cluster/cluster.ts'
import type { Displacement } from '../partition/fetch-progress.ts'
import type { Lease } from '../partition/lease.ts'

/** What the parts that talk to brokers report to the fetcher. */
export interface FetchHost {
  /** Backs off after a passing error, and fails the consumer after any other. */
  setBack(affected: readonly Lease[], error: KafkaError): undefined
  /** The lease is fetched no more. */
  displace(lease: Lease, displacement: Displacement): void
  /** Plans the next requests now. */
  pump(): void
}

export function leaderEpochOf({ metadata }: Cluster, lease: Lease): number {
  return metadata.partition(lease)?.leaderEpoch ?? -1
}

/** Whether the topic now has another id than the one that the lease was made for. */
export function isRecreated({ metadata }: Cluster, { topic, topicId }: Lease): boolean {
  return topicId !== null && topicId !== (metadata.topic(topic)?.id ?? topicId)
}
