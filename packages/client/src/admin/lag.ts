import {
  comparePartitions,
  ErrorCode,
  invalidArgument,
  nonEmptyText,
  partitionKey,
  type TopicPartition,
} from '@tidemark/shared'
import * as v from 'valibot'
import { brokerError } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { type LogPoint, listOffsets } from '../cluster/list-offsets.ts'
import { copyTopicNames, retryTopicPattern } from '../retry/topic-names.ts'
import type { StoredPosition } from '../stores/offset-store.ts'
import { checkCall, topicNames } from './arguments.ts'
import { describeGroup, type GroupDescription, type GroupMemberDescription, listGroups } from './groups.ts'
import { mapBounded } from './map-bounded.ts'
import { listStored, type StoreOptions, storeSchema } from './store-access.ts'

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
  /** The commit is outside the log, so a consumer would apply `whenOutOfRange`. */
  outOfRange: boolean
  owner: Omit<GroupMemberDescription, 'assignment' | 'raw'> | null
}

/** The options of `lag`. */
export interface LagOptions extends StoreOptions {
  /** Shows these topics, with or without commits, and no others. */
  topics?: readonly string[]
}

interface GroupState {
  description: GroupDescription
  positions: StoredPosition[]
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
  })
  const { signal, store = 'broker', topics } = options
  if (groups === undefined && store !== 'broker')
    throw invalidArgument('lag: name the group to read from the offset store')
  if (topics) await cluster.requireTopics(topics, { signal, autoCreate: false })
  const groupIds =
    groups === undefined ? await consumerGroups(cluster, signal) : [...new Set([groups].flat())]
  // Commits are read before the logs' ends, so that a busy group's lag is never negative.
  const states = await mapBounded(groupIds, async (groupId): Promise<GroupState> => {
    const [description, positions] = await Promise.all([
      describeGroup(cluster, groupId, { signal }),
      listStored(cluster, groupId, options),
    ])
    if (groups !== undefined && store === 'broker' && description.state === 'Dead')
      throw brokerError(ErrorCode.GROUP_ID_NOT_FOUND, `read the lag of group "${groupId}"`, { groupId })
    return { description, positions }
  })
  await cluster.reload('all', { signal })
  // Among all groups, only those that use a topic are of interest for it.
  const rows = states
    .flatMap((state) => rowsOf(cluster, state, groups === undefined ? undefined : topics))
    .filter(({ topic }) => topics?.includes(topic) ?? true)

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
  return rows
}

async function consumerGroups(cluster: Cluster, signal: AbortSignal | undefined): Promise<string[]> {
  const groups = await listGroups(cluster, { signal })
  return groups
    .filter(({ protocolType }) => ['', 'consumer', 'streams'].includes(protocolType))
    .map(({ groupId }) => groupId)
}

/** A row for every partition of every topic that the group touches, without the logs' ends. */
function rowsOf(
  cluster: Cluster,
  { description, positions }: GroupState,
  extraTopics: readonly string[] = [],
): PartitionLag[] {
  const { groupId, members } = description
  const retryTopic = retryTopicPattern(groupId)
  const deadLetters = copyTopicNames(groupId, null).findLast((name) => cluster.metadata.topic(name)) ?? ''
  const commits = new Map(
    positions.map((each) => [partitionKey(each), each.topicRecreated ? null : each.nextOffset]),
  )
  const owners = new Map(
    members.flatMap(({ assignment, raw, ...owner }) =>
      assignment.map((each) => [partitionKey(each), owner] as const),
    ),
  )
  const touched = [...positions, ...members.flatMap((member) => member.assignment)]
  const topics = new Set([...touched.map(({ topic }) => topic), ...extraTopics, deadLetters])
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
      committed: commits.get(key) ?? null,
      logStart: null,
      logEnd: null,
      lag: null,
      outOfRange: false,
      owner: owners.get(key) ?? null,
    }),
  )
  return rows.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || comparePartitions(a, b))
}
