import { type Api, apis, type BrokerVersions, ErrorCode, type MetadataResponse } from '@tidemark/shared'
import type { Dice } from '../../reliability/simulation/dice.ts'
import type { Pair } from './pair.ts'

/** An id that no topic has. */
export const UNKNOWN_TOPIC_ID = 'AAECAwQFBgcICQoLDA0ODw'

/** One thing that a walk can do next. */
export type Step = () => Promise<unknown>

/** A kind of walk. */
export interface Theme {
  /** A step that is listed twice is taken twice as often. */
  steps: Step[]
  /** Compares all that the walk has stored. */
  audit(): Promise<unknown>
  /** Undoes on Kafka what deleting the walk's topics and groups does not. */
  cleanUp?(): Promise<unknown>
}

/** A partition to name in a request. It may not exist. */
export interface Place {
  name: string
  topicId: string
  partition: number
  leader: number
}

export type KnownTopic = MetadataResponse['topics'][number] & { name: string }

/** What the steps of one walk share: the two brokers, the dice, and the topics that exist. */
export class World {
  readonly pair: Pair
  readonly dice: Dice
  /** Starts every name, so that walks can share a cluster. */
  readonly prefix: string
  readonly nodes: number[]
  readonly topicNames: string[]
  readonly groupIds: string[]
  topics: KnownTopic[] = []
  readonly #versions: BrokerVersions

  constructor(pair: Pair, dice: Dice, prefix: string, versions: BrokerVersions) {
    this.pair = pair
    this.dice = dice
    this.prefix = prefix
    this.nodes = pair.cluster.brokers.map((_, index) => index + 1)
    this.topicNames = ['a', 'b', 'c.d', 'c_d'].map((name) => `${prefix}-${name}`)
    this.groupIds = ['g', 'h'].map((name) => `${prefix}-${name}`)
    this.#versions = versions
  }

  /** Any version that Kafka serves, and often the newest. */
  version<Req, Res>(api: Api<Req, Res>, from = 0): number {
    const newest = this.#versions.choose(api as Api<unknown, unknown>, {})
    return this.dice.chance(0.35) ? newest : this.dice.int(Math.max(from, api.minVersion), newest)
  }

  /** Any version, to any node or nearly always to the given one. */
  route<Req, Res>(api: Api<Req, Res>, node?: number): { version: number; node: number } {
    const anyNode = this.dice.pick(this.nodes)
    return { version: this.version(api), node: node === undefined ? anyNode : this.mostly(node, anyNode) }
  }

  /** The right value, and now and then one of the slips. */
  mostly<T, Slips extends unknown[]>(right: T, ...slips: Slips): T | Slips[number] {
    return this.dice.chance(0.07) ? this.dice.pick(slips) : right
  }

  /** Usually one item, sometimes several, and seldom none. */
  some<T>(make: () => T): T[] {
    return Array.from({ length: this.dice.chance(0.02) ? 0 : this.dice.pick([1, 1, 1, 1, 2, 2, 3]) }, make)
  }

  owns(name: string | null): boolean {
    return name?.startsWith(`${this.prefix}-`) ?? false
  }

  topicName(): string {
    return this.mostly(
      this.dice.pick(this.topicNames),
      '',
      '..',
      `${this.prefix}-a b`,
      `${this.prefix}-${'x'.repeat(249)}`,
    )
  }

  place(): Place {
    const missing = { name: `${this.prefix}-missing`, topicId: UNKNOWN_TOPIC_ID, partitions: [] }
    const topic = this.topics.length === 0 ? missing : this.mostly(this.dice.pick(this.topics), missing)
    const { length } = topic.partitions
    const partition = this.mostly(this.dice.int(0, Math.max(0, length - 1)), length, -1)
    const leader = topic.partitions.find(({ partitionIndex }) => partitionIndex === partition)?.leaderId ?? 1
    return { name: topic.name, topicId: topic.topicId, partition, leader }
  }

  /** Places, mostly with one leader, under their topics. Now and then a topic is listed twice. */
  places(): { leader: number; topics: (Place & { partitions: number[] })[] } {
    const all = this.some(() => this.place())
    const leader = all[0]?.leader ?? 1
    const topics: (Place & { partitions: number[] })[] = []
    for (const place of all) {
      const listed = topics.find(({ name }) => name === place.name)
      const repeats = listed?.partitions.includes(place.partition)
      if ((repeats || place.leader !== leader) && this.dice.chance(0.7)) continue
      if (listed !== undefined && this.dice.chance(0.85)) listed.partitions.push(place.partition)
      else topics.push({ ...place, partitions: [place.partition] })
    }
    return { leader, topics }
  }

  allPlaces(): Place[] {
    return this.topics.flatMap(({ name, topicId, partitions }) =>
      partitions.map(({ partitionIndex, leaderId }) => ({
        name,
        topicId,
        partition: partitionIndex,
        leader: leaderId,
      })),
    )
  }

  replicas(factor: number): number[] {
    const first = this.dice.int(0, this.nodes.length - 1)
    return [...this.nodes.slice(first), ...this.nodes.slice(0, first)].slice(0, factor)
  }

  /** Creates a topic that holds records. Time alone deletes and compacts nothing in it. */
  async createTopic(name: string, partitions: number, config: Record<string, string> = {}): Promise<void> {
    const factor = this.dice.int(1, this.nodes.length)
    const assignments = Array.from({ length: partitions }, (_, partitionIndex) => ({
      partitionIndex,
      brokerIds: this.replicas(factor),
    }))
    const settings = { 'retention.ms': '-1', 'segment.ms': '9223372036854775807', ...config }
    const configs = Object.entries(settings).map(([key, value]) => ({ name: key, value }))
    const topics = [{ name, numPartitions: -1, replicationFactor: -1, assignments, configs }]
    await this.pair.ask(apis.CreateTopics, { topics, timeoutMs: 60_000 }, { version: 7, node: 1 })
  }

  /** Waits for Kafka's nodes to learn of a change to the topics, and compares them. */
  async refreshTopics(): Promise<void> {
    await this.pair.settleMetadata()
    const topics = this.topicNames.map((name) => ({ name }))
    const route = { version: 13, node: this.dice.pick(this.nodes) }
    const answer = await this.pair.read(apis.Metadata, { topics, allowAutoTopicCreation: false }, route)
    this.topics = ((answer?.topics ?? []) as KnownTopic[])
      .filter(({ errorCode }) => errorCode === ErrorCode.NONE)
      .sort((a, b) => (a.name < b.name ? -1 : 1))
    for (const { partitions } of this.topics) partitions.sort((a, b) => a.partitionIndex - b.partitionIndex)
  }

  /** `keyType` is 0 for a group and 1 for a transactional id. */
  async coordinatorOf(key: string, keyType: 0 | 1): Promise<number> {
    const answer = await this.pair.read(apis.FindCoordinator, { key, keyType }, { version: 3, node: 1 })
    return answer?.nodeId ?? 1
  }
}

/** The value in the versions that have its field. */
export function since<T>(version: number, first: number, value: T): T | undefined {
  return version >= first ? value : undefined
}

export function succeeded(results: readonly { errorCode: number }[] | undefined): boolean {
  return results?.some(({ errorCode }) => errorCode === ErrorCode.NONE) ?? false
}
