import type { ConsumerRecord, Runtime } from '@tidemark/shared'
import type { MockTopicConfig, MockTopicOptions } from './cluster-options.ts'
import type { CommitFinding } from './coordinator/offsets/commit-audit.ts'
import type { Fault, FaultAction, FaultMatch, FaultPhase, Hold } from './faults/faults.ts'
import type { JournalEntry } from './faults/journal.ts'
import type { RequestMatch } from './faults/request-match.ts'
import type { MockGroup } from './inspect/group.ts'
import type { ReadOptions, WaitForRecordsOptions } from './inspect/records.ts'
import type { AppendedRecord, AppendOptions, SeedRecord } from './inspect/seed.ts'
import type { MockTopic } from './inspect/topics.ts'
import type { WaitOptions } from './inspect/wait.ts'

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

/** The options of `cluster.moveLeader()`. */
export interface MoveLeaderOptions {
  /** Loses the records from this offset on, as an unclean election does. The whole batch that holds it goes. */
  truncateTo?: bigint
}

/** A running in-memory Kafka cluster, and the controls for it. `startMockCluster` makes one. */
export interface MockCluster extends AsyncDisposable {
  /** Each node's `host:port`, for any Kafka client. */
  readonly brokers: string[]
  /** The same for each listener of the option `listeners`, by its name. */
  readonly listeners: Readonly<Record<string, string[]>>
  /** The nodes' ids, in the order of `brokers`. */
  readonly nodeIds: number[]
  readonly clusterId: string
  /** The control port's URL; null without the option `control`. */
  readonly controlUrl: string | null
  /** Creates a topic from a partition count or options. */
  createTopic(name: string, options?: number | MockTopicOptions): Promise<void>
  /** Deletes a topic, its records and every group's offsets for it. */
  deleteTopic(name: string): Promise<void>
  /** Adds `count` partitions to those that the topic has. */
  addPartitions(name: string, count?: number): Promise<void>
  /** Changes the given settings of a topic and keeps its others. */
  configureTopic(name: string, config: MockTopicConfig): Promise<void>
  /** The names of all topics, internal ones included, in the order they were created. */
  topics(): string[]
  /** A topic's settings, leaders and offsets. */
  topic(name: string): MockTopic
  /** Appends records with no client, all or none, and says where each went. A missing topic is created on demand. */
  append(topic: string, records: Iterable<SeedRecord>, options?: AppendOptions): Promise<AppendedRecord[]>
  /**
   * Appends encoded v2 record batches, even those that no client may send, such as markers and empty batches.
   * A batch whose base offset is past the log's end leaves a gap. Returns the base offsets.
   */
  appendBatches(topic: string, partition: number, batches: Uint8Array): Promise<bigint[]>
  /** What a consumer would read from the start, by partition and then by offset. */
  records(topic: string, options?: ReadOptions): ConsumerRecord[]
  /** Resolves with a topic's records once there are at least `count`. */
  waitForRecords(topic: string, options?: WaitForRecordsOptions): Promise<ConsumerRecord[]>
  /** Moves a partition's log start up to `offset`, as retention would. */
  deleteRecords(topic: string, partition: number, offset: bigint): Promise<void>
  /** Rolls the active segments of a compacted topic and cleans it now. Returns how many records went. */
  compact(topic: string): number
  /** Reads and steers one group, which need not exist yet. */
  group(groupId: string): MockGroup
  /** Every group that exists, by id. */
  groups(): MockGroup[]
  /** The commits that Kafka accepts but that point to a bug: backwards, past the log's end, or by a non-owner. */
  findings(): CommitFinding[]
  /** Throws an error that lists the findings, if there are any. */
  assertNoFindings(): void
  /** Forgets the findings so far, for a test that makes such a commit on purpose. */
  clearFindings(): void
  /** Makes matching requests fail, wait or lose their connection. */
  fault(match: FaultMatch, action: FaultAction): Fault
  /** Stops matching requests, and all behind them on their connections, until `release()`. */
  hold(match: FaultMatch, when?: FaultPhase): Hold
  /** The latest requests that match, oldest first. `tidemark.request.journal.size` says how many are kept. */
  requests(match?: RequestMatch): JournalEntry[]
  /** Resolves with the matching requests in the journal once there are at least `count`, answered or not. */
  waitForRequests(match?: RequestMatch, options?: WaitOptions & { count?: number }): Promise<JournalEntry[]>
  /** As the option `runtime` of a Tidemark client in this process, it makes that client follow `advanceTime`. */
  readonly runtime: Runtime
  /** The cluster's time in milliseconds since the Unix epoch, jumps included. */
  now(): number
  /** Jumps the cluster's clock ahead. Sessions, transactions, offsets and records expire on the way, in order. */
  advanceTime(durationMs: number): Promise<void>
  /** One broker, by its id. */
  node(id: number): MockNode
  /** Makes a node the leader of a partition, in a new leader epoch. It may be the present leader. */
  moveLeader(topic: string, partition: number, node: number, options?: MoveLeaderOptions): Promise<void>
  /** The cluster's durable state at this moment, for the option `restore`. It can also be taken after `close()`. */
  snapshot(): Promise<Buffer>
  /** Writes a snapshot to a file, which is replaced whole or not at all. */
  saveSnapshot(path: string | URL): Promise<void>
  /** Stops every node and timer. Records and groups can still be read afterwards. */
  close(): Promise<void>
}
