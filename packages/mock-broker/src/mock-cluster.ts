import {
  type Clock,
  type ConsumerRecord,
  checkOptions,
  formatAddress,
  type HttpServer,
  invalidOption,
  KafkaError,
} from '@tidemark/shared'
import * as v from 'valibot'
import { type ClusterState, closedError } from './cluster/cluster-state.ts'
import { compactTopic } from './cluster/log-upkeep.ts'
import { isInternalTopic, OFFSETS_TOPIC } from './cluster/topic.ts'
import {
  type MockTopicConfig,
  type MockTopicOptions,
  topicOverridesOf,
  topicSpecOf,
} from './cluster-options.ts'
import type { GroupCoordinator } from './coordinator/group-coordinator.ts'
import type { CommitFinding } from './coordinator/offsets/commit-audit.ts'
import type { Fault, FaultAction, FaultMatch, FaultPhase, Hold } from './faults/faults.ts'
import type { JournalEntry } from './faults/journal.ts'
import type { RequestMatch } from './faults/request-match.ts'
import { groupHandle, groupHandles, type MockGroup } from './inspect/group.ts'
import {
  type ReadOptions,
  readRecords,
  type WaitForRecordsOptions,
  waitForRecords,
} from './inspect/records.ts'
import {
  type AppendedRecord,
  type AppendOptions,
  appendBatches,
  appendRecords,
  type SeedRecord,
} from './inspect/seed.ts'
import { type MockTopic, viewTopic } from './inspect/topics.ts'
import { type WaitOptions, waitUntil } from './inspect/wait.ts'
import type { BrokerServices } from './server/broker-services.ts'
import type { NodeServer } from './server/node-server.ts'
import { writeSnapshotFile } from './snapshot/snapshot-file.ts'
import { takeSnapshot } from './snapshot/take-snapshot.ts'
import type { TransactionCoordinator } from './transaction/transaction-coordinator.ts'

/** A hundred years, which keeps every timestamp exact and within what clients can represent. */
const MAX_JUMP_MS = 100 * 365.25 * 86_400_000

/** One broker of a mock cluster. */
export interface MockNode {
  readonly id: number
  /** `host:port`, which stays the same across restarts. */
  readonly address: string
  readonly running: boolean
  /** How many clients are connected. */
  readonly connections: number
  /** Drops its connections and stops listening. Its partitions and coordinators pass to running replicas. */
  stop(): Promise<void>
  /** Listens again, and leads the partitions that were left without a leader. */
  start(): Promise<void>
  /** Drops its connections and goes on running. */
  disconnect(): void
}

export interface MoveLeaderOptions {
  /** Loses the records from this offset on, as an unclean election does. The whole batch that holds it goes. */
  truncateTo?: bigint
}

/** What a running cluster is made of. */
export interface ClusterParts extends BrokerServices {
  readonly servers: readonly NodeServer[]
  readonly groups: GroupCoordinator
  readonly transactions: TransactionCoordinator
  /** The injected clock, which `advanceTime` does not move. */
  readonly realClock: Clock
  /** The control port, if it is open. */
  control?: HttpServer
}

const moveSchema = v.strictObject({ truncateTo: v.optional(v.pipe(v.bigint(), v.minValue(0n))) })

/** A running in-memory Kafka cluster, and the controls for it. `startMockCluster` makes one. */
export class MockCluster implements AsyncDisposable {
  /** Each node's `host:port`, for any Kafka client. */
  readonly brokers: string[]
  readonly clusterId: string
  readonly #parts: ClusterParts

  constructor(parts: ClusterParts) {
    this.#parts = parts
    this.brokers = parts.cluster.nodes.map((node) => formatAddress(node.advertised))
    this.clusterId = parts.cluster.clusterId
  }

  /** The control port's URL; null without the option `control`. */
  get controlUrl(): string | null {
    return this.#parts.control?.url ?? null
  }

  /** Creates a topic from a partition count or options. */
  async createTopic(name: string, options: number | MockTopicOptions = {}): Promise<void> {
    this.#open().createTopic(topicSpecOf(name, options))
  }

  /** Deletes a topic, its records and every group's offsets for it. */
  async deleteTopic(name: string): Promise<void> {
    const cluster = this.#open()
    cluster.deleteTopic(cluster.requireTopic(name))
  }

  /** Adds `count` partitions to those that the topic has. */
  async addPartitions(name: string, count = 1): Promise<void> {
    if (!Number.isInteger(count) || count < 1) {
      throw invalidOption('addPartitions', 'the count must be a whole number of at least 1')
    }
    const cluster = this.#open()
    const topic = cluster.requireTopic(name)
    cluster.growTopic(topic, topic.partitions.length + count)
  }

  /** Changes the given settings of a topic and keeps its others. */
  async configureTopic(name: string, config: MockTopicConfig): Promise<void> {
    const cluster = this.#open()
    const topic = cluster.requireTopic(name)
    cluster.configureTopic(
      topic,
      new Map([...topic.overrides, ...topicOverridesOf('configureTopic', config)]),
    )
  }

  /** The names of all topics, internal ones included, in the order they were created. */
  topics(): string[] {
    return [...this.#parts.cluster.topics.keys()]
  }

  /** A topic's settings, leaders and offsets. */
  topic(name: string): MockTopic {
    const { cluster } = this.#parts
    return viewTopic(cluster, cluster.requireTopic(name))
  }

  /** Appends records with no client, all or none, and says where each went. A missing topic is created on demand. */
  async append(
    topic: string,
    records: Iterable<SeedRecord>,
    options: AppendOptions = {},
  ): Promise<AppendedRecord[]> {
    return appendRecords(this.#open(), topic, records, options)
  }

  /**
   * Appends encoded v2 record batches, even those that no client may send, such as markers and empty batches.
   * A batch whose base offset is past the log's end leaves a gap. Returns the base offsets.
   */
  async appendBatches(topic: string, partition: number, batches: Uint8Array): Promise<bigint[]> {
    const cluster = this.#open()
    return appendBatches(cluster, cluster.requirePartition(topic, partition), batches)
  }

  /** What a consumer would read from the start, by partition and then by offset. */
  records(topic: string, options: ReadOptions = {}): ConsumerRecord[] {
    return readRecords(this.#parts.cluster, topic, options)
  }

  /** Resolves with a topic's records once there are at least `count`. */
  waitForRecords(topic: string, options: WaitForRecordsOptions = {}): Promise<ConsumerRecord[]> {
    return waitForRecords(this.#parts, topic, options)
  }

  /** Moves a partition's log start up to `offset`, as retention would. */
  async deleteRecords(topic: string, partition: number, offset: bigint): Promise<void> {
    const found = this.#open().requirePartition(topic, partition)
    if (isInternalTopic(topic))
      throw new KafkaError('INVALID_TOPIC_EXCEPTION', `Topic "${topic}" is internal`)
    if (typeof offset !== 'bigint' || offset < 0n || offset > found.log.endOffset) {
      throw invalidOption('deleteRecords', `the offset must be a bigint from 0n to ${found.log.endOffset}n`)
    }
    found.deleteBefore(offset)
  }

  /** Rolls the active segments of a compacted topic and cleans it now. Returns how many records went. */
  compact(topic: string): number {
    const cluster = this.#open()
    if (topic === OFFSETS_TOPIC && !cluster.topics.has(topic)) return 0
    return compactTopic(cluster, cluster.requireTopic(topic))
  }

  /** Reads and steers one group, which need not exist yet. */
  group(groupId: string): MockGroup {
    return groupHandle(this.#parts, groupId)
  }

  /** Every group that exists, by id. */
  groups(): MockGroup[] {
    return groupHandles(this.#parts)
  }

  /** The commits that Kafka accepts but that point to a bug: backwards, past the log's end, or by a non-owner. */
  findings(): CommitFinding[] {
    return this.#parts.groups.audit.findings()
  }

  /** Throws an error that lists the findings, if there are any. */
  assertNoFindings(): void {
    this.#parts.groups.audit.assertNone()
  }

  /** Forgets the findings so far, for a test that makes such a commit on purpose. */
  clearFindings(): void {
    this.#parts.groups.audit.clear()
  }

  /** Makes matching requests fail, wait or lose their connection. */
  fault(match: FaultMatch, action: FaultAction): Fault {
    this.#open()
    return this.#parts.faults.add(match, action)
  }

  /** Stops matching requests, and all behind them on their connections, until `release()`. */
  hold(match: FaultMatch, when: FaultPhase = 'before-apply'): Hold {
    this.#open()
    return this.#parts.faults.hold(match, when)
  }

  /** The latest requests that match, oldest first. `tidemark.request.journal.size` says how many are kept. */
  requests(match: RequestMatch = {}): JournalEntry[] {
    return this.#parts.journal.entries(match)
  }

  /** Resolves with the matching requests in the journal once there are at least `count`, answered or not. */
  async waitForRequests(
    match: RequestMatch,
    options: WaitOptions & { count?: number } = {},
  ): Promise<JournalEntry[]> {
    const { count = 1, ...wait } = options
    if (!Number.isInteger(count) || count < 0)
      throw invalidOption('waitForRequests', 'option "count" must be a whole number')
    const condition = {
      subscribe: (check: () => void): (() => void) => this.#parts.journal.changed.on(check),
      result: (): JournalEntry[] | undefined => {
        const found = this.requests(match)
        return found.length >= count ? found : undefined
      },
      explain: (): string =>
        `Waited for ${count} request(s) like ${JSON.stringify(match)}, and the journal has ${this.requests(match).length}.`,
    }
    return waitUntil(this.#parts, condition, wait)
  }

  /** The cluster's time in milliseconds since the Unix epoch, jumps included. */
  now(): number {
    return this.#parts.cluster.clock.now()
  }

  /** Jumps the cluster's clock ahead. Sessions, transactions, offsets and records expire on the way, in order. */
  async advanceTime(durationMs: number): Promise<void> {
    if (typeof durationMs !== 'number' || !(durationMs >= 0 && durationMs <= MAX_JUMP_MS)) {
      throw invalidOption(
        'advanceTime',
        'the duration must be a number of milliseconds, from 0 to a hundred years',
      )
    }
    this.#open().clock.advance(durationMs)
  }

  /** One broker, by its id from 1. */
  node(id: number): MockNode {
    const server = this.#parts.servers.find(({ node }) => node.id === id)
    if (server === undefined) {
      throw new KafkaError('INVALID_ARGUMENT', `The cluster has nodes 1 to ${this.brokers.length}, not ${id}`)
    }
    return {
      id,
      address: formatAddress(server.node.advertised),
      get running(): boolean {
        return server.node.running
      },
      get connections(): number {
        return server.connectionCount
      },
      stop: () => server.stop(),
      start: () => server.start(),
      disconnect: () => server.disconnect(),
    }
  }

  /** Makes a node the leader of a partition, in a new leader epoch. It may be the present leader. */
  async moveLeader(
    topic: string,
    partition: number,
    node: number,
    options: MoveLeaderOptions = {},
  ): Promise<void> {
    checkOptions('moveLeader', moveSchema, options)
    const cluster = this.#open()
    const found = cluster.requirePartition(topic, partition)
    const { startOffset, endOffset } = found.log
    const { truncateTo = endOffset } = options
    if (truncateTo < startOffset || truncateTo > endOffset) {
      throw invalidOption(
        'moveLeader',
        `option "truncateTo" must be within the log, from ${startOffset}n to ${endOffset}n`,
      )
    }
    cluster.moveLeader(found, this.node(node).id, truncateTo)
  }

  /** The cluster's durable state at this moment, for the option `restore`. It can also be taken after `close()`. */
  snapshot(): Promise<Buffer> {
    return takeSnapshot(this.#parts.cluster, this.#parts.transactions)
  }

  /** Writes a snapshot to a file, which is replaced whole or not at all. */
  saveSnapshot(path: string): Promise<void> {
    return writeSnapshotFile(path, () => this.snapshot())
  }

  /** Stops every node and timer. Records and groups can still be read afterwards. */
  async close(): Promise<void> {
    for (const server of this.#parts.servers) server.disconnect()
    this.#parts.cluster.close()
    await Promise.all([...this.#parts.servers.map((server) => server.stop()), this.#parts.control?.close()])
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close()
  }

  #open(): ClusterState {
    if (this.#parts.cluster.closed) throw closedError()
    return this.#parts.cluster
  }
}
