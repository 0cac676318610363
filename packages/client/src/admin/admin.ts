import type { Acl, AclFilter, NewAcl, Position, TopicPartition } from '@tidemark/shared'
import type { CallOptions } from '../async/signals.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { ListedOffset, LogPoint } from '../cluster/list-offsets.ts'
import type { DeadLetter, ListDeadLettersOptions } from '../retry/dead-letters.ts'
import type { ReplayDeadLettersOptions } from '../retry/replay.ts'
import type { CopiedOffset } from '../stores/copy-offsets.ts'
import { createAcls, deleteAcls, describeAcls } from './acls.ts'
import { alterConfigs, type ConfigEntry, type ConfigResource, describeConfigs } from './configs.ts'
import { discardDeadLetters, listDeadLetters, replayDeadLetters } from './dead-letters.ts'
import { type ClusterDescription, describeCluster } from './describe-cluster.ts'
import {
  deleteGroups,
  describeGroups,
  type GroupDescription,
  type GroupListing,
  listGroups,
} from './groups.ts'
import { type LagOptions, lag, type PartitionLag } from './lag.ts'
import { deleteRecords, listLogOffsets, type PartitionSelection } from './logs.ts'
import {
  committed,
  deleteOffsets,
  type MigrateOptions,
  migrateOffsets,
  type ResetOffset,
  type ResetTarget,
  resetOffsets,
  setOffsets,
} from './offsets.ts'
import {
  listReassignments,
  type NewReassignment,
  type Reassignment,
  reassignPartitions,
} from './reassignments.ts'
import type { StoreOptions, WriteOptions } from './store-access.ts'
import {
  type ChangeOptions,
  createPartitions,
  createTopics,
  deleteTopics,
  describeTopics,
  listTopics,
  type NewPartitions,
  type NewTopic,
  type TopicDescription,
} from './topics.ts'
import { type UnblockOptions, type UnblockResult, unblock } from './unblock.ts'

/** Looks at and changes a cluster. No call joins a group. */
export interface Admin {
  describeCluster(options?: CallOptions): Promise<ClusterDescription>
  /** Resolves once the topics can be used, with the names of those that it created. */
  createTopics(
    topics: readonly NewTopic[],
    options?: ChangeOptions & { ifNotExists?: boolean },
  ): Promise<string[]>
  /** Gives the names of the topics that it deleted. */
  deleteTopics(topics: readonly string[], options?: CallOptions & { ifExists?: boolean }): Promise<string[]>
  /** Grows topics. Keys may move to other partitions. */
  createPartitions(topics: readonly NewPartitions[], options?: ChangeOptions): Promise<void>
  listTopics(options?: CallOptions & { includeInternal?: boolean }): Promise<string[]>
  /** Describes these topics, or all that are not internal. Only `autoCreate` lets the broker create a missing one. */
  describeTopics(
    topics?: readonly string[],
    options?: CallOptions & { autoCreate?: boolean },
  ): Promise<TopicDescription[]>
  describeConfigs(
    resource: ConfigResource,
    options?: CallOptions & { names?: readonly string[] },
  ): Promise<ConfigEntry[]>
  /** Sets these configs and leaves the others. `null` restores a default. */
  alterConfigs(
    resource: ConfigResource,
    changes: Readonly<Record<string, string | number | boolean | null>>,
    options?: ChangeOptions,
  ): Promise<void>
  /** Starts to move replicas between brokers, or cancels a move. It does not wait for the copying. */
  reassignPartitions(moves: readonly NewReassignment[], options?: CallOptions): Promise<void>
  /** The moves that are under way, of these partitions or of all. */
  listReassignments(partitions?: readonly TopicPartition[], options?: CallOptions): Promise<Reassignment[]>
  /** Creating an ACL that exists changes nothing. Brokers apply new ones a moment later. */
  createAcls(acls: readonly NewAcl[], options?: CallOptions): Promise<void>
  describeAcls(filter?: AclFilter, options?: CallOptions): Promise<Acl[]>
  /** Gives for each filter the ACLs that it deleted. An empty filter is refused. */
  deleteAcls(filters: readonly AclFilter[], options?: CallOptions): Promise<Acl[][]>
  /** Finds the start or end of logs, or their first record at or after a time. */
  listOffsets(
    partitions: PartitionSelection,
    at: LogPoint,
    options?: CallOptions & { isolation?: 'read_committed' | 'read_uncommitted' },
  ): Promise<ListedOffset[]>
  /** Deletes the records below an offset, for good. */
  deleteRecords(
    partitions: readonly (TopicPartition & { before: bigint | 'latest' })[],
    options?: CallOptions,
  ): Promise<(TopicPartition & { logStart: bigint })[]>
  listGroups(options?: CallOptions): Promise<GroupListing[]>
  describeGroups(groupIds: readonly string[], options?: CallOptions): Promise<GroupDescription[]>
  /** Deletes groups that have no members, and their offsets. */
  deleteGroups(groupIds: readonly string[], options?: CallOptions): Promise<void>
  /** A group's stored positions. */
  committed(groupId: string, options?: StoreOptions & { topics?: readonly string[] }): Promise<Position[]>
  /** Stores positions as given. The group must have no members. */
  setOffsets(groupId: string, positions: readonly Position[], options?: WriteOptions): Promise<void>
  /** Moves a group that has no members to a place within each log, and reports what that skips and repeats. */
  resetOffsets(
    groupId: string,
    partitions: PartitionSelection,
    to: ResetTarget,
    options?: WriteOptions & { dryRun?: boolean },
  ): Promise<ResetOffset[]>
  /** Removes a group's offsets from the broker. No member may be subscribed to those topics. */
  deleteOffsets(groupId: string, partitions: PartitionSelection, options?: CallOptions): Promise<void>
  /** Copies a stopped group's positions between the broker and a store, or between stores, and reads them back. */
  migrateOffsets(groupId: string, options: MigrateOptions): Promise<CopiedOffset[]>
  /** How far these groups, or all consumer and share groups, are behind on each partition. */
  lag(groups?: string | readonly string[], options?: LagOptions): Promise<PartitionLag[]>
  /** Reads a group's dead letters, by default those that were neither replayed nor discarded. */
  listDeadLetters(groupId: string, options?: ListDeadLettersOptions): Promise<DeadLetter[]>
  /** Delivers dead letters again, to this group alone, and gives their number. */
  replayDeadLetters(groupId: string, options?: ReplayDeadLettersOptions): Promise<number>
  /** Marks dead letters as dealt with, without delivering them, and gives their number. They stay in their topic. */
  discardDeadLetters(groupId: string, options?: ReplayDeadLettersOptions): Promise<number>
  /** Has a running group of push consumers dead-letter the record that stalls it. Resolves once a commit shows the record as finished. */
  unblock(
    groupId: string,
    record: TopicPartition & { offset: bigint },
    options?: UnblockOptions,
  ): Promise<UnblockResult>
}

export function createAdmin(cluster: Cluster): Admin {
  return {
    describeCluster: describeCluster.bind(null, cluster),
    createTopics: createTopics.bind(null, cluster),
    deleteTopics: deleteTopics.bind(null, cluster),
    createPartitions: createPartitions.bind(null, cluster),
    listTopics: listTopics.bind(null, cluster),
    describeTopics: describeTopics.bind(null, cluster),
    describeConfigs: describeConfigs.bind(null, cluster),
    alterConfigs: alterConfigs.bind(null, cluster),
    reassignPartitions: reassignPartitions.bind(null, cluster),
    listReassignments: listReassignments.bind(null, cluster),
    createAcls: createAcls.bind(null, cluster),
    describeAcls: describeAcls.bind(null, cluster),
    deleteAcls: deleteAcls.bind(null, cluster),
    listOffsets: listLogOffsets.bind(null, cluster),
    deleteRecords: deleteRecords.bind(null, cluster),
    listGroups: listGroups.bind(null, cluster),
    describeGroups: describeGroups.bind(null, cluster),
    deleteGroups: deleteGroups.bind(null, cluster),
    committed: committed.bind(null, cluster),
    setOffsets: setOffsets.bind(null, cluster),
    resetOffsets: resetOffsets.bind(null, cluster),
    deleteOffsets: deleteOffsets.bind(null, cluster),
    migrateOffsets: migrateOffsets.bind(null, cluster),
    lag: lag.bind(null, cluster),
    listDeadLetters: listDeadLetters.bind(null, cluster),
    replayDeadLetters: replayDeadLetters.bind(null, cluster),
    discardDeadLetters: discardDeadLetters.bind(null, cluster),
    unblock: unblock.bind(null, cluster),
  }
}
