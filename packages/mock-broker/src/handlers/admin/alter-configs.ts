import {
  type AlterConfigsResponse,
  apis,
  type Draft,
  type IncrementalAlterConfigsRequest,
  KafkaError,
} from '@tidemark/shared'
import { ALL_BROKER_SETTINGS, overlay, resolveBrokerConfig } from '../../cluster/broker-config.ts'
import { checkDynamicSettings, checkTransition, isDynamic } from '../../cluster/broker-reconfiguration.ts'
import { checkClientMetrics } from '../../cluster/client-metrics-config.ts'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { checkGroupOverrides } from '../../cluster/group-config.ts'
import { printSetting, type Setting, type SettingTexts, splitList } from '../../cluster/setting.ts'
import { ALL_BROKERS } from '../../cluster/settings-store.ts'
import { checkTopicOverrides, invalidConfig, TOPIC_SETTINGS } from '../../cluster/topic-config.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { invalidRequest, outcomeOf, repeated } from '../outcome.ts'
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

const OPERATION = { set: 0, delete: 1, append: 2, subtract: 3 } as const
const MAX_VALUE_LENGTH = 32_767
const REQUIRED_LISTS = ['controller.listener.names', 'process.roles']
const MIN_ISR = 'min.insync.replicas'

type Change = IncrementalAlterConfigsRequest['resources'][number]['configs'][number]

/** What has settings, and the rules for them. */
interface Target {
  /** Where the lists are found that can be appended to. Kafka knows only those of topics and brokers. */
  readonly settings: ReadonlyMap<string, Setting>
  readonly current: SettingTexts
  check(texts: SettingTexts): void
  store(texts: SettingTexts): void
}

interface Alteration {
  resources: (Resource & { configs: Change[] })[]
  validateOnly: boolean
  /** The settings that a resource has and the request does not name are removed. */
  replace: boolean
}

export function alterConfigsHandler(cluster: ClusterState): Handler {
  return defineHandler({
    api: apis.AlterConfigs,
    versions: [0, 2],
    handle: ({ resources, validateOnly }, { nodeId }) =>
      alter(cluster, nodeId, {
        resources: resources.map(({ configs, ...resource }) => ({
          ...resource,
          configs: configs.map((config) => ({ ...config, configOperation: OPERATION.set })),
        })),
        validateOnly,
        replace: true,
      }),
    errorResponse: ({ resources }, errorCode) => ({ responses: refuseAll(resources, errorCode) }),
    subjects: resourceSubjects,
  })
}

export function incrementalAlterConfigsHandler(cluster: ClusterState): Handler {
  return defineHandler({
    api: apis.IncrementalAlterConfigs,
    versions: [0, 1],
    handle: (request, { nodeId }) => alter(cluster, nodeId, { ...request, replace: false }),
    errorResponse: ({ resources }, errorCode) => ({ responses: refuseAll(resources, errorCode) }),
    subjects: resourceSubjects,
  })
}

function alter(
  cluster: ClusterState,
  nodeId: number,
  { resources, validateOnly, replace }: Alteration,
): Draft<AlterConfigsResponse> {
  const twice = repeated(resources.map(resourceKey))
  return {
    responses: resources.map(({ configs, ...resource }) => ({
      ...resource,
      ...outcomeOf(() => {
        if (twice.has(resourceKey(resource)) || repeated(configs.map(({ name }) => name)).size > 0)
          throw invalidRequest('The request names a resource or a setting more than once')
        const empty = configs.find(
          ({ value, configOperation }) => value === null && configOperation !== OPERATION.delete,
        )
        if (empty !== undefined) throw invalidRequest(`Config "${empty.name}" needs a value`)
        if (resource.resourceType === RESOURCE.brokerLogger && !replace) {
          checkOwnId(resource, nodeId)
          if (configs.length > 0) throw invalidConfig("The mock broker has none of Kafka's loggers")
          return {}
        }
        const target = targetOf(cluster, resource, nodeId, configs)
        const texts = new Map(replace ? [] : target.current)
        for (const change of configs) apply(change, texts, target.settings)
        target.check(texts)
        if (!validateOnly) target.store(texts)
        return {}
      }),
    })),
  }
}

function apply(
  { name, value, configOperation }: Change,
  texts: Map<string, string>,
  settings: Target['settings'],
): void {
  if (!Object.values<number>(OPERATION).includes(configOperation))
    throw invalidRequest(`${configOperation} is not an operation on settings`)
  if (configOperation === OPERATION.delete || value === null) return void texts.delete(name)
  let text = value
  if (configOperation !== OPERATION.set) {
    const setting = settings.get(name)
    if (setting?.type !== 'list') throw invalidConfig(`Config "${name}" is not a list`)
    if (REQUIRED_LISTS.includes(name))
      throw new KafkaError('UNKNOWN_SERVER_ERROR', `Config "${name}" has no default`)
    // Kafka starts from the setting's own default, not from what the resource inherits, and trims no item here.
    const items = new Set(
      (texts.get(name) ?? printSetting(setting) ?? '').split(',').filter((item) => item !== ''),
    )
    for (const item of value === '' ? [''] : value.replace(/,+$/, '').split(',')) {
      if (configOperation === OPERATION.append) items.add(item)
      else items.delete(item)
    }
    text = [...items].join(',')
  }
  if (text.length > MAX_VALUE_LENGTH)
    throw invalidConfig(`Config "${name}" is longer than ${MAX_VALUE_LENGTH} characters`)
  texts.set(name, text)
}

function targetOf(cluster: ClusterState, resource: Resource, nodeId: number, changes: Change[]): Target {
  const { resourceType, resourceName: name } = resource
  const { settings, config } = cluster
  if (resourceType === RESOURCE.broker) return brokerTarget(cluster, resource, nodeId, changes)
  if (resourceType === RESOURCE.topic) {
    return {
      settings: TOPIC_SETTINGS,
      current: cluster.topics.get(name)?.overrides ?? new Map(),
      check(texts): void {
        checkNamed(resource)
        checkTopicName(name)
        checkTopicOverrides(config, texts)
        cluster.requireTopic(name)
      },
      store: (texts) => cluster.configureTopic(cluster.requireTopic(name), texts),
    }
  }
  if (resourceType !== RESOURCE.group && resourceType !== RESOURCE.clientMetrics) throw unknownType(resource)
  const owner = resourceType === RESOURCE.group ? 'group' : 'clientMetrics'
  return {
    settings: new Map(),
    current: settings.dynamic(owner, name),
    check(texts): void {
      checkNamed(resource)
      if (owner === 'group') checkGroupOverrides(config, texts)
      else checkClientMetrics(texts)
    },
    store: (texts) => settings.store(owner, name, texts),
  }
}

function brokerTarget(
  { settings }: ClusterState,
  resource: Resource,
  nodeId: number,
  changes: Change[],
): Target {
  const forOne = resource.resourceName !== ALL_BROKERS
  if (forOne) checkOwnId(resource, nodeId)
  const name = forOne ? String(nodeId) : ALL_BROKERS
  return {
    settings: ALL_BROKER_SETTINGS,
    current: settings.dynamic('broker', name),
    check(texts): void {
      checkDynamicSettings(texts, forOne)
      for (const { name: list, value, configOperation } of changes) {
        const before = settings.dynamic('broker', name).get(list) ?? ALL_BROKER_SETTINGS.get(list)?.kafka
        const added = splitList(value ?? '').filter((item) => !splitList(String(before)).includes(item))
        if (configOperation === OPERATION.append && isDynamic(list) && repeated(added).size > 0)
          throw invalidRequest(`Broker config "${list}" must not repeat an item`)
      }
      const layers = [ALL_BROKERS, String(nodeId)].map((each) =>
        each === name ? texts : settings.dynamic('broker', each),
      )
      checkTransition(settings.broker(nodeId), resolveBrokerConfig(overlay(settings.fixed, ...layers)))
      if (forOne ? changes.some((change) => change.name === MIN_ISR) : !texts.has(MIN_ISR))
        throw invalidConfig(`"${MIN_ISR}" must stay a default of all brokers, and cannot be given to one`)
    },
    store: (texts) => settings.store('broker', name, texts),
  }
}
