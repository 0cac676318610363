import type { ConnectionPayloads, EventNames, Instrumented } from '../connection/instrumentation.ts'
import type { RetryOptions } from '../connection/retry.ts'
import type { PartitionOffset } from '../consumer/shapes.ts'
import type { DeleteGroupsResult } from '../errors/classes.ts'
import type { AclAdmin } from './acl-shapes.ts'
import type { ConfigResourceTypes, ConfigSource } from './constants.ts'

/** The options of `kafka.admin`. */
export interface AdminConfig {
  retry?: RetryOptions
}

/** Where a partition is. Brokers are named by node id; a partition without a leader has -1. */
export interface PartitionMetadata {
  partitionId: number
  partitionErrorCode: number
  leader: number
  replicas: number[]
  isr: number[]
  offlineReplicas?: number[]
}

export interface ITopicMetadata {
  name: string
  partitions: PartitionMetadata[]
}

export interface IResourceConfigEntry {
  name: string
  value: string
}

export interface ReplicaAssignment {
  partition: number
  replicas: number[]
}

/** A topic to create. A count that is left out or -1 takes the broker's default. */
export interface ITopicConfig {
  topic: string
  numPartitions?: number
  replicationFactor?: number
  replicaAssignment?: ReplicaAssignment[]
  configEntries?: IResourceConfigEntry[]
}

/** A topic's new total of partitions. */
export interface ITopicPartitionConfig {
  topic: string
  count: number
  assignments?: number[][]
}

export interface ConfigResource {
  type: ConfigResourceTypes
  name: string
}

export interface ResourceConfigQuery extends ConfigResource {
  configNames?: string[]
}

/** All the settings that a resource is to have. Those left out return to their defaults. */
export interface IResourceConfig extends ConfigResource {
  configEntries: IResourceConfigEntry[]
}

export interface ConfigSynonyms {
  configName: string
  configValue: string
  configSource: ConfigSource
}

export interface ConfigEntries extends ConfigSynonyms {
  isDefault: boolean
  isSensitive: boolean
  readOnly: boolean
  configSynonyms: ConfigSynonyms[]
}

export interface ResourceOutcome {
  resourceType: ConfigResourceTypes
  resourceName: string
  errorCode: number
  errorMessage: string | null
}

export interface DescribeConfigResponse {
  resources: (ResourceOutcome & { configEntries: ConfigEntries[] })[]
}

export type SeekEntry = PartitionOffset

/** A group's offset for one partition; `'-1'` if it has none. */
export interface FetchOffsetsPartition extends PartitionOffset {
  metadata: string | null
}

export interface GroupOverview {
  groupId: string
  protocolType: string
}

export type ConsumerGroupState =
  'Empty' | 'PreparingRebalance' | 'CompletingRebalance' | 'Stable' | 'Dead' | 'Unknown'

/** `AssignerProtocol` decodes the two buffers. */
export interface MemberDescription {
  memberId: string
  clientId: string
  clientHost: string
  memberMetadata: Buffer
  memberAssignment: Buffer
}

export interface GroupDescription extends GroupOverview {
  errorCode: number
  state: ConsumerGroupState
  protocol: string
  members: MemberDescription[]
}

export interface GroupDescriptions {
  groups: GroupDescription[]
}

export interface ChangeSettings {
  validateOnly?: boolean
  /** Has no effect: `requestTimeout` and `retry` bound the wait. */
  timeout?: number
}

/** Topics, their partitions and their records. */
export interface TopicAdmin {
  listTopics(): Promise<string[]>
  /** Waits for leaders, and resolves to false if any of the topics existed. */
  createTopics(
    request: ChangeSettings & { topics: ITopicConfig[]; waitForLeaders?: boolean },
  ): Promise<boolean>
  deleteTopics(request: { topics: string[]; timeout?: number }): Promise<void>
  createPartitions(request: ChangeSettings & { topicPartitions: ITopicPartitionConfig[] }): Promise<boolean>
  fetchTopicMetadata(request?: { topics?: string[] }): Promise<{ topics: ITopicMetadata[] }>
  fetchTopicOffsets(topic: string): Promise<(SeekEntry & { low: string; high: string })[]>
  fetchTopicOffsetsByTimestamp(topic: string, timestamp?: number): Promise<SeekEntry[]>
  /** Deletes the records before each offset; `'-1'` means all. */
  deleteTopicRecords(request: { topic: string; partitions: SeekEntry[] }): Promise<void>
  describeCluster(): Promise<{
    clusterId: string
    controller: number | null
    brokers: { nodeId: number; host: string; port: number }[]
  }>
}

/** Groups and their offsets. */
export interface GroupAdmin {
  listGroups(): Promise<{ groups: GroupOverview[] }>
  describeGroups(groupIds: string[]): Promise<GroupDescriptions>
  deleteGroups(groupIds: string[]): Promise<DeleteGroupsResult[]>
  fetchOffsets(request: {
    groupId: string
    topics?: string[]
    resolveOffsets?: boolean
  }): Promise<{ topic: string; partitions: FetchOffsetsPartition[] }[]>
  /** The group must have no members. `'-2'` is the start of the log and `'-1'` its end. */
  setOffsets(request: { groupId: string; topic: string; partitions: SeekEntry[] }): Promise<void>
  resetOffsets(request: { groupId: string; topic: string; earliest?: boolean }): Promise<void>
}

/** The settings of topics and brokers. */
export interface ConfigAdmin {
  describeConfigs(request: {
    resources: ResourceConfigQuery[]
    includeSynonyms?: boolean
  }): Promise<DescribeConfigResponse>
  alterConfigs(request: {
    resources: IResourceConfig[]
    validateOnly?: boolean
  }): Promise<{ resources: ResourceOutcome[] }>
}

/** Where the replicas of a topic's partitions are to be. */
export interface PartitionReassignment {
  topic: string
  partitionAssignment: ReplicaAssignment[]
}

/** kafkajs declares `partitionIndex` and gives `partition`, so both are here. */
export interface OngoingPartitionReassignment {
  partition: number
  partitionIndex: number
  replicas: number[]
  addingReplicas?: number[]
  removingReplicas?: number[]
}

/** kafkajs declares `topic` and gives `name`, so both are here. */
export interface OngoingTopicReassignment {
  name: string
  topic: string
  partitions: OngoingPartitionReassignment[]
}

export interface ListPartitionReassignmentsResponse {
  topics: OngoingTopicReassignment[]
}

/** Moves of replicas between brokers. `timeout` is accepted, and `requestTimeout` limits each request. */
export interface ReassignmentAdmin {
  alterPartitionReassignments(request: { topics: PartitionReassignment[]; timeout?: number }): Promise<void>
  listPartitionReassignments(request: {
    topics?: { topic: string; partitions: number[] }[] | null
    timeout?: number
  }): Promise<ListPartitionReassignmentsResponse>
}

export type AdminEvents = EventNames<'admin', ConnectionPayloads>

/** What `kafka.admin` returns. */
export interface Admin
  extends TopicAdmin,
    GroupAdmin,
    ConfigAdmin,
    AclAdmin,
    ReassignmentAdmin,
    Instrumented<'admin', ConnectionPayloads> {}
