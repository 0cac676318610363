import {
  type AlterConfigsResponse,
  apis,
  type Draft,
  type IncrementalAlterConfigsRequest,
  KafkaError,
  topicNameProblem,
} from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { splitList } from '../../cluster/setting.ts'
import type { Topic } from '../../cluster/topic.ts'
import { invalidConfig, TOPIC_SETTINGS, type TopicOverrides } from '../../cluster/topic-config.ts'
import { defineHandler, type Handler, type RequestSubjects } from '../handler.ts'
import { checkRepeats, invalidRequest, outcomeOf, repeated } from '../outcome.ts'
import { type ConfigEntry, describeBrokerConfig, describeTopicConfig, overridesOf } from './config-entries.ts'

const TOPIC = 2
const BROKER = 4
const OPERATION = { set: 0, delete: 1, append: 2, subtract: 3 } as const

interface Resource {
  resourceType: number
  resourceName: string
}

type Change = IncrementalAlterConfigsRequest['resources'][number]['configs'][number]

export function describeConfigsHandler(cluster: ClusterState): Handler {
  function describe({ resourceType, resourceName }: Resource, nodeId: number): ConfigEntry[] {
    if (resourceType === TOPIC) return describeTopicConfig(cluster, topicOf(cluster, resourceName))
    if (resourceType !== BROKER)
      throw invalidRequest('The mock broker has settings only for topics and brokers')
    // The empty name stands for the dynamic defaults of all brokers, and there are none.
    if (resourceName === '') return []
    if (resourceName !== String(nodeId)) throw invalidRequest(`This is node ${nodeId}, not "${resourceName}"`)
    return describeBrokerConfig(cluster)
  }

  return defineHandler({
    api: apis.DescribeConfigs,
    versions: [1, 4],
    checkCost: ({ resources }) =>
      checkRepeats(resources.map((each) => `${each.resourceType} ${each.resourceName}`)),
    handle: ({ resources, includeSynonyms }, { nodeId }) => ({
      results: resources.map(({ configurationKeys: keys, ...resource }) => ({
        ...resource,
        ...outcomeOf(() => ({
          configs: describe(resource, nodeId)
            .filter(({ name }) => keys === null || keys.length === 0 || keys.includes(name))
            .map((entry) => (includeSynonyms ? entry : { ...entry, synonyms: [] })),
        })),
      })),
    }),
    errorResponse: ({ resources }, errorCode) => ({ results: refuseAll(resources, errorCode) }),
    subjects,
  })
}

export function alterConfigsHandler(cluster: ClusterState): Handler {
  return defineHandler({
    api: apis.AlterConfigs,
    versions: [0, 2],
    handle: (request) =>
      alter(cluster, request, (_topic, configs) => overridesOf(configs, 'INVALID_REQUEST')),
    errorResponse: ({ resources }, errorCode) => ({ responses: refuseAll(resources, errorCode) }),
    subjects,
  })
}

export function incrementalAlterConfigsHandler(cluster: ClusterState): Handler {
  return defineHandler({
    api: apis.IncrementalAlterConfigs,
    versions: [0, 1],
    handle: (request) =>
      alter(cluster, request, (topic, changes) => {
        const overrides = new Map(topic.overrides)
        for (const change of changes) {
          if (change.configOperation === OPERATION.delete) overrides.delete(change.name)
          else overrides.set(change.name, changedValue(cluster, topic, change))
        }
        return overrides
      }),
    errorResponse: ({ resources }, errorCode) => ({ responses: refuseAll(resources, errorCode) }),
    subjects,
  })
}

function alter<Config extends { name: string }>(
  cluster: ClusterState,
  { resources, validateOnly }: { resources: (Resource & { configs: Config[] })[]; validateOnly: boolean },
  overridesAfter: (topic: Topic, configs: Config[]) => TopicOverrides,
): Draft<AlterConfigsResponse> {
  const twice = repeated(resources.map(({ resourceType, resourceName }) => `${resourceType} ${resourceName}`))
  return {
    responses: resources.map(({ resourceType, resourceName, configs }) => ({
      resourceType,
      resourceName,
      ...outcomeOf(() => {
        if (resourceType !== TOPIC)
          throw invalidRequest('The mock broker can change only the settings of topics')
        if (
          twice.has(`${resourceType} ${resourceName}`) ||
          repeated(configs.map(({ name }) => name)).size > 0
        ) {
          throw invalidRequest('The request names a resource or a setting more than once')
        }
        const topic = cluster.requireTopic(resourceName)
        cluster.configureTopic(topic, overridesAfter(topic, configs), validateOnly)
        return {}
      }),
    })),
  }
}

function changedValue(cluster: ClusterState, topic: Topic, { name, value, configOperation }: Change): string {
  if (value === null) throw invalidRequest(`Topic config "${name}" needs a value`)
  if (configOperation === OPERATION.set) return value
  if (configOperation !== OPERATION.append && configOperation !== OPERATION.subtract) {
    throw invalidRequest(`${configOperation} is not an operation on settings`)
  }
  if (TOPIC_SETTINGS.get(name)?.type !== 'list') throw invalidConfig(`Topic config "${name}" is not a list`)
  const items = new Set(
    splitList(describeTopicConfig(cluster, topic).find((e) => e.name === name)?.value ?? ''),
  )
  for (const item of splitList(value)) {
    if (configOperation === OPERATION.append) items.add(item)
    else items.delete(item)
  }
  return [...items].join(',')
}

function topicOf(cluster: ClusterState, name: string): Topic {
  const problem = topicNameProblem(name)
  if (problem !== null)
    throw new KafkaError('INVALID_TOPIC_EXCEPTION', `The topic name is illegal: ${problem}`)
  return cluster.requireTopic(name)
}

function refuseAll(resources: Resource[], errorCode: number): (Resource & { errorCode: number })[] {
  return resources.map(({ resourceType, resourceName }) => ({ resourceType, resourceName, errorCode }))
}

function subjects({ resources }: { resources: Resource[] }): RequestSubjects {
  return { topics: resources.filter((r) => r.resourceType === TOPIC).map((r) => r.resourceName) }
}
