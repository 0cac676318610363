// A share group's membership only says which partitions to ask. Locks belong to sessions and outlive it, so nothing is
// handed over.
//
// | State   | On                                    | Becomes |
// | ------- | ------------------------------------- | ------- |
// | joining | an answer with an epoch               | member  |
// | member  | it is fenced, or the group forgets it | joining |
// | any     | `leave`                               | gone    |
import { apis, ErrorCode, type KafkaError, randomKafkaUuid, sleep } from '@tidemark/shared'
import { follow } from '../../async/signals.ts'
import { asKafkaError, brokerError, isPassing } from '../../cluster/broker-error.ts'
import { backoffMs } from '../../cluster/retry.ts'
import type { ConnectionPool } from '../../network/connection-pool.ts'
import type { ShareContext } from './share-context.ts'

const JOIN = 0
const LEAVE = -1
/** An assignment comes only with a later heartbeat, so those after a change are sent early, ever less so. */
const FIRST_BEAT_MS = 20
const FORGOTTEN: readonly number[] = [ErrorCode.UNKNOWN_MEMBER_ID, ErrorCode.FENCED_MEMBER_EPOCH]

export class ShareMembership {
  readonly memberId: string
  /** Partitions by topic id. */
  assignment: ReadonlyMap<string, readonly number[]> = new Map()
  confirmedAtMs: number | null = null
  lastError: KafkaError | null = null
  readonly #context: ShareContext
  readonly #pool: ConnectionPool
  readonly #topics: () => readonly string[]
  readonly #onAssignment: () => void
  readonly #leaving = new AbortController()
  #epoch = JOIN
  #confirmedTopics = ''
  #changedAtMs = 0
  #nap: AbortController | null = null
  #beating: Promise<void> | null = null

  constructor(context: ShareContext, topics: () => readonly string[], onAssignment: () => void) {
    this.memberId = randomKafkaUuid(context.cluster.runtime.random)
    this.#context = context
    this.#pool = context.cluster.openPool()
    this.#topics = topics
    this.#onAssignment = onAssignment
  }

  get joined(): boolean {
    return this.#epoch !== JOIN
  }

  start(): void {
    this.#beating = this.#keepBeating()
  }

  topicsMayHaveChanged(): void {
    if (this.joined && this.#topics().join() !== this.#confirmedTopics) this.#nap?.abort()
  }

  async leave(signal: AbortSignal): Promise<void> {
    const { cluster, settings } = this.#context
    this.#leaving.abort()
    try {
      if (this.#beating === null) return
      await this.#beating
      if (this.confirmedAtMs === null) return
      await cluster.retry(
        `leave share group "${settings.groupId}"`,
        (attempt) => this.#send(LEAVE, attempt),
        {
          signal,
        },
      )
    } finally {
      this.#pool.close()
    }
  }

  async #keepBeating(): Promise<void> {
    const { cluster, clock } = this.#context
    const { signal } = this.#leaving
    for (let failures = 0; !signal.aborted; ) {
      let waitMs: number
      try {
        waitMs = await this.#send(this.#epoch, signal)
        failures = 0
      } catch (thrown) {
        if (signal.aborted) return
        this.lastError = asKafkaError(thrown)
        if (!isPassing(this.lastError)) return this.#context.fail(this.lastError)
        waitMs = backoffMs(cluster.runtime.random, ++failures)
      }
      this.#nap = new AbortController()
      const unlink = follow(this.#nap, signal)
      await sleep(clock, waitMs, this.#nap.signal).catch(() => undefined)
      unlink()
    }
  }

  /** Resolves with the time until the next heartbeat. */
  #send(memberEpoch: number, signal: AbortSignal): Promise<number> {
    const { cluster, clock, settings } = this.#context
    const { groupId, rack = null } = settings
    const topics = this.#topics()
    // A full request makes the broker repeat the assignment, which a lost answer may have held.
    const request = {
      groupId,
      memberId: this.memberId,
      memberEpoch,
      rackId: rack,
      subscribedTopicNames: topics,
    }
    // Kafka lets nobody join without a topic, and a pattern may match none yet.
    if (memberEpoch === JOIN && topics.length === 0) return Promise.resolve(settings.fetchMaxWaitMs)
    return cluster.coordinators.use(
      'group',
      groupId,
      async (coordinator) => {
        const response = await this.#pool.request(coordinator, apis.ShareGroupHeartbeat, request, {
          maxVersion: 1,
          signal,
        })
        const { errorCode, errorMessage, assignment } = response
        const isForgotten =
          FORGOTTEN.includes(errorCode) ||
          (errorCode === ErrorCode.GROUP_ID_NOT_FOUND && memberEpoch !== JOIN)
        if (memberEpoch === LEAVE && (isForgotten || errorCode === ErrorCode.NONE)) return 0
        if (isForgotten) this.#epoch = JOIN
        if (errorCode !== ErrorCode.NONE) {
          const action = `be a member of share group "${groupId}"`
          throw brokerError(errorCode, action, {
            errorMessage,
            groupId,
            ...(isForgotten && { retriable: true }),
          })
        }
        const nowMs = clock.monotonic()
        if (memberEpoch === JOIN || topics.join() !== this.#confirmedTopics) this.#changedAtMs = nowMs
        this.#confirmedTopics = topics.join()
        this.#epoch = response.memberEpoch
        this.confirmedAtMs = nowMs
        this.lastError = null
        if (assignment !== null) {
          this.assignment = new Map(assignment.topicPartitions.map((each) => [each.topicId, each.partitions]))
          this.#onAssignment()
        }
        return Math.max(
          1,
          Math.min(response.heartbeatIntervalMs, FIRST_BEAT_MS + (nowMs - this.#changedAtMs) / 2),
        )
      },
      { signal },
    )
  }
}
