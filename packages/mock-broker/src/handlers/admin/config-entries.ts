// Settings in the form that the admin APIs carry.
import type { CreateTopicsResponse, DescribeConfigsResponse } from '@tidemark/shared'
import {
  ALL_BROKER_SETTINGS,
  baseNameOf,
  brokerSettingOf,
  COARSER_UNITS,
  overlay,
  synonymsOf,
} from '../../cluster/broker-config.ts'
import { isDynamic } from '../../cluster/broker-reconfiguration.ts'
import { CLIENT_METRICS_SETTINGS } from '../../cluster/client-metrics-config.ts'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { GROUP_SETTINGS, groupParentOf } from '../../cluster/group-config.ts'
import { formatSetting, printSetting, type Setting, type SettingTexts } from '../../cluster/setting.ts'
import { ALL_BROKERS, isSecret } from '../../cluster/settings-store.ts'
import { TOPIC_PARENTS, TOPIC_SETTINGS } from '../../cluster/topic-config.ts'

export type ConfigEntry = DescribeConfigsResponse['results'][number]['configs'][number]
type Synonym = ConfigEntry['synonyms'][number]
type NewTopicEntry = NonNullable<CreateTopicsResponse['topics'][number]['configs']>[number]

const SOURCE = {
  topic: 1,
  broker: 2,
  allBrokers: 3,
  fixed: 4,
  default: 5,
  clientMetrics: 7,
  group: 8,
} as const
const TYPES = { boolean: 1, string: 2, int: 3, short: 4, long: 5, double: 6, list: 7, class: 8, password: 9 }

/** Kafka hands these to its authorizer without knowing their types, and so hides them. */
const AUTHORIZER_SETTINGS = ['super.users', 'allow.everyone.if.no.acl.found']

/** Describes settings as one node sees them. */
export class ConfigEntries {
  readonly #cluster: ClusterState
  readonly #nodeId: number
  /** The broker's settings at each level, the one that wins first. */
  readonly #layers: readonly (readonly [source: number, texts: SettingTexts])[]
  readonly #texts: SettingTexts

  constructor(cluster: ClusterState, nodeId: number) {
    const { settings } = cluster
    const fixed = new Map(settings.fixed).set('node.id', `${nodeId}`).set('broker.id', `${nodeId}`)
    const rack = cluster.node(nodeId)?.rack ?? null
    if (rack !== null) fixed.set('broker.rack', rack)
    this.#cluster = cluster
    this.#nodeId = nodeId
    this.#layers = [
      [SOURCE.broker, settings.dynamic('broker', `${nodeId}`)],
      [SOURCE.allBrokers, settings.dynamic('broker', ALL_BROKERS)],
      [SOURCE.fixed, fixed],
    ]
    this.#texts = overlay(fixed, settings.applied(`${nodeId}`))
  }

  broker(): ConfigEntry[] {
    const known = [...ALL_BROKER_SETTINGS].filter(([, { internal }]) => !internal).map(([name]) => name)
    return [...new Set([...known, ...this.#texts.keys()])].map((name) => {
      const [setting, given] = [ALL_BROKER_SETTINGS.get(name), this.#texts.get(name)]
      const value = setting === undefined || setting.internal ? given : printSetting(setting, given)
      return brokerEntry(name, value ?? null, this.#synonyms(name))
    })
  }

  allBrokers(): ConfigEntry[] {
    return [...this.#cluster.settings.dynamic('broker', ALL_BROKERS)].map(([name, value]) =>
      brokerEntry(
        name,
        value,
        this.#synonyms(name).filter(({ source }) => source === SOURCE.allBrokers),
      ),
    )
  }

  topic(own: SettingTexts): ConfigEntry[] {
    return shown(TOPIC_SETTINGS, own).map(([name, setting]) => {
      const parent = TOPIC_PARENTS[name]
      const inherited = parent === undefined ? [] : this.#synonyms(parent)
      const value =
        ownValue(setting, own.get(name)) ??
        (parent === undefined ? printSetting(setting) : this.#inherited(parent))
      return entry(name, setting, value, own.has(name) ? SOURCE.topic : null, inherited)
    })
  }

  /** Kafka's controller answers CreateTopics, and it shows a value as it was given, under whichever name. */
  newTopic(own: SettingTexts): NewTopicEntry[] {
    return shown(TOPIC_SETTINGS, own).map(([name, setting]) => {
      const parent = TOPIC_PARENTS[name]
      const first = parent === undefined ? undefined : this.#levels(synonymsOf(parent))[0]
      const given = first !== undefined && first.source !== SOURCE.default
      const inherited = given && (first.name === parent ? first.value : this.#inherited(parent as string))
      return {
        name,
        value: own.get(name) ?? (inherited === false ? printSetting(setting) : inherited),
        configSource: own.has(name) ? SOURCE.topic : (first?.source ?? SOURCE.default),
        readOnly: false,
        isSensitive: false,
      }
    })
  }

  group(own: SettingTexts): ConfigEntry[] {
    const isGiven = (name: string): boolean => own.has(name) || this.#texts.has(groupParentOf(name))
    return shown(GROUP_SETTINGS, { has: isGiven }).map(([name, setting]) => {
      const parent = groupParentOf(name)
      const inherits = ALL_BROKER_SETTINGS.has(parent)
      const fallback = inherits ? this.#inherited(parent) : printSetting(setting)
      const inherited = inherits
        ? this.#synonyms(parent)
        : [{ name, value: fallback, source: SOURCE.default }]
      const value = ownValue(setting, own.get(name)) ?? fallback
      return entry(name, setting, value, own.has(name) ? SOURCE.group : null, inherited)
    })
  }

  clientMetrics(own: SettingTexts): ConfigEntry[] {
    return [...CLIENT_METRICS_SETTINGS].map(([name, setting]) =>
      entry(
        name,
        setting,
        printSetting(setting, own.get(name)),
        own.has(name) ? SOURCE.clientMetrics : null,
        [],
      ),
    )
  }

  /** The value that a topic or a group takes from a broker setting. */
  #inherited(parent: string): string | null {
    const given = this.#texts.get(parent)
    if (Object.hasOwn(COARSER_UNITS, parent) && (given === undefined || Number(given) < 0))
      return formatSetting(this.#cluster.settings.broker(this.#nodeId)[parent as keyof typeof COARSER_UNITS])
    return printSetting(ALL_BROKER_SETTINGS.get(parent) as Setting, given)
  }

  /** As in Kafka, the list starts at the first value under this very name. */
  #synonyms(name: string): Synonym[] {
    const base = baseNameOf(name)
    const all = this.#levels(base === name ? synonymsOf(name) : [name, base])
    const first = all.findIndex((synonym) => synonym.name === name)
    return first < 0 ? [] : all.slice(first)
  }

  #levels(names: readonly string[]): Synonym[] {
    const found: Synonym[] = []
    for (const [source, texts] of this.#layers)
      for (const name of names)
        if (texts.has(name)) found.push({ name, value: texts.get(name) ?? null, source })
    for (const name of names) {
      const setting = ALL_BROKER_SETTINGS.get(name)
      const value = setting === undefined || AUTHORIZER_SETTINGS.includes(name) ? null : printSetting(setting)
      if (value !== null) found.push({ name, value, source: SOURCE.default })
    }
    return found
  }
}

function shown(
  settings: ReadonlyMap<string, Setting>,
  given: Pick<SettingTexts, 'has'>,
): [string, Setting][] {
  return [...settings].filter(([name, { internal }]) => !internal || given.has(name))
}

function ownValue(setting: Setting, given: string | undefined): string | null {
  if (given === undefined) return null
  return setting.internal ? given : printSetting(setting, given)
}

function entry(
  name: string,
  setting: Setting | undefined,
  value: string | null,
  ownSource: number | null,
  inherited: Synonym[],
): ConfigEntry {
  const synonyms = ownSource === null ? inherited : [{ name, value, source: ownSource }, ...inherited]
  return {
    name,
    value,
    configSource: synonyms[0]?.source ?? SOURCE.default,
    readOnly: false,
    isSensitive: false,
    synonyms,
    configType: setting === undefined ? 0 : TYPES[setting.type],
    documentation: null,
  }
}

function brokerEntry(name: string, value: string | null, synonyms: Synonym[]): ConfigEntry {
  const isKnown = !AUTHORIZER_SETTINGS.includes(name)
  const isSensitive = isSecret(name) || !isKnown
  const shownSynonyms = isSensitive ? synonyms.map((synonym) => ({ ...synonym, value: null })) : synonyms
  return {
    ...entry(
      name,
      isKnown ? brokerSettingOf(name) : undefined,
      isSensitive ? null : value,
      null,
      shownSynonyms,
    ),
    readOnly: !isDynamic(name),
    isSensitive,
  }
}
