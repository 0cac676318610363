// Writes to logs and reads them.
import { apis, ErrorCode, type ProduceResponse } from '@tidemark/shared'
import { type KnownTopic, type Place, type Step, since, type World } from '../world.ts'
import { type Batch, RECORD_TIME_MS } from './batches.ts'

const LARGE = 1 << 20

const SETTINGS = [
  ['cleanup.policy', 'compact'],
  ['cleanup.policy', 'compact,delete'],
  ['cleanup.policy', ''],
  ['max.message.bytes', '1500'],
  ['max.decompressed.message.bytes', '1500'],
  ['message.timestamp.type', 'LogAppendTime'],
  ['message.timestamp.before.max.ms', '86400000'],
  ['message.timestamp.after.max.ms', '604800000'],
  ['min.insync.replicas', '3'],
  ['compression.type', 'gzip'],
  ['compression.type', 'zstd'],
  ['compression.type', 'uncompressed'],
] as const

type Produced = ProduceResponse['responses'][number]['partitionResponses'][number]

/** The logs of a walk's topics. */
export class Logs {
  readonly #world: World
  /** A batch that a broker compresses has a size of that broker's own, so a walk has either that or limits inside batches. */
  readonly exactSizes: boolean
  readonly #settings: (typeof SETTINGS)[number][]
  readonly #ends = new Map<string, number>()
  readonly #sessions = new Map<number, { sessionId: number; sessionEpoch: number; version: number }>()

  /** Sessions end when a leader may have moved. */
  #topicsOfSessions: KnownTopic[] = []

  constructor(world: World) {
    this.#world = world
    this.exactSizes = world.dice.chance(0.6)
    this.#settings = SETTINGS.filter(([, value]) => !(this.exactSizes && /gzip|zstd/.test(value)))
  }

  get readers(): Step[] {
    return [
      this.#fetch,
      this.#fetch,
      this.#fetchInSession,
      this.#listOffsets,
      this.#listOffsets,
      this.#endOfEpoch,
    ].map((step) => step.bind(this))
  }

  async createTopics(): Promise<void> {
    const world = this.#world
    for (const name of world.topicNames.slice(0, 2)) {
      const config = world.dice.chance(0.4) ? [] : world.some(() => world.dice.pick(this.#settings))
      const index = this.exactSizes ? world.dice.pick(['200', '4096']) : world.dice.pick(['0', '2147483647'])
      await world.createTopic(name, world.dice.int(1, 2), {
        ...Object.fromEntries(config),
        'index.interval.bytes': index,
      })
    }
    await world.refreshTopics()
  }

  async changeSetting(): Promise<void> {
    const { pair, dice, topicNames } = this.#world
    const [name, value] = dice.pick(this.#settings)
    const resources = [
      {
        resourceType: 2,
        resourceName: topicNames[dice.int(0, 1)],
        configs: [{ name, value, configOperation: dice.pick([0, 1]) }],
      },
    ]
    await pair.ask(apis.IncrementalAlterConfigs, { resources }, { version: 1, node: 1 })
    await pair.settleMetadata()
  }

  /** Returns the result of the first write. */
  async produce(
    writes: { place: Place; batch: Batch }[],
    transactionalId: string | null,
    version?: number,
  ): Promise<Produced | undefined> {
    const world = this.#world
    const route = world.route(apis.Produce, writes[0]?.place.leader)
    const topicData = writes.map(({ place: { name, topicId, partition }, batch }) => ({
      name,
      topicId,
      partitionData: [{ index: partition, records: batch.records }],
    }))
    const acks = world.mostly(world.dice.pick([-1, -1, 1]), 2, -2)
    const body = { transactionalId, acks, timeoutMs: 60_000, topicData }
    const answer = await world.pair[transactionalId === null ? 'ask' : 'askInTurn'](apis.Produce, body, {
      ...route,
      version: version ?? route.version,
    })
    const results = answer?.responses.flatMap(({ partitionResponses }) => partitionResponses) ?? []
    if (results.some(({ errorCode }) => errorCode === ErrorCode.NONE))
      for (const { place } of writes) await this.#settle(place)
    return results[0]
  }

  async deleteRecords(): Promise<void> {
    const world = this.#world
    const { leader, topics } = world.places()
    const body = {
      timeoutMs: 60_000,
      topics: topics.map(({ name, partitions }) => ({
        name,
        partitions: partitions.map((partition) => ({
          partitionIndex: partition,
          offset: world.mostly(this.#offsetIn({ name, partition }) / 2n, -1n, -2n, 9999n),
        })),
      })),
    }
    await world.pair.ask(apis.DeleteRecords, body, world.route(apis.DeleteRecords, leader))
  }

  /** Reads every log whole, under both isolation levels. */
  async audit(): Promise<void> {
    const { pair } = this.#world
    for (const place of this.#world.allPlaces()) {
      const fetchOffset = await this.#offsetAt(place, -2n)
      const topics = [
        {
          topicId: place.topicId,
          partitions: [{ partition: place.partition, fetchOffset, partitionMaxBytes: LARGE }],
        },
      ]
      for (const isolationLevel of [0, 1])
        await pair.read(
          apis.Fetch,
          { topics, isolationLevel, maxBytes: LARGE },
          { version: 17, node: place.leader },
        )
    }
  }

  /** Waits for Kafka's high watermark, and notes where the log ends. */
  async #settle(place: Place): Promise<void> {
    this.#ends.set(`${place.name} ${place.partition}`, Number(await this.#offsetAt(place, -1n)))
  }

  async #offsetAt({ name, partition, leader }: Place, timestamp: bigint): Promise<bigint> {
    const body = { replicaId: -1, topics: [{ name, partitions: [{ partitionIndex: partition, timestamp }] }] }
    const answer = await this.#world.pair.read(apis.ListOffsets, body, { version: 9, node: leader })
    return answer?.topics[0]?.partitions[0]?.offset ?? 0n
  }

  #offsetIn({ name, partition }: Pick<Place, 'name' | 'partition'>): bigint {
    const end = Math.max(0, this.#ends.get(`${name} ${partition}`) ?? 0)
    return BigInt(this.#world.mostly(this.#world.dice.int(0, end), end, end + 50, -1))
  }

  #epochOf({ name, partition }: Pick<Place, 'name' | 'partition'>): number {
    return this.#world.topics.find((topic) => topic.name === name)?.partitions[partition]?.leaderEpoch ?? 0
  }

  #leaderEpoch(place: Pick<Place, 'name' | 'partition'>): number {
    return this.#world.mostly(
      this.#world.dice.pick([-1, this.#epochOf(place)]),
      this.#epochOf(place) + 1,
      this.#epochOf(place) - 1,
      -2,
    )
  }

  #fetchBody(version: number, topics: (Place & { partitions: number[] })[]): Record<string, unknown> {
    const world = this.#world
    const { dice } = world
    const limit = (): number =>
      dice.chance(0.6) ? LARGE : dice.pick([0, 1, -1, ...(this.exactSizes ? [100, 200, 400] : [])])
    return {
      maxWaitMs: world.mostly(0, -1, 1),
      minBytes: dice.pick([0, 1]),
      maxBytes: limit(),
      isolationLevel: dice.int(0, 1),
      topics: topics.map(({ name, topicId, partitions }) => ({
        topic: name,
        topicId,
        partitions: partitions.map((partition) => ({
          partition,
          fetchOffset: this.#offsetIn({ name, partition }),
          currentLeaderEpoch: this.#leaderEpoch({ name, partition }),
          lastFetchedEpoch: since(version, 12, this.#leaderEpoch({ name, partition })),
          partitionMaxBytes: limit(),
        })),
      })),
    }
  }

  #fetch(): Promise<unknown> {
    const { leader, topics } = this.#world.places()
    const route = this.#world.route(apis.Fetch, leader)
    return this.#world.pair.read(apis.Fetch, this.#fetchBody(route.version, topics), route)
  }

  async #fetchInSession(): Promise<void> {
    const world = this.#world
    if (this.#topicsOfSessions !== world.topics) await this.closeSessions()
    const { leader: node, topics: all } = world.places()
    // A follower's high watermark lags, and a request in a session cannot be repeated.
    const topics = all.map((topic) => ({
      ...topic,
      partitions: topic.partitions.filter(
        (index) =>
          !world
            .allPlaces()
            .some(
              ({ name, partition, leader }) => name === topic.name && partition === index && leader !== node,
            ),
      ),
    }))
    const fresh = { sessionId: 0, sessionEpoch: 0, version: world.version(apis.Fetch, 7) }
    const known = this.#sessions.get(node) ?? fresh
    const { version, ...session } = world.mostly(
      known,
      { ...known, sessionEpoch: 0 },
      { ...known, sessionEpoch: -1 },
      { ...known, sessionEpoch: known.sessionEpoch + 1 },
      { ...known, version: fresh.version },
    )
    const forgotten = world.dice.chance(0.2) ? world.places().topics : []
    const body = {
      ...this.#fetchBody(version, world.dice.chance(0.3) ? [] : topics),
      ...session,
      forgottenTopicsData: forgotten.map(({ name, topicId, partitions }) => ({
        topic: name,
        topicId,
        partitions,
      })),
    }
    const answer = await world.pair.ask(apis.Fetch, body, { version, node })
    if (answer?.errorCode === ErrorCode.NONE && answer.sessionId !== 0)
      this.#sessions.set(node, {
        sessionId: answer.sessionId,
        sessionEpoch: session.sessionEpoch + 1,
        version,
      })
    else if (answer?.errorCode === ErrorCode.NONE) this.#sessions.delete(node)
  }

  /** Kafka's cache of sessions is small. */
  async closeSessions(): Promise<void> {
    const { kafka, mock } = this.#world.pair
    for (const [node, { sessionId, version }] of this.#sessions)
      for (const side of [kafka, mock])
        await side.send({ api: apis.Fetch, body: { sessionId, sessionEpoch: -1 }, version, node })
    this.#sessions.clear()
    this.#topicsOfSessions = this.#world.topics
  }

  #listOffsets(): Promise<unknown> {
    const world = this.#world
    const { leader, topics } = world.places()
    const route = world.route(apis.ListOffsets, leader)
    const time = (): number =>
      world.dice.pick([
        -1,
        -2,
        -3,
        world.dice.int(-7, 1),
        RECORD_TIME_MS + world.dice.int(0, 55),
        RECORD_TIME_MS + world.dice.int(40, 55),
      ])
    const body = {
      replicaId: -1,
      timeoutMs: 60_000,
      isolationLevel: since(route.version, 2, world.dice.int(0, 1)),
      topics: topics.map(({ name, partitions }) => ({
        name,
        partitions: partitions.map((partitionIndex) => ({
          partitionIndex,
          currentLeaderEpoch: this.#leaderEpoch({ name, partition: partitionIndex }),
          timestamp: BigInt(time()),
        })),
      })),
    }
    return world.pair.read(apis.ListOffsets, body, route)
  }

  #endOfEpoch(): Promise<unknown> {
    const world = this.#world
    const { leader, topics } = world.places()
    const body = {
      topics: topics.map(({ name, partitions }) => ({
        topic: name,
        partitions: partitions.map((partition) => ({
          partition,
          currentLeaderEpoch: this.#leaderEpoch({ name, partition }),
          leaderEpoch: world.dice.int(-2, this.#epochOf({ name, partition }) + 1),
        })),
      })),
    }
    return world.pair.read(apis.OffsetForLeaderEpoch, body, world.route(apis.OffsetForLeaderEpoch, leader))
  }
}
