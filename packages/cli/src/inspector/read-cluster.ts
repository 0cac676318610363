// Reads groups and logs through the admin API. A group that cannot be read fails alone.

import type { Admin, GroupDescription, TopicDescription } from '@tidemark/client'
import {
  comparePartitions,
  groupByTopic,
  messageOf,
  OFFSETS_TOPIC,
  type Position,
  partitionKey,
  type TopicPartition,
} from '@tidemark/shared'
import { groupLag, isCopyTopic, type Logs, type MeasuredLag } from './group-lag.ts'
import { type LogEnds, partitionView } from './partition-view.ts'
import type { GroupLag, GroupStatus, PartitionView, TopicsView } from './view.ts'
import { numberRuns } from './wording.ts'

const MAX_OVERVIEW_PARTITIONS = 5000

/** The topics that this user may see, internal ones included, by name. */
export type Topics = ReadonlyMap<string, TopicDescription>

export type GroupReading = { status: GroupStatus; total: MeasuredLag } | { problem: string }

export const NO_GROUP: GroupReading = {
  total: { lag: null, unknownPartitions: 0, interrupted: false },
  status: {
    state: 'Dead',
    protocol: 'classic',
    assignor: null,
    coordinator: -1,
    lag: null,
    unknownPartitions: 0,
    members: [],
    partitions: [],
  },
}

export async function readTopics(admin: Admin): Promise<Topics> {
  const names = await admin.listTopics({ includeInternal: true })
  // Describing by name waits for a topic that was deleted in between, so only internal ones are named.
  const ordinary = await admin.describeTopics()
  const internal = names.filter((name) => name === OFFSETS_TOPIC)
  const found = [...ordinary, ...(internal.length > 0 ? await admin.describeTopics(internal) : [])]
  return new Map(found.map((topic) => [topic.topic, topic]))
}

export async function readOverview(admin: Admin, topics: Topics): Promise<TopicsView> {
  const ordinary = [...topics.values()].filter(({ internal }) => !internal)
  const all = ordinary.flatMap(({ topic }) => partitionsOf(topics, topic))
  const places = all.slice(0, MAX_OVERVIEW_PARTITIONS)
  try {
    const logs = await readLogs(admin, topics, new Set(places.map(({ topic }) => topic)))
    const partitions = places.map((place) =>
      partitionView({ ...place, topicId: null, log: logs.get(place.topic)?.[place.partition] }),
    )
    return { kind: 'topics', problem: null, partitions, omitted: all.length - places.length }
  } catch (error) {
    return { kind: 'topics', problem: messageOf(error), partitions: [], omitted: 0 }
  }
}

export async function readGroup(admin: Admin, topics: Topics, groupId: string): Promise<GroupReading> {
  try {
    // Commits are read before the logs' ends, so that a busy group's commit is never past the end.
    const [descriptions, commits] = await Promise.all([
      admin.describeGroups([groupId]),
      admin.committed(groupId),
    ])
    const description = descriptions[0] as GroupDescription
    const assigned = description.members.flatMap(({ assignment }) => assignment)
    const logs = await readLogs(admin, topics, new Set([...commits, ...assigned].map(({ topic }) => topic)))
    const total = groupLag(groupId, commits, assigned, logs)
    const { lag, unknownPartitions } = total
    return { total, status: { ...statusOf(description, commits, topics, logs), lag, unknownPartitions } }
  } catch (error) {
    return { problem: messageOf(error) }
  }
}

function statusOf(
  { groupId, state, protocol, assignor, coordinator, members }: GroupDescription,
  stored: readonly Position[],
  topics: Topics,
  logs: Logs,
): Omit<GroupStatus, keyof GroupLag> {
  const commits = new Map(stored.map((commit) => [partitionKey(commit), commit]))
  const owners = new Map(
    members.flatMap(({ memberId, assignment }) => assignment.map((place) => [partitionKey(place), memberId])),
  )
  const whole = [...logs.keys()].flatMap((topic) => partitionsOf(topics, topic))
  const places = distinct([...whole, ...stored, ...members.flatMap(({ assignment }) => assignment)])
  const partitions = places.sort(comparePartitions).map((place): PartitionView => {
    const key = partitionKey(place)
    const view = partitionView({
      ...place,
      topicId: topics.get(place.topic)?.topicId ?? null,
      log: logs.get(place.topic)?.[place.partition],
      commit: commits.get(key),
      owner: owners.get(key),
      isCopy: isCopyTopic(groupId, place.topic),
    })
    if (protocol !== 'share') return view
    const sharing = members.filter(({ assignment }) => assignment.some((each) => partitionKey(each) === key))
    return { ...view, owner: null, sharedBy: sharing.length }
  })
  return {
    state,
    protocol,
    assignor,
    coordinator,
    partitions,
    members: members
      .map(({ memberId, instanceId, clientId, host, assignment }) => ({
        memberId,
        instanceId,
        clientId,
        host,
        assignment: assignmentText(assignment),
      }))
      .sort((a, b) => a.clientId.localeCompare(b.clientId) || a.memberId.localeCompare(b.memberId)),
  }
}

export function assignmentText(assignment: readonly TopicPartition[]): string[] {
  return groupByTopic(assignment).map(
    ([topic, places]) => `${topic} ${numberRuns(places.map(({ partition }) => partition))}`,
  )
}

/** Leaves out partitions that are gone or have no leader, so that the others can still be shown. */
export async function readLogs(admin: Admin, topics: Topics, names: ReadonlySet<string>): Promise<Logs> {
  const logs = new Map<string, (LogEnds | undefined)[]>()
  const led: TopicPartition[] = []
  for (const topic of names) {
    const partitions = topics.get(topic)?.partitions ?? []
    logs.set(topic, Array(partitions.length).fill(undefined))
    for (const { partition, leader } of partitions) if (leader !== null) led.push({ topic, partition })
  }
  if (led.length === 0) return logs
  const starts = await admin.listOffsets(led, 'earliest')
  const ends = await admin.listOffsets(led, 'latest')
  for (const [index, { topic, partition, offset }] of ends.entries())
    (logs.get(topic) ?? [])[partition] = { start: starts[index]?.offset ?? 0n, end: offset }
  return logs
}

function partitionsOf(topics: Topics, topic: string): TopicPartition[] {
  return topics.get(topic)?.partitions.map(({ partition }) => ({ topic, partition })) ?? []
}

function distinct(places: readonly TopicPartition[]): TopicPartition[] {
  return [
    ...new Map(
      places.map(({ topic, partition }) => [partitionKey({ topic, partition }), { topic, partition }]),
    ).values(),
  ]
}
