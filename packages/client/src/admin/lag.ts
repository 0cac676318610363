import {
  comparePartitions,
  ErrorCode,
  finishedAbove,
  invalidArgument,
  mapBounded,
  nonEmptyText,
  partitionKey,
  type TopicPartition,
} from '@tidemark/shared'
import * as v from 'valibot'
import { brokerError } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { type LogPoint, listOffsets } from '../cluster/list-offsets.ts'
import { copyTopicNames, delayInName, retryTopicPattern } from '../retry/topic-names.ts'
import type { StoredPosition } from '../stores/offset-store.ts'
import { checkCall, flag, topicNames } from './arguments.ts'
import { describeGroup, type GroupDescription, type GroupMemberDescription, listGroups } from './groups.ts'
import { type SharePosition, shareOffsets } from './share-groups.ts'
import { listStored, type StoreOptions, storeSchema } from './store-access.ts'
import { type Measured, measureWork } from './work-left.ts'

/** How far one group is behind on one partition. */
export interface PartitionLag extends TopicPartition {
  groupId: string
  /** Whether the topic is one that the group reads, or its own for retries or dead letters. */
  kind: 'source' | 'retry' | 'dead-letter'
  /** Null if nothing is stored, or only an offset of an earlier topic of this name. */
  committed: bigint | null
  /** Both ends are null if the partition is gone or has no leader. */
  logStart: bigint | null
  logEnd: bigint | null
  /** `logEnd` less `committed`: a distance between offsets, not a count of records. Null if either is unknown, or the commit is past the end. */
  lag: bigint | null
  /** The offsets whose work is left: `lag` less what the commit's skip map, or a share group's broker, shows as finished. For dead letters, those that wait. Null if unknown. */
  remaining: bigint | null
  /** Where that work starts. Null if none is left, or if that is unknown. */
  oldestOffset: bigint | null
  /** Later records are finished, so the record at `oldestOffset` holds the commit back. */
  blocked: boolean
  /** That record's timestamp. It needs `readRecords`. */
  oldestTimestampMs: number | null
  /** That record's age, or in a retry topic how long it is overdue. It is 0 with no work left, and otherwise needs `readRecords`. */
  timeLagMs: number | null
  /** The commit is outside the log, so a consumer would apply `whenOutOfRange`. */
  outOfRange: boolean
  /** Null in a share group, where a partition has no one owner. */
  owner: Omit<GroupMemberDescription, 'assignment' | 'raw'> | null
  /** Only in a share group: the ids of the members that take records from the partition. */
  sharedBy?: string[]
}

/** The options of `lag`. */
export interface LagOptions extends StoreOptions {
  /** Shows these topics, with or without commits, and no others. */
  topics?: readonly string[]
  /** Also reads each partition's oldest unfinished record, for its age, and counts the dead letters that wait. */
  readRecords?: boolean
}

interface GroupState {
  description: GroupDescription
  positions: (StoredPosition & Partial<SharePosition>)[]
}

const KINDS = ['source', 'retry', 'dead-letter']

export async function lag(
  cluster: Cluster,
  groups?: string | readonly string[],
  options: LagOptions = {},
): Promise<PartitionLag[]> {
  const groupsSchema = v.optional(
    v.union([nonEmptyText, v.array(nonEmptyText)], 'must be a group id or a list of them'),
  )
  checkCall('lag', { groups: [groupsSchema, groups] }, options, {
    store: v.optional(storeSchema),
    topics: v.optional(topicNames),
    readRecords: flag,
  })
  const { signal, store = 'broker', topics } = options
  if (groups === undefined && store !== 'broker')
    throw invalidArgument('lag: name the group to read from the offset store')
  if (topics) await cluster.requireTopics(topics, { signal, autoCreate: false })
  const groupIds =
    groups === undefined ? await consumerGroups(cluster, signal) : [...new Set([groups].flat())]
  // Commits are read before the logs' ends, so that a busy group's lag is never negative.
  const states = await mapBounded(groupIds, options, async (groupId, signal): Promise<GroupState> => {
    const description = await describeGroup(cluster, groupId, { signal })
    const positions = await (description.protocol === 'share' && store === 'broker'
      ? shareOffsets(cluster, groupId, { signal })
      : listStored(cluster, groupId, { store, signal }))
    if (groups !== undefined && store === 'broker' && description.state === 'Dead')
      throw brokerError(ErrorCode.GROUP_ID_NOT_FOUND, `read the lag of group "${groupId}"`, { groupId })
    return { description, positions }
  })
  await cluster.reload('all', { signal })
  const retryTopics = cluster.metadata
    .topics()
    .flatMap(({ name }) => (delayInName(name) === null ? [] : name))
  // Among all groups, only those that use a topic are of interest for it.
  const entries = states
    .flatMap((state) => rowsOf(cluster, state, retryTopics, groups === undefined ? undefined : topics))
    .filter(({ row }) => topics?.includes(row.topic) ?? true)
  const rows = entries.map(({ row }) => row)

  const live = new Map(
    rows.filter((row) => cluster.metadata.leader(row) !== null).map((row) => [partitionKey(row), row]),
  )
  async function offsetsAt(at: LogPoint): Promise<Map<string, bigint>> {
    const queries = [...live.values()].map(({ topic, partition }) => ({ topic, partition, at }))
    return new Map(
      (await listOffsets(cluster, queries, { signal })).map((found) => [partitionKey(found), found.offset]),
    )
  }
  const [starts, ends] = await Promise.all([offsetsAt('earliest'), offsetsAt('latest')])
  for (const row of rows) {
    const { committed } = row
    row.logStart = starts.get(partitionKey(row)) ?? null
    row.logEnd = ends.get(partitionKey(row)) ?? null
    if (committed === null || row.logStart === null || row.logEnd === null) continue
    row.outOfRange = committed < row.logStart || committed > row.logEnd
    row.lag = committed > row.logEnd ? null : row.logEnd - committed
  }
  await measureWork(cluster, entries, options)
  return rows
}

async function consumerGroups(cluster: Cluster, signal: AbortSignal | undefined): Promise<string[]> {
  const groups = await listGroups(cluster, { signal })
  return groups
    .filter(({ protocolType }) => ['', 'consumer', 'streams', 'share'].includes(protocolType))
    .map(({ groupId }) => groupId)
}

/** A row for every partition of every topic that the group touches, without the logs' ends. */
function rowsOf(
  cluster: Cluster,
  { description, positions }: GroupState,
  retryTopics: readonly string[],
  extraTopics: readonly string[] = [],
): Measured[] {
  const { groupId, members, protocol } = description
  const retryTopic = retryTopicPattern(groupId)
  const deadLetters = copyTopicNames(groupId, null).findLast((name) => cluster.metadata.topic(name)) ?? ''
  const commits = new Map(
    positions.filter(({ topicRecreated }) => !topicRecreated).map((each) => [partitionKey(each), each]),
  )
  const assigned = members.flatMap(({ assignment, raw, ...owner }) =>
    assignment.map((each) => [partitionKey(each), owner] as const),
  )
  const owners = new Map(assigned)
  const touched = [...positions, ...members.flatMap((member) => member.assignment)]
  const own = [...retryTopics.filter((topic) => retryTopic.test(topic)), deadLetters]
  const topics = new Set([...touched.map(({ topic }) => topic), ...extraTopics, ...own])
  const whole = [...topics].flatMap(
    (topic) => cluster.metadata.topic(topic)?.partitions.map(({ partition }) => ({ topic, partition })) ?? [],
  )
  const places = new Map([...touched, ...whole].map((place) => [partitionKey(place), place]))
  const rows = [...places].map(
    ([key, { topic, partition }]): PartitionLag => ({
      groupId,
      topic,
      partition,
      kind: topic === deadLetters ? 'dead-letter' : retryTopic.test(topic) ? 'retry' : 'source',
      committed: commits.get(key)?.nextOffset ?? null,
      logStart: null,
      logEnd: null,
      lag: null,
      remaining: null,
      oldestOffset: null,
      blocked: false,
      oldestTimestampMs: null,
      timeLagMs: null,
      outOfRange: false,
      ...(protocol === 'share'
        ? {
            owner: null,
            sharedBy: assigned.flatMap(([place, { memberId }]) => (place === key ? memberId : [])),
          }
        : { owner: owners.get(key) ?? null }),
    }),
  )
  rows.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || comparePartitions(a, b))
  return rows.map((row) => {
    if (row.kind === 'dead-letter') return { row, finished: null }
    const commit = commits.get(partitionKey(row))
    return {
      row,
      counted: commit?.remaining ?? undefined,
      finished: commit ? finishedAbove(commit, cluster.metadata.topic(row.topic)?.id ?? null) : [],
    }
  })
}
