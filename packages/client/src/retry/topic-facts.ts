import { apis, type DescribeConfigsResponse, ErrorCode, KafkaError } from '@tidemark/shared'
import type { CallOptions } from '../async/signals.ts'
import { brokerError } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { SAFETY_CONFIGS, type TopicFacts } from './topic-safety.ts'

const TOPIC_RESOURCE = 2
const SET_ON_TOPIC = 1

/** Describes those of `names` that the metadata shows, with one request for all their configs. */
export async function topicFacts(
  cluster: Cluster,
  names: readonly string[],
  options: CallOptions,
): Promise<Map<string, TopicFacts>> {
  const topics = [...new Set(names)].flatMap((name) => cluster.metadata.topic(name) ?? [])
  const resources = topics.map(({ name }) => ({
    resourceType: TOPIC_RESOURCE,
    resourceName: name,
    configurationKeys: [...SAFETY_CONFIGS],
  }))
  const attempt = async (signal: AbortSignal): Promise<DescribeConfigsResponse['results']> => {
    const versions = { minVersion: 1, maxVersion: 4, signal }
    const { results } = await cluster.requestAny(apis.DescribeConfigs, { resources }, versions)
    for (const { errorCode, resourceName: topic } of results) {
      if (errorCode === ErrorCode.NONE) continue
      const error = brokerError(errorCode, `describe the configs of topic "${topic}"`, { topic })
      if (error.retriable) throw error
    }
    return results
  }
  const results =
    topics.length === 0
      ? []
      : await cluster.retry('describe topics', attempt, options).catch(noneIfUnsupported)
  const configs = new Map(results.map((result) => [result.resourceName, result.configs]))
  return new Map(
    topics.map(({ name, partitions }) => {
      const entries = (configs.get(name) ?? []).flatMap(({ name, value, configSource }) =>
        value === null ? [] : [[name, { value, own: configSource === SET_ON_TOPIC }]],
      )
      // A partition that is being moved lists both its old and its new replicas.
      const replicas = partitions.reduce((least, each) => Math.min(least, each.replicas.length), Infinity)
      return [name, { replicas, config: Object.fromEntries(entries) }]
    }),
  )
}

function noneIfUnsupported(error: unknown): [] {
  if (error instanceof KafkaError && error.code === 'UNSUPPORTED_VERSION') return []
  throw error
}
