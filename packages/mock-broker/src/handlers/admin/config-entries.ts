// Settings in the form that the admin APIs carry.
import { type DescribeConfigsResponse, KafkaError } from '@tidemark/shared'
import { BROKER_SETTINGS, type BrokerSettingName } from '../../cluster/broker-config.ts'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { formatSetting, type Setting } from '../../cluster/setting.ts'
import type { Topic } from '../../cluster/topic.ts'
import { INHERITED_SETTINGS, TOPIC_SETTINGS } from '../../cluster/topic-config.ts'

export type ConfigEntry = DescribeConfigsResponse['results'][number]['configs'][number]
type Synonym = ConfigEntry['synonyms'][number]

const SOURCE = { topic: 1, staticBroker: 4, default: 5 } as const
const TYPES = { boolean: 1, string: 2, int: 3, long: 5, double: 6, list: 7 } as const

export function describeTopicConfig(cluster: ClusterState, topic: Topic): ConfigEntry[] {
  const parents: Partial<Record<string, BrokerSettingName>> = INHERITED_SETTINGS
  return [...TOPIC_SETTINGS].map(([name, setting]) => {
    const own = topic.overrides.get(name)
    const parent = parents[name]
    const synonyms = parent === undefined ? [defaultOf(name, setting)] : brokerSynonyms(cluster, parent)
    if (own !== undefined) synonyms.unshift({ name, value: own, source: SOURCE.topic })
    return entryOf(name, setting, synonyms, false)
  })
}

export function describeBrokerConfig(cluster: ClusterState): ConfigEntry[] {
  return Object.entries(BROKER_SETTINGS).map(([name, setting]) =>
    entryOf(name, setting, brokerSynonyms(cluster, name as BrokerSettingName), true),
  )
}

/** Throws `code` for a setting without a value. */
export function overridesOf(
  configs: readonly { name: string; value: string | null }[],
  code: 'INVALID_CONFIG' | 'INVALID_REQUEST',
): Map<string, string> {
  return new Map(
    configs.map(({ name, value }) => {
      if (value === null) throw new KafkaError(code, `Topic config "${name}" needs a value`)
      return [name, value]
    }),
  )
}

/** The values that a setting has at each level, the one in force first. */
function brokerSynonyms(cluster: ClusterState, name: BrokerSettingName): Synonym[] {
  const setting: Setting = BROKER_SETTINGS[name]
  const value = cluster.config[name]
  const given = cluster.configured.has(name) || value !== setting.kafka
  const own = given ? [{ name, value: formatSetting(value), source: SOURCE.staticBroker }] : []
  return [...own, defaultOf(name, setting)]
}

function defaultOf(name: string, setting: Setting): Synonym {
  return { name, value: formatSetting(setting.kafka), source: SOURCE.default }
}

function entryOf(name: string, setting: Setting, synonyms: Synonym[], readOnly: boolean): ConfigEntry {
  const { value, source } = synonyms[0] as Synonym
  const configType = TYPES[setting.type]
  return {
    name,
    value,
    configSource: source,
    readOnly,
    isSensitive: false,
    synonyms,
    configType,
    documentation: null,
  }
}
