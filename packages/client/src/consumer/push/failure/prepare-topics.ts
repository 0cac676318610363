import { KafkaError, messageOf } from '@tidemark/shared'
import { createTopics } from '../../../admin/topics.ts'
import { restate } from '../../../cluster/broker-error.ts'
import type { Cluster } from '../../../cluster/cluster.ts'
import type { RetryOptions } from '../../../retry/retry-policy.ts'
import type { RetryTopics } from '../../../retry/retry-topics.ts'

const DEFAULT_PARTITIONS = 3

/** Creates only what is missing, so a group whose topics an operator made needs no right to create any. */
export async function prepareTopics(
  cluster: Cluster,
  topics: RetryTopics,
  { partitions, replicationFactor }: RetryOptions,
  signal: AbortSignal | undefined,
): Promise<void> {
  const required = topics.required()
  const names = required.map(({ topic }) => topic)
  await cluster.reload(names, { signal })
  const missing = required
    .filter(({ topic }) => cluster.metadata.topic(topic) === undefined)
    .map((topic) => ({ ...topic, partitions: partitions ?? DEFAULT_PARTITIONS, replicationFactor }))
  try {
    if (missing.length > 0) await createTopics(cluster, missing, { ifNotExists: true, signal })
  } catch (error) {
    if (!(error instanceof KafkaError) || error.code === 'ABORTED' || error.code === 'CLOSED') throw error
    const needed = missing.map(({ topic }) => topic).join(', ')
    const advice = `Group "${topics.groupId}" needs these topics for option "retry"; create them, or let it: ${needed}`
    throw restate(error, `${messageOf(error)}. ${advice}`)
  }
  for (const topic of names) {
    const found = cluster.metadata.topic(topic)?.partitions.length
    if (partitions === undefined || found === undefined || found === partitions) continue
    cluster.logger.warn(
      { topic },
      `Topic "${topic}" keeps its ${found} partitions; retry.partitions is ${partitions}`,
    )
  }
}
