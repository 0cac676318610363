import type { Logger } from '@tidemark/shared'
import {
  type BrokerConfig,
  type BrokerConfigInput,
  baseNameOf,
  brokerSettingOf,
  overlay,
  readBrokerSettings,
  resolveBrokerConfig,
  startingSettings,
} from './broker-config.ts'
import { unreadableSetting } from './broker-reconfiguration.ts'
import { BROKER_SETTINGS } from './broker-settings.ts'
import { ClusterEvent } from './event.ts'
import { type GroupConfig, resolveGroupConfig, unreadableOverride } from './group-config.ts'
import type { SettingTexts } from './setting.ts'

const NONE: SettingTexts = new Map()

/** The kinds of resource whose settings are kept here. A topic keeps its own. */
export type SettingsOwner = 'broker' | 'group' | 'clientMetrics'

/** The broker resource whose settings are the defaults of all brokers. */
export const ALL_BROKERS = ''

export interface SettingsOptions {
  config?: BrokerConfigInput
  /** The settings of the snapshot that the cluster starts from. */
  savedConfig?: BrokerConfigInput
  strict: boolean
  nodes: number
  logger: Logger
}

/** The settings that the cluster started with, and those that were changed since. A caller checks what it stores. */
export class SettingsStore {
  /** What holds on a node without settings of its own. The object stays the same, and its values change. */
  readonly config: BrokerConfig
  /** The settings of one broker, or of all, changed. */
  readonly brokersChanged = new ClusterEvent<[]>()
  readonly #given: Map<string, string>
  readonly #fixed: Map<string, string>
  readonly #dynamic: Record<SettingsOwner, Map<string, SettingTexts>> = {
    broker: new Map(),
    group: new Map(),
    clientMetrics: new Map(),
  }
  /** The settings that are in force, which are not always the ones stored. A broker's include the defaults of all. */
  readonly #appliedToBrokers = new Map<string, SettingTexts>()
  readonly #appliedToGroups = new Map<string, SettingTexts>()
  readonly #byNode = new Map<number, BrokerConfig>()
  #groupConfigs = new WeakMap<BrokerConfig, WeakMap<SettingTexts, GroupConfig>>()
  readonly #logger: Logger
  readonly #reported = new Set<string>()

  constructor({ config = {}, savedConfig = {}, logger, ...cluster }: SettingsOptions) {
    const [given, saved] = [readBrokerSettings(config), readBrokerSettings(savedConfig)]
    this.#given = overlay(saved, given)
    this.#fixed = startingSettings(given, saved, cluster)
    this.#logger = logger
    this.config = resolveBrokerConfig(this.#fixed)
    // Kafka's controller makes this a dynamic default when it first starts.
    const minIsr = String(this.config['min.insync.replicas'])
    this.#dynamic.broker.set(ALL_BROKERS, new Map([['min.insync.replicas', minIsr]]))
    this.#appliedToBrokers.set(ALL_BROKERS, this.dynamic('broker', ALL_BROKERS))
    this.#reportInert(given)
  }

  /** What a broker's properties file would hold: the settings that were given, and the mock's own defaults. */
  get fixed(): SettingTexts {
    return this.#fixed
  }

  /** The nodes that have settings of their own. */
  get byNode(): ReadonlyMap<number, BrokerConfig> {
    return this.#byNode
  }

  /** The settings that were given at the start and have an effect, for a snapshot. None is a secret. */
  givenToData(): [string, string][] {
    return [...this.#given].filter(([name]) => Object.hasOwn(BROKER_SETTINGS, name) && !isSecret(name))
  }

  /** The settings that were changed at run time, for a snapshot. None is a secret. */
  dynamicToData(): [owner: SettingsOwner, name: string, texts: [string, string][]][] {
    return (Object.keys(this.#dynamic) as SettingsOwner[]).flatMap((owner) =>
      [...this.#dynamic[owner]].map(([name, texts]): [SettingsOwner, string, [string, string][]] => [
        owner,
        name,
        [...texts].filter(([setting]) => owner !== 'broker' || !isSecret(setting)),
      ]),
    )
  }

  broker(nodeId: number | null): BrokerConfig {
    return (nodeId === null ? undefined : this.#byNode.get(nodeId)) ?? this.config
  }

  group(groupId: string, coordinatorId: number | null): GroupConfig {
    const [broker, own] = [this.broker(coordinatorId), this.#appliedToGroups.get(groupId) ?? NONE]
    const configs = this.#groupConfigs.get(broker) ?? new WeakMap<SettingTexts, GroupConfig>()
    const config = configs.get(own) ?? resolveGroupConfig(broker, own)
    this.#groupConfigs.set(broker, configs.set(own, config))
    return config
  }

  /** The settings that one resource was given at run time. */
  dynamic(owner: SettingsOwner, name: string): SettingTexts {
    return this.#dynamic[owner].get(name) ?? NONE
  }

  /** The run-time settings that are in force on a broker. */
  applied(broker: string): SettingTexts {
    return this.#appliedToBrokers.get(broker) ?? this.#appliedToBrokers.get(ALL_BROKERS) ?? NONE
  }

  /** The resources that have any. */
  names(owner: SettingsOwner): string[] {
    return [...(owner === 'group' ? this.#appliedToGroups : this.#dynamic[owner]).keys()]
  }

  /** Replaces all of a resource's run-time settings. */
  store(owner: SettingsOwner, name: string, texts: SettingTexts): void {
    if (texts.size === 0) this.#dynamic[owner].delete(name)
    else this.#dynamic[owner].set(name, texts)
    if (owner === 'group') this.#applyToGroup(name, texts)
    if (owner !== 'broker') return
    this.#reportInert(texts)
    this.#refresh()
  }

  /** Changes the level of a feature, which the mock keeps as the setting of that name. */
  setFeature(name: Extract<keyof BrokerConfig, `${string}.version`>, level: number): void {
    for (const texts of [this.#given, this.#fixed]) texts.set(name, String(level))
    this.#refresh()
  }

  #applyToGroup(groupId: string, texts: SettingTexts): void {
    const setting = unreadableOverride(this.config, texts)
    if (setting !== undefined) {
      const problem = `The value of "${setting}" has a space around it, so as in Kafka, group "${groupId}" keeps its former settings`
      this.#logger.warn({ groupId, setting }, problem)
    } else if (texts.size === 0) this.#appliedToGroups.delete(groupId)
    else this.#appliedToGroups.set(groupId, texts)
  }

  #refresh(): void {
    const applied = this.#appliedToBrokers
    const formerDefaults = this.applied(ALL_BROKERS)
    for (const name of new Set([ALL_BROKERS, ...applied.keys(), ...this.names('broker')])) {
      const own = this.dynamic('broker', name)
      const texts = overlay(this.dynamic('broker', ALL_BROKERS), own)
      const setting = unreadableSetting(texts)
      if (setting !== undefined) {
        const problem = `The value of "${setting}" has a space around it, so as in Kafka, a broker keeps its former settings`
        this.#logger.warn({ setting }, problem)
        applied.set(name, applied.get(name) ?? formerDefaults)
      } else if (own.size === 0) applied.delete(name)
      else applied.set(name, texts)
    }
    const resolve = (name: string): BrokerConfig =>
      resolveBrokerConfig(overlay(this.#fixed, this.applied(name)))
    Object.assign(this.config, resolve(ALL_BROKERS))
    this.#byNode.clear()
    for (const name of applied.keys()) if (name !== ALL_BROKERS) this.#byNode.set(Number(name), resolve(name))
    this.#groupConfigs = new WeakMap()
    this.brokersChanged.emit()
  }

  #reportInert(texts: SettingTexts): void {
    const settings = [...texts.keys()].filter(
      (name) => !Object.hasOwn(BROKER_SETTINGS, baseNameOf(name)) && !this.#reported.has(name),
    )
    if (settings.length === 0) return
    for (const name of settings) this.#reported.add(name)
    this.#logger.warn(
      { settings },
      `These broker settings have no effect on the mock: ${settings.join(', ')}`,
    )
  }
}

/** As in Kafka, a setting of unknown type may be a secret. */
export function isSecret(name: string): boolean {
  return (brokerSettingOf(name)?.type ?? 'password') === 'password'
}
