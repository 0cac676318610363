import {
  apis,
  type Draft,
  type ErrorCodeName,
  errorName,
  NO_BYTES,
  type RequestOf,
  randomKafkaUuid,
  readBatches,
  systemRuntime,
} from '@tidemark/shared'
import { equal } from '../run/verdict.ts'
import type { Connection } from './connection.ts'
import type { Group } from './group.ts'
import { type Partition, recordsOf } from './partition.ts'

const TYPES = { gap: 0, accept: 1, release: 2, reject: 3, renew: 4 } as const
export const CLOSING = -1
/** Shorter than a lock of the default length, whose end would otherwise hide a missing release. */
const TAKING_TIMEOUT_MS = 14_000

type Verdict = keyof typeof TYPES | number

/** One verdict for a range of offsets, or a list with one for each. */
export type Ack = [verdict: Verdict | Verdict[], firstOffset: number, lastOffset?: number]

export interface ShareFetched {
  /** Of the request, or else of the partition. */
  error: ErrorCodeName
  ackError: ErrorCodeName
  /** Runs of offsets with their delivery count, as `0-2#1` or `3#2`. Neighbours with one count are joined. */
  acquired: string[]
  /** The offset of every record that came with them. */
  sent: number[]
  lockMs: number
  leaderId: number | undefined
}

type FetchFields = Draft<RequestOf<'ShareFetch'>> & { acks?: Ack[]; nodeId?: number }

/** A member of a share group that reads one partition. It keeps a connection and a session with each node. */
export class ShareMember {
  readonly id: string = randomKafkaUuid(systemRuntime.random)
  epoch = 0
  /** The indexes of the assigned partitions of its topic. */
  assigned: number[] = []
  readonly #group: Group
  readonly #partition: Partition
  readonly #sessions = new Map<number, { connection: Connection; epoch: number }>()

  constructor(group: Group, partition: Partition) {
    this.#group = group
    this.#partition = partition
  }

  async heartbeat(
    fields: Draft<RequestOf<'ShareGroupHeartbeat'>> = {},
  ): Promise<{ error: ErrorCodeName; intervalMs: number }> {
    const { probe, id: groupId, coordinator } = this.#group
    const { memberEpoch = this.epoch } = fields
    const subscribedTopicNames = memberEpoch === 0 ? [this.#partition.topic] : null
    const request = { groupId, memberId: this.id, memberEpoch, subscribedTopicNames, ...fields }
    const response = await probe.send(coordinator, 'ShareGroupHeartbeat', request)
    const error = errorName(response.errorCode)
    if (error === 'NONE') this.epoch = response.memberEpoch
    if (error === 'NONE' && response.assignment)
      this.assigned = response.assignment.topicPartitions.flatMap(({ partitions }) => partitions).sort()
    return { error, intervalMs: response.heartbeatIntervalMs }
  }

  /** Sends heartbeats, joining if need be, until it is assigned `count` partitions. */
  async join(count = 1): Promise<this> {
    const beat = async (): Promise<number> => {
      equal("a share member's heartbeat", (await this.heartbeat()).error, 'NONE')
      return this.assigned.length
    }
    await this.#group.probe.time.eventually("the number of a share member's partitions", beat, count)
    return this
  }

  async leave(): Promise<void> {
    equal('leaving a share group', (await this.heartbeat({ memberEpoch: -1 })).error, 'NONE')
  }

  /** One request, which by default does not wait. A given `shareSessionEpoch` other than 0 leaves the count alone. */
  async fetch({ acks = [], nodeId, ...fields }: FetchFields = {}): Promise<ShareFetched> {
    const { connection, base } = await this.#next(acks, fields.shareSessionEpoch, nodeId)
    const limits = { minBytes: 1, maxBytes: 1 << 20, maxRecords: 500, batchSize: 500 }
    const version = this.#group.probe.version('ShareFetch')
    const response = await connection.send(apis.ShareFetch, version, { ...base, ...limits, ...fields })
    const answer = response.responses[0]?.partitions[0]
    return {
      error: errorName(response.errorCode || (answer?.errorCode ?? 0)),
      ackError: errorName(answer?.acknowledgeErrorCode ?? 0),
      acquired: runsOf(answer?.acquiredRecords ?? []),
      sent: readBatches(answer?.records ?? NO_BYTES)
        .flatMap(recordsOf)
        .map(({ offset }) => offset),
      lockMs: response.acquisitionLockTimeoutMs,
      leaderId: answer?.currentLeader.leaderId,
    }
  }

  /** Fetches until it acquires something, and requires that to be `expected`. */
  async takes(check: string, expected: string[], fields?: FetchFields): Promise<ShareFetched> {
    const fetched = await this.#group.probe.time.poll(
      () => this.fetch(fields),
      ({ acquired, error }) => acquired.length > 0 || !/^NONE$|LEADER|COORDINATOR/.test(error),
      TAKING_TIMEOUT_MS,
    )
    equal<unknown>(check, fetched.error === 'NONE' ? fetched.acquired : fetched.error, expected)
    return fetched
  }

  /** For a partition that its leader has loaded for the group. */
  async getsNothing(check: string): Promise<void> {
    const { error, acquired } = await this.fetch()
    equal<unknown>(check, error === 'NONE' ? acquired : error, [])
  }

  /** The error of the request, or else of the partition. */
  async acknowledge(
    acks: Ack[],
    { nodeId, ...fields }: Draft<RequestOf<'ShareAcknowledge'>> & { nodeId?: number } = {},
  ): Promise<ErrorCodeName> {
    const { connection, base } = await this.#next(acks, fields.shareSessionEpoch, nodeId)
    const request = { ...base, isRenewAck: acks.some(([verdict]) => verdict === 'renew'), ...fields }
    const version = this.#group.probe.version('ShareAcknowledge')
    const { errorCode, responses } = await connection.send(apis.ShareAcknowledge, version, request)
    return errorName(errorCode || (responses[0]?.partitions[0]?.errorCode ?? 0))
  }

  /** Acknowledges, and requires success. */
  async settle(...acks: Ack[]): Promise<void> {
    equal(
      `acknowledging ${acks.map((ack) => ack.join(' ')).join(', ')}`,
      await this.acknowledge(acks),
      'NONE',
    )
  }

  hangUp(): void {
    for (const { connection } of this.#sessions.values()) connection.close()
    this.#sessions.clear()
  }

  async #next(
    acks: Ack[],
    epoch: number | undefined,
    nodeId = this.#partition.leader,
  ): Promise<{ connection: Connection; base: Draft<RequestOf<'ShareAcknowledge'>> }> {
    const session = this.#sessions.get(nodeId) ?? {
      connection: await this.#group.probe.connect(nodeId),
      epoch: 0,
    }
    this.#sessions.set(nodeId, session)
    if (epoch === 0) session.epoch = 1
    const acknowledgementBatches = acks.map(([verdict, first, last = first]) => ({
      firstOffset: BigInt(first),
      lastOffset: BigInt(last),
      acknowledgeTypes: [verdict].flat().map((each) => (typeof each === 'number' ? each : TYPES[each])),
    }))
    const { topicId, partition: partitionIndex } = this.#partition
    const base = {
      groupId: this.#group.id,
      memberId: this.id,
      shareSessionEpoch: epoch ?? session.epoch++,
      topics: [{ topicId, partitions: [{ partitionIndex, acknowledgementBatches }] }],
    }
    return { connection: session.connection, base }
  }
}

function runsOf(
  ranges: readonly { firstOffset: bigint; lastOffset: bigint; deliveryCount: number }[],
): string[] {
  const runs: (typeof ranges)[number][] = []
  for (const range of ranges) {
    const last = runs.at(-1)
    if (last?.lastOffset === range.firstOffset - 1n && last.deliveryCount === range.deliveryCount)
      last.lastOffset = range.lastOffset
    else runs.push({ ...range })
  }
  return runs.map(
    ({ firstOffset: first, lastOffset: last, deliveryCount }) =>
      `${first}${last === first ? '' : `-${last}`}#${deliveryCount}`,
  )
}
