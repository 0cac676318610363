import { inspect } from 'node:util'
import {
  coordinatorPartitionFor,
  encodeMarker,
  KafkaError,
  type Logger,
  messageOf,
  OFFSETS_TOPIC,
  type Random,
  type Runtime,
  randomKafkaUuid,
  sealBatch,
  type TransactionMarker,
  topicNameProblem,
} from '@tidemark/shared'
import type { LogUsage } from '../log/partition-log.ts'
import type { BrokerConfig, BrokerConfigInput } from './broker-config.ts'
import { ClusterClock } from './cluster-clock.ts'
import { ClusterEvent } from './event.ts'
import type { GroupConfig } from './group-config.ts'
import { internalTopicSpec } from './internal-topics.ts'
import { type ClusterNode, createNodes, type NodeLayout } from './node.ts'
import { checkAssignment, spreadReplicas } from './placement.ts'
import { SettingsStore } from './settings-store.ts'
import { type InternalTopicName, isInternalTopic, Partition, type Topic } from './topic.ts'
import { checkTopicOverrides, resolveTopicConfig, type TopicOverrides } from './topic-config.ts'

export interface ClusterStateOptions extends NodeLayout {
  runtime: Pick<Runtime, 'clock' | 'random'>
  logger: Logger
  config?: BrokerConfigInput
  /** The settings of the snapshot that the cluster starts from. */
  savedConfig?: BrokerConfigInput
  strict?: boolean
  clusterId?: string
}

export interface TopicSpec {
  name: string
  partitions?: number
  replicationFactor?: number
  /** Each partition's replicas, in place of the two counts. */
  assignment?: readonly (readonly number[])[]
  overrides?: TopicOverrides
  /** Kafka does not see that two names of one request differ only in "." and "_". */
  mayCollide?: boolean
  /** Only a topic from a snapshot has one. It keeps its settings, even those that a new topic would be refused. */
  id?: string
}

/** Everything that all nodes agree on: in Kafka, the metadata log and the replicated partitions. */
export class ClusterState {
  readonly clusterId: string
  readonly settings: SettingsStore
  /** The broker settings in force, but for those that one node has of its own. */
  readonly config: BrokerConfig
  readonly strict: boolean
  readonly clock: ClusterClock
  readonly random: Random
  readonly logger: Logger
  readonly nodes: readonly ClusterNode[]
  readonly usage: LogUsage = { bytes: 0 }
  /** Each fires after the change is complete. */
  readonly events = {
    /** No `leaderChanged` fires for the first leaders of new partitions. */
    topicCreated: new ClusterEvent<[topic: Topic]>(),
    topicDeleted: new ClusterEvent<[topic: Topic]>(),
    partitionsAdded: new ClusterEvent<[topic: Topic]>(),
    /** A new leader epoch began. The leader may be the same node, or null; the log may have been truncated. */
    leaderChanged: new ClusterEvent<[partition: Partition, previousLeader: number | null]>(),
    markerWritten: new ClusterEvent<[partition: Partition, marker: TransactionMarker]>(),
    nodeStarted: new ClusterEvent<[node: ClusterNode]>(),
    nodeStopped: new ClusterEvent<[node: ClusterNode]>(),
    /** The cluster is closing, so whatever waits on it must end. */
    closed: new ClusterEvent<[]>(),
  }
  readonly #topics = new Map<string, Topic>()
  readonly #topicsById = new Map<string, Topic>()
  readonly #namesByMetricName = new Map<string, Set<string>>()
  #partitionCount = 0
  #closed = false

  constructor(options: ClusterStateOptions) {
    const { runtime, logger, nodes = 1, strict = false, clusterId } = options
    this.settings = new SettingsStore({ ...options, strict, nodes })
    this.config = this.settings.config
    this.settings.brokersChanged.on(() => {
      for (const topic of this.#topics.values()) Object.assign(topic, this.#configsOf(topic.overrides))
    })
    this.strict = strict
    this.random = runtime.random
    this.logger = logger
    this.clusterId = clusterId ?? randomKafkaUuid(runtime.random)
    this.clock = new ClusterClock(runtime.clock, (err) =>
      logger.error({ err }, `A timer of the mock broker failed: ${messageOf(err)}`),
    )
    this.nodes = createNodes(options)
  }

  get closed(): boolean {
    return this.#closed
  }

  get topics(): ReadonlyMap<string, Topic> {
    return this.#topics
  }

  node(id: number): ClusterNode | undefined {
    return typeof id === 'number' ? this.nodes[id - (this.nodes[0] as ClusterNode).id] : undefined
  }

  runningNodes(): ClusterNode[] {
    return this.nodes.filter((node) => node.running)
  }

  topicById(id: string): Topic | undefined {
    return this.#topicsById.get(id)
  }

  partition(topic: string, partition: number): Partition | undefined {
    return this.#topics.get(topic)?.partitions[partition]
  }

  /** Throws UNKNOWN_TOPIC_OR_PARTITION for a topic that does not exist. */
  requireTopic(name: string): Topic {
    const topic = this.#topics.get(name)
    if (topic === undefined)
      throw new KafkaError('UNKNOWN_TOPIC_OR_PARTITION', `Topic "${name}" does not exist`)
    return topic
  }

  requirePartition(name: string, index: number): Partition {
    const { partitions } = this.requireTopic(name)
    const partition = Number.isInteger(index) ? partitions[index] : undefined
    if (partition !== undefined) return partition
    throw new KafkaError(
      'UNKNOWN_TOPIC_OR_PARTITION',
      `Topic "${name}" has partitions 0 to ${partitions.length - 1}, not ${inspect(index)}`,
    )
  }

  *partitions(): Generator<Partition, void> {
    for (const topic of this.#topics.values()) yield* topic.partitions
  }

  inSyncReplicas(partition: Partition): number[] {
    return partition.replicas.filter((id) => this.node(id)?.running)
  }

  /** Whether a write that waits for all replicas can be made. */
  hasEnoughReplicas(partition: Partition): boolean {
    const needed = Math.min(partition.config['min.insync.replicas'], partition.replicas.length)
    return needed === 1 || this.inSyncReplicas(partition).length >= needed
  }

  /** The partition whose leader coordinates a group or a transactional id, once its topic exists. */
  coordinatorPartition(name: InternalTopicName, key: string): Partition | undefined {
    const partitions = this.#topics.get(name)?.partitions
    return partitions?.[coordinatorPartitionFor(key, partitions.length)]
  }

  /** A group's settings: its own, over those of its coordinator. */
  groupConfig(groupId: string): GroupConfig {
    const coordinator =
      this.settings.byNode.size > 0 ? this.coordinatorPartition(OFFSETS_TOPIC, groupId) : null
    return this.settings.group(groupId, coordinator?.leader ?? null)
  }

  /** Returns an internal topic, creating it if need be. Throws if there are too few nodes for its replicas. */
  internalTopic(name: InternalTopicName): Topic {
    return this.#topics.get(name) ?? this.createTopic(internalTopicSpec(name, this.config))
  }

  /** Throws Kafka's error for a topic that cannot be made. With `validateOnly` the result is not kept. */
  createTopic(spec: TopicSpec, validateOnly = false): Topic {
    const { name, overrides = new Map() } = spec
    this.checkNewName(name, spec.mayCollide || spec.id !== undefined)
    if (spec.id === undefined) checkTopicOverrides(this.config, overrides)
    const count = spec.assignment?.length ?? spec.partitions ?? this.config['num.partitions']
    const factor = spec.replicationFactor ?? this.config['default.replication.factor']
    const assignment = this.#place(name, count, spec.assignment?.[0]?.length ?? factor, spec.assignment)
    const id = spec.id ?? randomKafkaUuid(this.random)
    const topic: Topic = { name, id, partitions: [], ...this.#configsOf(overrides) }
    this.#grow(topic, assignment)
    if (validateOnly) return topic
    this.#partitionCount += count
    this.#topics.set(name, topic)
    this.#topicsById.set(id, topic)
    this.#namesByMetricName.set(
      metricName(name),
      (this.#namesByMetricName.get(metricName(name)) ?? new Set<string>()).add(name),
    )
    this.events.topicCreated.emit(topic)
    return topic
  }

  deleteTopic(topic: Topic): void {
    if (isInternalTopic(topic.name)) {
      throw new KafkaError('INVALID_REQUEST', `Topic "${topic.name}" is internal and cannot be deleted`)
    }
    this.#topics.delete(topic.name)
    this.#topicsById.delete(topic.id)
    const alike = this.#namesByMetricName.get(metricName(topic.name))
    if (alike?.delete(topic.name) && alike.size === 0) this.#namesByMetricName.delete(metricName(topic.name))
    this.#partitionCount -= topic.partitions.length
    for (const partition of topic.partitions) {
      partition.log.release()
      partition.changed.emit()
    }
    this.events.topicDeleted.emit(topic)
  }

  /** Grows a topic to `count` partitions. `assignment` gives the replicas of the new ones. */
  growTopic(topic: Topic, count: number, assignment?: TopicSpec['assignment'], validateOnly = false): void {
    const { name, partitions } = topic
    if (isInternalTopic(name)) {
      throw new KafkaError(
        'INVALID_REQUEST',
        `Topic "${name}" is internal and cannot be given more partitions`,
      )
    }
    if (count <= partitions.length) {
      throw new KafkaError(
        'INVALID_PARTITIONS',
        `Topic "${name}" already has ${partitions.length} partitions, so ${count} would not be an increase`,
      )
    }
    const placed = this.#place(
      name,
      count - partitions.length,
      partitions[0]?.replicas.length ?? 1,
      assignment,
    )
    if (validateOnly) return
    this.#grow(topic, placed)
    this.#partitionCount += placed.length
    this.events.partitionsAdded.emit(topic)
  }

  /** Replaces all of a topic's own settings. */
  configureTopic(topic: Topic, overrides: TopicOverrides): void {
    checkTopicOverrides(this.config, overrides)
    Object.assign(topic, this.#configsOf(overrides))
  }

  /** Begins a new leader epoch on a running node. One that is no replica takes the old leader's place. */
  moveLeader(partition: Partition, nodeId: number, truncateTo?: bigint): void {
    if (!this.node(nodeId)?.running) {
      const problem = this.node(nodeId) === undefined ? 'does not exist' : 'is stopped'
      throw new KafkaError(
        'INVALID_ARGUMENT',
        `Node ${inspect(nodeId)} ${problem}, so it cannot lead a partition`,
      )
    }
    if (!partition.replicas.includes(nodeId)) {
      const replaced = partition.leader ?? partition.replicas[0]
      partition.replicas = partition.replicas.map((id) => (id === replaced ? nodeId : id))
    }
    this.#elect(partition, nodeId, truncateTo)
  }

  /** A node that stops hands each partition to a running replica; one that starts takes those without a leader. */
  setRunning(node: ClusterNode, running: boolean): void {
    node.running = running
    for (const partition of this.partitions()) {
      if (partition.leader !== (running ? null : node.id)) continue
      const leader = this.inSyncReplicas(partition)[0] ?? null
      if (leader !== partition.leader) this.#elect(partition, leader)
    }
    this.events[running ? 'nodeStarted' : 'nodeStopped'].emit(node)
  }

  writeMarker(partition: Partition, marker: TransactionMarker): void {
    const batch = encodeMarker(marker)
    const logAppendTime = partition.config['message.timestamp.type'] === 'LogAppendTime'
    partition.append(logAppendTime ? sealBatch(batch.bytes, { ...batch, logAppendTime }) : batch)
    this.events.markerWritten.emit(partition, marker)
  }

  close(): void {
    if (this.#closed) return
    this.#closed = true
    this.clock.close()
    this.events.closed.emit()
  }

  #configsOf(overrides: TopicOverrides): Pick<Topic, 'overrides' | 'config' | 'configByNode'> {
    const byNode = [...this.settings.byNode].map(
      ([id, broker]) => [id, resolveTopicConfig(broker, overrides)] as const,
    )
    return {
      overrides,
      config: resolveTopicConfig(this.config, overrides),
      configByNode: byNode.length === 0 ? null : new Map(byNode),
    }
  }

  #elect(partition: Partition, leader: number | null, truncateTo?: bigint): void {
    const previous = partition.leader
    partition.leader = leader
    partition.log.beginEpoch(truncateTo)
    this.events.leaderChanged.emit(partition, previous)
    partition.changed.emit()
  }

  /** Throws Kafka's error for a name that a new topic cannot have. */
  checkNewName(name: string, mayCollide = false): void {
    const problem = topicNameProblem(name)
    if (problem !== null) {
      throw new KafkaError(
        'INVALID_TOPIC_EXCEPTION',
        `Topic name "${name.slice(0, 300)}" is illegal: ${problem}`,
      )
    }
    if (this.#topics.has(name))
      throw new KafkaError('TOPIC_ALREADY_EXISTS', `Topic '${name}' already exists.`)
    const [other] = this.#namesByMetricName.get(metricName(name)) ?? []
    if (other !== undefined && !mayCollide) {
      throw new KafkaError(
        'INVALID_TOPIC_EXCEPTION',
        `Topic "${name}" collides with "${other}", since Kafka counts "." and "_" as the same`,
      )
    }
  }

  #place(name: string, count: number, factor: number, given: TopicSpec['assignment']): (readonly number[])[] {
    if (count < 1) throw new KafkaError('INVALID_PARTITIONS', `Topic "${name}" needs at least one partition`)
    const limit = this.config['tidemark.max.partitions']
    if (this.#partitionCount + count > limit) {
      throw new KafkaError(
        'POLICY_VIOLATION',
        `Topic "${name}" would take the cluster past ${limit} partitions; raise "tidemark.max.partitions"`,
      )
    }
    if (given === undefined) return spreadReplicas(this.nodes, count, factor, this.#partitionCount)
    checkAssignment(this.nodes, given, count, factor)
    return [...given]
  }

  #grow(topic: Topic, assignment: readonly (readonly number[])[]): void {
    for (const replicas of assignment) {
      const leader = replicas.find((id) => this.node(id)?.running) ?? null
      topic.partitions.push(new Partition(topic, { replicas, leader }, this.usage, this.clock))
    }
  }
}

/** Kafka's metrics write "." as "_", so it refuses two topics that differ only there. */
function metricName(topic: string): string {
  return topic.replaceAll('.', '_')
}

export function closedError(): KafkaError {
  return new KafkaError('CLOSED', 'The mock cluster is closed')
}
