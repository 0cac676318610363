import { apis, KafkaError } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { ALL_BROKERS } from '../../cluster/settings-store.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { checkRepeats, outcomeOf } from '../outcome.ts'
import { ConfigEntries, type ConfigEntry } from './config-entries.ts'
import {
  checkNamed,
  checkOwnId,
  checkTopicName,
  RESOURCE,
  type Resource,
  refuseAll,
  resourceKey,
  resourceSubjects,
  unknownType,
} from './config-resource.ts'

export function describeConfigsHandler(cluster: ClusterState): Handler {
  function describe(resource: Resource, entries: ConfigEntries, nodeId: number): ConfigEntry[] {
    const name = resource.resourceName
    switch (resource.resourceType) {
      case RESOURCE.topic:
        checkTopicName(name)
        return entries.topic(cluster.requireTopic(name).overrides)
      case RESOURCE.broker:
        if (name === ALL_BROKERS) return entries.allBrokers()
        checkOwnId(resource, nodeId)
        return entries.broker()
      case RESOURCE.brokerLogger:
        checkOwnId(resource, nodeId)
        return []
      case RESOURCE.group:
        checkNamed(resource)
        return entries.group(cluster.settings.dynamic('group', name))
      default:
        checkNamed(resource)
        return entries.clientMetrics(cluster.settings.dynamic('clientMetrics', name))
    }
  }

  return defineHandler({
    api: apis.DescribeConfigs,
    versions: [1, 4],
    checkCost: ({ resources }) => checkRepeats(resources.map(resourceKey)),
    handle({ resources, includeSynonyms }, { nodeId }) {
      const unknown = resources.find(
        ({ resourceType }) => !Object.values<number>(RESOURCE).includes(resourceType),
      )
      if (unknown !== undefined) throw unknownType(unknown)
      const entries = new ConfigEntries(cluster, nodeId)
      return {
        results: resources.map(({ configurationKeys, ...resource }) => {
          const keys = new Set(configurationKeys)
          return {
            ...resource,
            ...outcomeOf(() => ({
              configs: describe(resource, entries, nodeId)
                .filter(({ name }) => keys.size === 0 || keys.has(name))
                .map((entry) => (includeSynonyms ? entry : { ...entry, synonyms: [] })),
            })),
          }
        }),
      }
    },
    errorResponse: ({ resources }, errorCode) => ({ results: refuseAll(resources, errorCode) }),
    subjects: resourceSubjects,
  })
}

export function listConfigResourcesHandler(cluster: ClusterState): Handler {
  const brokers = (): string[] => cluster.runningNodes().map(({ id }) => String(id))
  const namesByType = new Map<number, () => string[]>([
    [RESOURCE.group, () => cluster.settings.names('group')],
    [RESOURCE.clientMetrics, () => cluster.settings.names('clientMetrics')],
    [RESOURCE.brokerLogger, brokers],
    [RESOURCE.broker, brokers],
    [RESOURCE.topic, () => [...cluster.topics.keys()]],
  ])
  return defineHandler({
    api: apis.ListConfigResources,
    versions: [0, 1],
    handle({ resourceTypes }, { version }) {
      if (resourceTypes.some((type) => !namesByType.has(type)))
        throw new KafkaError('UNSUPPORTED_VERSION', 'The request names an unknown type of resource')
      const wanted = version === 0 ? [RESOURCE.clientMetrics] : resourceTypes
      return {
        configResources: [...namesByType]
          .filter(([type]) => wanted.length === 0 || wanted.includes(type))
          .flatMap(([resourceType, names]) =>
            names().map((resourceName) => ({ resourceName, resourceType })),
          ),
      }
    },
    errorResponse: (_request, errorCode) => ({ errorCode }),
  })
}
