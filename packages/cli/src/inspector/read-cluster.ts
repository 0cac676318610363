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
import { type LogEnds, partitionView } from './partition-view.ts'
import type { GroupStatus, TopicsView } from './view.ts'
import { numberRuns } from './wording.ts'

const MAX_OVERVIEW_PARTITIONS = 5000

/** The topics that this user may see, internal ones included, by name. */
export type Topics = ReadonlyMap<string, TopicDescription>

export type GroupReading = { groupId: string } & ({ status: GroupStatus } | { problem: string })

interface StoredGroup {
  description: GroupDescription
  commits: Position[]
  places: TopicPartition[]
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
    const logs = await readLogEnds(admin, topics, places)
    const partitions = places.map((place) =>
      partitionView({ ...place, topicId: null, log: logs.get(partitionKey(place)) }),
    )
    return { kind: 'topics', problem: null, partitions, omitted: all.length - places.length }
  } catch (error) {
    return { kind: 'topics', problem: messageOf(error), partitions: [], omitted: 0 }
  }
}

export async function readGroups(
  admin: Admin,
  topics: Topics,
  groupIds: readonly string[],
): Promise<GroupReading[]> {
  // Commits are read before the logs' ends, so that a busy group's commit is never past the end.
  const groups = await Promise.all(
    groupIds.map(async (groupId) => ({
      groupId,
      stored: await readStored(admin, topics, groupId).catch(messageOf),
    })),
  )
  const places = groups.flatMap(({ stored }) => (typeof stored === 'string' ? [] : stored.places))
  const logs = await readLogEnds(admin, topics, places).catch(messageOf)
  return groups.map(({ groupId, stored }): GroupReading => {
    if (typeof stored === 'string') return { groupId, problem: stored }
    if (typeof logs === 'string') return { groupId, problem: logs }
    return { groupId, status: statusOf(stored, topics, logs) }
  })
}

async function readStored(admin: Admin, topics: Topics, groupId: string): Promise<StoredGroup> {
  const [descriptions, commits] = await Promise.all([
    admin.describeGroups([groupId]),
    admin.committed(groupId),
  ])
  const description = descriptions[0] as GroupDescription
  const touched = [...commits, ...description.members.flatMap(({ assignment }) => assignment)]
  const whole = groupByTopic(touched).flatMap(([topic]) => partitionsOf(topics, topic))
  const places = distinct([...whole, ...touched]).sort(comparePartitions)
  return { description, commits, places }
}

function statusOf(stored: StoredGroup, topics: Topics, logs: ReadonlyMap<string, LogEnds>): GroupStatus {
  const { state, protocol, assignor, coordinator, members } = stored.description
  const commits = new Map(stored.commits.map((commit) => [partitionKey(commit), commit]))
  const owners = new Map(
    members.flatMap(({ memberId, assignment }) => assignment.map((place) => [partitionKey(place), memberId])),
  )
  const partitions = stored.places.map((place) => {
    const key = partitionKey(place)
    const topicId = topics.get(place.topic)?.topicId ?? null
    return partitionView({
      ...place,
      topicId,
      log: logs.get(key),
      commit: commits.get(key),
      owner: owners.get(key),
    })
  })
  const lags = partitions.flatMap(({ lag }) => (lag === null ? [] : [BigInt(lag)]))
  return {
    state,
    protocol,
    assignor,
    coordinator,
    lag: lags.length === 0 ? null : String(lags.reduce((sum, lag) => sum + lag)),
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
async function readLogEnds(
  admin: Admin,
  topics: Topics,
  places: readonly TopicPartition[],
): Promise<Map<string, LogEnds>> {
  const led = distinct(places).filter(
    ({ topic, partition }) => (topics.get(topic)?.partitions[partition]?.leader ?? null) !== null,
  )
  if (led.length === 0) return new Map()
  const starts = await admin.listOffsets(led, 'earliest')
  const ends = await admin.listOffsets(led, 'latest')
  return new Map(
    ends.map((end, index) => [partitionKey(end), { start: starts[index]?.offset ?? 0n, end: end.offset }]),
  )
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
