import { ErrorCode, type ErrorCodeName, errorName, type ResponseOf } from '@tidemark/shared'
import { equal, present } from '../run/verdict.ts'
import type { Probe } from './probe.ts'

/** A partition, whether or not it exists. */
export interface Place {
  topic: string
  partition: number
  topicId?: string
}

/** Who a request claims to come from. The defaults make it memberless. */
export interface Identity {
  memberId?: string
  generation?: number
  instanceId?: string | null
}

export interface OffsetDetails {
  leaderEpoch?: number
  metadata?: string | null
}

export interface CommitOptions extends Identity, OffsetDetails {
  version?: number
  retentionMs?: number
  nodeId?: number
}

export type OffsetEntry = [place: Place, offset: number, details?: OffsetDetails]

export interface OffsetFetchOptions {
  version?: number
  requireStable?: boolean
  memberId?: string
  memberEpoch?: number
  nodeId?: number
}

export interface StoredOffset {
  error: ErrorCodeName
  offset: number
  leaderEpoch: number
  metadata: string | null
}

export const NO_OFFSET: StoredOffset = { error: 'NONE', offset: -1, leaderEpoch: -1, metadata: '' }

interface TopicEntries<T> {
  name: string
  topicId?: string
  partitions: T[]
}

function byTopic<T>(entries: [Place, T][]): TopicEntries<T>[] {
  const topics = new Map<string, TopicEntries<T>>()
  for (const [{ topic, topicId }, entry] of entries) {
    const known = topics.get(topic) ?? { name: topic, topicId, partitions: [] }
    known.partitions.push(entry)
    topics.set(topic, known)
  }
  return [...topics.values()]
}

/** Responses promise no order, so a partition is found by its topic's name or id and its index. */
function entryFor<T extends { partitionIndex: number }>(topics: TopicEntries<T>[], place: Place): T {
  const found = topics
    .filter(({ name, topicId }) => (name === '' ? topicId === place.topicId : name === place.topic))
    .flatMap(({ partitions }) => partitions)
    .find(({ partitionIndex }) => partitionIndex === place.partition)
  return present(`${place.topic}[${place.partition}] in the response`, found)
}

export function errorsFor(
  topics: TopicEntries<{ partitionIndex: number; errorCode: number }>[],
  places: Place[],
): ErrorCodeName[] {
  return places.map((place) => errorName(entryFor(topics, place).errorCode))
}

/** The fields that OffsetCommit and TxnOffsetCommit share. */
export function commitFields(
  entries: OffsetEntry[],
  options: Identity & OffsetDetails,
): {
  generationIdOrMemberEpoch: number
  memberId: string
  groupInstanceId: string | null
  topics: TopicEntries<{
    partitionIndex: number
    committedOffset: bigint
    committedLeaderEpoch?: number
    committedMetadata: string | null
  }>[]
} {
  return {
    generationIdOrMemberEpoch: options.generation ?? -1,
    memberId: options.memberId ?? '',
    groupInstanceId: options.instanceId ?? null,
    topics: byTopic(
      entries.map(([place, offset, { leaderEpoch, metadata = '' } = options]) => [
        place,
        {
          partitionIndex: place.partition,
          committedOffset: BigInt(offset),
          committedLeaderEpoch: leaderEpoch,
          committedMetadata: metadata,
        },
      ]),
    ),
  }
}

/** One attempt to find the coordinator of a group (type 0) or a transactional id (type 1). */
export async function findCoordinator(
  probe: Probe,
  key: string,
  keyType: 0 | 1,
): Promise<{ error: ErrorCodeName; nodeId: number }> {
  const request =
    probe.version('FindCoordinator') >= 4 ? { keyType, coordinatorKeys: [key] } : { keyType, key }
  const response = await probe.send(probe.anyNode, 'FindCoordinator', request)
  const { errorCode, nodeId } = response.coordinators[0] ?? response
  return { error: errorName(errorCode), nodeId }
}

/** Requests about one group's offsets and state, sent to its coordinator. */
export class Group {
  readonly id: string
  readonly probe: Probe
  /** The settings that it has been given, which outlive the group unless they are deleted. */
  readonly settings = new Set<string>()
  coordinator: number

  constructor(probe: Probe, id: string) {
    this.probe = probe
    this.id = id
    this.coordinator = probe.anyNode
  }

  /** Finds the coordinator, and waits until it has loaded the group. */
  async locate(): Promise<this> {
    const attempt = async (): Promise<ErrorCodeName> => {
      const { error, nodeId } = await findCoordinator(this.probe, this.id, 0)
      if (error !== 'NONE') return error
      this.coordinator = nodeId
      // Any answer but these two shows a coordinator at work. Whether it is the right answer is for a case to say.
      const answer = (await this.#fetch([], {})).error
      return answer === 'NOT_COORDINATOR' || answer === 'COORDINATOR_LOAD_IN_PROGRESS' ? answer : 'NONE'
    }
    const isFinal = (error: string): boolean => !/COORDINATOR/.test(error)
    equal("finding the group's coordinator", await this.probe.time.poll(attempt, isFinal), 'NONE')
    return this
  }

  /** The error of each entry, in the order given. */
  async commitMany(entries: OffsetEntry[], options: CommitOptions = {}): Promise<ErrorCodeName[]> {
    const request = {
      groupId: this.id,
      retentionTimeMs: BigInt(options.retentionMs ?? -1),
      ...commitFields(entries, options),
    }
    const { topics } = await this.probe.send(
      options.nodeId ?? this.coordinator,
      'OffsetCommit',
      request,
      options,
    )
    return errorsFor(
      topics,
      entries.map(([place]) => place),
    )
  }

  async commit(place: Place, offset: number, options?: CommitOptions): Promise<ErrorCodeName> {
    return present('the result of a commit', (await this.commitMany([[place, offset]], options))[0])
  }

  /** Commits, and requires success. */
  async store(place: Place, offset: number, options?: CommitOptions): Promise<void> {
    equal(`committing offset ${offset}`, await this.commit(place, offset, options), 'NONE')
  }

  /** The group's error, and if there is none, the answer for each place in the order given. */
  async fetchMany(
    places: Place[],
    options: OffsetFetchOptions = {},
  ): Promise<{ error: ErrorCodeName; offsets: StoredOffset[] }> {
    const { error, topics } = await this.#fetch(places, options)
    const offsets = (error === 'NONE' ? places : []).map((place) => {
      const { errorCode, committedOffset, committedLeaderEpoch, metadata } = entryFor(topics, place)
      return {
        error: errorName(errorCode),
        offset: Number(committedOffset),
        leaderEpoch: committedLeaderEpoch,
        metadata,
      }
    })
    return { error, offsets }
  }

  async fetch(place: Place, options?: OffsetFetchOptions): Promise<StoredOffset> {
    const { error, offsets } = await this.fetchMany([place], options)
    equal("the group's error in OffsetFetch", error, 'NONE')
    return present('the fetched offset', offsets[0])
  }

  /** The stored offset or -1. An error for an unknown group is FETCH-02's to report, and fails no other case. */
  async committed(place: Place): Promise<number> {
    const { error: groupError, offsets } = await this.fetchMany([place])
    if (groupError === 'GROUP_ID_NOT_FOUND') return -1
    equal("the group's error in OffsetFetch", groupError, 'NONE')
    const { error, offset } = present('the fetched offset', offsets[0])
    equal("the partition's error in OffsetFetch", error, 'NONE')
    return offset
  }

  /** Every offset that an all-topics fetch lists, as sorted `topic[partition]=offset`. */
  async fetchAll(options: OffsetFetchOptions = {}): Promise<string[]> {
    const { error, topics } = await this.#fetch(null, options)
    if (error === 'GROUP_ID_NOT_FOUND') return []
    equal("the group's error in OffsetFetch", error, 'NONE')
    return topics
      .flatMap(({ name, partitions }) =>
        partitions.map((entry) => `${name}[${entry.partitionIndex}]=${entry.committedOffset}`),
      )
      .sort()
  }

  async describe(version?: number): Promise<ResponseOf<'DescribeGroups'>['groups'][number]> {
    const { groups } = await this.probe.send(
      this.coordinator,
      'DescribeGroups',
      { groups: [this.id] },
      { version },
    )
    return present('the group in the DescribeGroups response', groups[0])
  }

  /** The state of a classic group; `Dead` if there is no such group. */
  async state(): Promise<string> {
    return (await this.describe()).groupState
  }

  async delete(): Promise<ErrorCodeName> {
    const { results } = await this.probe.send(this.coordinator, 'DeleteGroups', { groupsNames: [this.id] })
    return errorName(present('the group in the DeleteGroups response', results[0]).errorCode)
  }

  async deleteOffsets(places: Place[]): Promise<{ error: ErrorCodeName; partitions: ErrorCodeName[] }> {
    const topics = byTopic(places.map((place) => [place, { partitionIndex: place.partition }]))
    const response = await this.probe.send(this.coordinator, 'OffsetDelete', { groupId: this.id, topics })
    const partitions = response.errorCode === ErrorCode.NONE ? errorsFor(response.topics, places) : []
    return { error: errorName(response.errorCode), partitions }
  }

  async #fetch(
    places: Place[] | null,
    options: OffsetFetchOptions,
  ): Promise<{
    error: ErrorCodeName
    topics: TopicEntries<ResponseOf<'OffsetFetch'>['topics'][number]['partitions'][number]>[]
  }> {
    const { memberId, memberEpoch, requireStable, nodeId = this.coordinator } = options
    const topics =
      places &&
      byTopic(places.map((place) => [place, place.partition])).map(({ partitions, ...topic }) => ({
        ...topic,
        partitionIndexes: partitions,
      }))
    const version = this.probe.version('OffsetFetch', options.version)
    const request =
      version >= 8
        ? { groups: [{ groupId: this.id, memberId, memberEpoch, topics }], requireStable }
        : { groupId: this.id, topics, requireStable: requireStable && version >= 7 }
    const response = await this.probe.send(nodeId, 'OffsetFetch', request, options)
    const result = response.groups[0] ?? response
    return { error: errorName(result.errorCode), topics: result.topics }
  }
}

/** How `fetchAll` lists an offset. */
export function listed({ topic, partition }: Place, offset: number): string {
  return `${topic}[${partition}]=${offset}`
}
