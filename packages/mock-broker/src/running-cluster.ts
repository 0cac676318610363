import { inspect } from 'node:util'
import {
  type Clock,
  type ConsumerRecord,
  checkOptions,
  formatAddress,
  type HttpServer,
  invalidOption,
  KafkaError,
  OFFSETS_TOPIC,
  optionalInteger,
  type Runtime,
} from '@tidemark/shared'
import * as v from 'valibot'
import { type ClusterState, closedError } from './cluster/cluster-state.ts'
import { compactTopic } from './cluster/log-upkeep.ts'
import { addressOf, idRangeOf, MAIN_LISTENER } from './cluster/node.ts'
import { isInternalTopic } from './cluster/topic.ts'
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
import type { Followers } from './follow/followers.ts'
import type { OperatorServices } from './handlers/operator-handlers.ts'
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
import { WAIT_OPTIONS, type WaitOptions, waitUntil } from './inspect/wait.ts'
import type { MockCluster, MockNode, MoveLeaderOptions } from './mock-cluster.ts'
import type { BrokerServices } from './server/broker-services.ts'
import type { NodeServer } from './server/node-server.ts'
import { writeSnapshotFile } from './snapshot/snapshot-file.ts'
import { takeSnapshot } from './snapshot/take-snapshot.ts'

/** A hundred years, which keeps every timestamp exact and within what clients can represent. */
const MAX_JUMP_MS = 100 * 365.25 * 86_400_000

/** What a running cluster is made of. */
export interface ClusterParts extends BrokerServices, OperatorServices {
  readonly servers: readonly NodeServer[]
  readonly groups: GroupCoordinator
  /** The injected clock, which `advanceTime` does not move. */
  readonly realClock: Clock
  readonly followers: Followers
  /** The control port, if it is open. */
  control?: HttpServer
}

const requestWaitSchema = v.strictObject({
  count: optionalInteger(0),
  ...WAIT_OPTIONS,
})
const moveSchema = v.strictObject({ truncateTo: v.optional(v.pipe(v.bigint(), v.minValue(0n))) })

/** The implementation stays out of the package's types, which would otherwise reach every part through it. */
export class RunningCluster implements MockCluster {
  readonly brokers: string[]
  readonly listeners: Readonly<Record<string, string[]>>
  readonly nodeIds: number[]
  readonly clusterId: string
  readonly #parts: ClusterParts

  constructor(parts: ClusterParts) {
    this.#parts = parts
    const { nodes } = parts.cluster
    const addresses = (listener: string): string[] =>
      nodes.map((node) => formatAddress(addressOf(node, listener)))
    const further = [...(nodes[0]?.advertised.keys() ?? [])].filter((name) => name !== MAIN_LISTENER)
    this.brokers = addresses(MAIN_LISTENER)
    this.listeners = Object.fromEntries(further.map((name) => [name, addresses(name)]))
    this.nodeIds = nodes.map(({ id }) => id)
    this.clusterId = parts.cluster.clusterId
  }

  get runtime(): Runtime {
    return this.#parts.followers.runtime
  }

  get controlUrl(): string | null {
    return this.#parts.control?.url ?? null
  }

  async createTopic(name: string, options: number | MockTopicOptions = {}): Promise<void> {
    this.#open().createTopic(topicSpecOf(name, options))
  }

  async deleteTopic(name: string): Promise<void> {
    const cluster = this.#open()
    cluster.deleteTopic(cluster.requireTopic(name))
  }

  async addPartitions(name: string, count = 1): Promise<void> {
    if (!Number.isInteger(count) || count < 1) {
      throw invalidOption('addPartitions', 'the count must be a whole number of at least 1')
    }
    const cluster = this.#open()
    const topic = cluster.requireTopic(name)
    cluster.growTopic(topic, topic.partitions.length + count)
  }

  async configureTopic(name: string, config: MockTopicConfig): Promise<void> {
    const cluster = this.#open()
    const topic = cluster.requireTopic(name)
    cluster.configureTopic(
      topic,
      new Map([...topic.overrides, ...topicOverridesOf('configureTopic', config)]),
    )
  }

  topics(): string[] {
    return [...this.#parts.cluster.topics.keys()]
  }

  topic(name: string): MockTopic {
    const { cluster } = this.#parts
    return viewTopic(cluster, cluster.requireTopic(name))
  }

  async append(
    topic: string,
    records: Iterable<SeedRecord>,
    options: AppendOptions = {},
  ): Promise<AppendedRecord[]> {
    return appendRecords(this.#open(), topic, records, options)
  }

  async appendBatches(topic: string, partition: number, batches: Uint8Array): Promise<bigint[]> {
    const cluster = this.#open()
    return appendBatches(cluster, cluster.requirePartition(topic, partition), batches)
  }

  records(topic: string, options: ReadOptions = {}): ConsumerRecord[] {
    return readRecords(this.#parts.cluster, topic, options)
  }

  waitForRecords(topic: string, options: WaitForRecordsOptions = {}): Promise<ConsumerRecord[]> {
    return waitForRecords(this.#parts, topic, options)
  }

  async deleteRecords(topic: string, partition: number, offset: bigint): Promise<void> {
    const found = this.#open().requirePartition(topic, partition)
    if (isInternalTopic(topic))
      throw new KafkaError('INVALID_TOPIC_EXCEPTION', `Topic "${topic}" is internal`)
    if (typeof offset !== 'bigint' || offset < 0n || offset > found.log.endOffset) {
      throw invalidOption('deleteRecords', `the offset must be a bigint from 0n to ${found.log.endOffset}n`)
    }
    found.deleteBefore(offset)
  }

  compact(topic: string): number {
    const cluster = this.#open()
    if (topic === OFFSETS_TOPIC && !cluster.topics.has(topic)) return 0
    return compactTopic(cluster, cluster.requireTopic(topic))
  }

  group(groupId: string): MockGroup {
    return groupHandle(this.#parts, groupId)
  }

  groups(): MockGroup[] {
    return groupHandles(this.#parts)
  }

  findings(): CommitFinding[] {
    return this.#parts.groups.audit.findings()
  }

  assertNoFindings(): void {
    this.#parts.groups.audit.assertNone()
  }

  clearFindings(): void {
    this.#parts.groups.audit.clear()
  }

  fault(match: FaultMatch, action: FaultAction): Fault {
    this.#open()
    return this.#parts.faults.add(match, action)
  }

  hold(match: FaultMatch, when: FaultPhase = 'before-apply'): Hold {
    this.#open()
    return this.#parts.faults.hold(match, when)
  }

  requests(match: RequestMatch = {}): JournalEntry[] {
    return this.#parts.journal.entries(match)
  }

  async waitForRequests(
    match: RequestMatch = {},
    options: WaitOptions & { count?: number } = {},
  ): Promise<JournalEntry[]> {
    checkOptions('waitForRequests', requestWaitSchema, options)
    const { count = 1, ...wait } = options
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

  now(): number {
    return this.#parts.cluster.clock.now()
  }

  async advanceTime(durationMs: number): Promise<void> {
    if (typeof durationMs !== 'number' || !(durationMs >= 0 && durationMs <= MAX_JUMP_MS)) {
      throw invalidOption(
        'advanceTime',
        'the duration must be a number of milliseconds, from 0 to a hundred years',
      )
    }
    this.#open()
    await this.#parts.followers.advance(durationMs)
  }

  node(id: number): MockNode {
    const server = this.#parts.servers.find(({ node }) => node.id === id)
    if (server === undefined) {
      throw new KafkaError(
        'INVALID_ARGUMENT',
        `The cluster has nodes ${idRangeOf(this.#parts.cluster.nodes)}, not ${inspect(id)}`,
      )
    }
    return {
      id,
      address: formatAddress(addressOf(server.node)),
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

  snapshot(): Promise<Buffer> {
    return takeSnapshot(this.#parts)
  }

  saveSnapshot(path: string | URL): Promise<void> {
    return writeSnapshotFile(path, () => this.snapshot())
  }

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
