// This member's session with one broker. Its requests are numbered, so one is in flight at a time. The broker ties the
// session to the connection that opened it, and releases the member's records when that closes.
//
// | State  | On                                                       | Becomes                        |
// | ------ | -------------------------------------------------------- | ------------------------------ |
// | closed | a fetch                                                  | open                           |
// | open   | the connection fails, or the broker refuses a request    | closed, and its locks are lost |
// | open   | `end`                                                    | closed                         |
import {
  apis,
  type Connection,
  ErrorCode,
  formatAddress,
  type KafkaError,
  type ShareFetchResponse,
  type ShareFetchResponsePartitionData,
} from '@tidemark/shared'
import { asKafkaError, brokerError, isPassing } from '../../cluster/broker-error.ts'
import type { Broker } from '../../cluster/metadata-cache.ts'
import { backoffMs } from '../../cluster/retry.ts'
import type { ConnectionPool } from '../../network/connection-pool.ts'
import { fillLot } from './acquired-records.ts'
import { type LockListener, Locks, lockLost, type Parcel } from './locks.ts'
import { keyOf, Lot, type SharePartition } from './lot.ts'
import type { ShareContext } from './share-context.ts'

const VERSION = { minVersion: 2, maxVersion: 2 }
const OPEN = 0
const END = -1
const MAX_EPOCH = 0x7fffffff
const WHOLE_BATCHES = 0
const RECORD_LIMIT = 1
/** To split a batch, the broker tracks each offset apart. A member that can start this many, and a batch, spares it that. */
const LEAST_FOR_WHOLE_BATCHES = 1000
const MOVED: readonly number[] = [
  ErrorCode.NOT_LEADER_OR_FOLLOWER,
  ErrorCode.FENCED_LEADER_EPOCH,
  ErrorCode.FENCED_STATE_EPOCH,
  ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
  ErrorCode.UNKNOWN_TOPIC_ID,
]
const NOT_HELD: readonly number[] = [ErrorCode.INVALID_RECORD_STATE, ErrorCode.INVALID_REQUEST]
const FATAL: readonly number[] = [
  ErrorCode.TOPIC_AUTHORIZATION_FAILED,
  ErrorCode.GROUP_AUTHORIZATION_FAILED,
  ErrorCode.UNSUPPORTED_VERSION,
  ErrorCode.CORRUPT_MESSAGE,
]

export interface SessionHost extends LockListener {
  readonly memberId: string
  readonly renews: boolean
  acquired(lot: Lot): void
  /** A fetch has ended for the partition, with or without an error. */
  fetched(place: SharePartition, error: KafkaError | null): void
  /** The session may have something to do. */
  wake(): void
}

export interface FetchLimits {
  readonly maxRecords: number
  readonly maxBytes: number
  readonly maxWaitMs: number
}

export class ShareSession {
  readonly broker: Broker
  readonly locks: Locks
  /** The assigned partitions that the broker leads, by key. */
  partitions: ReadonlyMap<string, SharePartition> = new Map()
  busy = false
  /** How many records the request in flight may bring. */
  asked = 0
  /** Whether its last fetch brought records. */
  flowing = false
  fetchedAtMs: number = Number.NEGATIVE_INFINITY
  /** When records last came or acknowledgements last went. */
  activeAtMs = 0
  /** After a failure, nothing is sent before then. */
  restsUntilMs = 0
  readonly #context: ShareContext
  readonly #host: SessionHost
  readonly #pool: ConnectionPool
  #connection: Connection | null = null
  #epoch = OPEN
  /** The partitions that the broker has in the session. */
  #known: ReadonlyMap<string, SharePartition> = new Map()
  #failures = 0
  /** The size of the largest batch that records last came in. */
  #batchRecords = 0

  constructor(context: ShareContext, host: SessionHost, broker: Broker) {
    this.broker = broker
    this.locks = new Locks(host, host.renews)
    this.#context = context
    this.#host = host
    this.#pool = context.cluster.openPool((reason) => this.#closed(reason))
  }

  get isOpen(): boolean {
    return this.#epoch !== OPEN
  }

  /** Also carries the answers so far, which must all be of `partitions`. */
  fetch({ maxRecords, maxBytes, maxWaitMs }: FetchLimits): void {
    const { partitions } = this
    this.asked = maxRecords
    void this.#exchange(false, async (connection, parcels, sentAtMs) => {
      const named = [...partitions].filter(([key]) => parcels.has(key) || !this.#known.has(key))
      const forgotten = [...this.#known].filter(([key]) => !partitions.has(key))
      const request = {
        ...this.#header(this.#epoch),
        maxWaitMs: Math.ceil(maxWaitMs),
        minBytes: 1,
        maxBytes,
        maxRecords,
        batchSize: maxRecords,
        shareAcquireMode:
          maxRecords >= Math.max(LEAST_FOR_WHOLE_BATCHES, this.#batchRecords) ? WHOLE_BATCHES : RECORD_LIMIT,
        topics: byTopic(named, ({ partition }, key) => entry(partition, parcels.get(key))),
        forgottenTopicsData: byTopic(forgotten, ({ partition }) => partition),
      }
      const timeoutMs = request.maxWaitMs + this.#context.cluster.settings.requestTimeoutMs
      const response = await connection.request(apis.ShareFetch, request, { ...VERSION, timeoutMs })
      this.#advance(response)
      this.#known = partitions
      return this.#takeFetched(response, parcels, sentAtMs)
    }).then((error) => {
      if (error !== null) for (const place of partitions.values()) this.#host.fetched(place, error)
    })
  }

  acknowledge(renew: boolean): void {
    void this.#exchange(renew, (connection, parcels, sentAtMs) =>
      this.#acknowledge(connection, this.#epoch, parcels, sentAtMs),
    )
  }

  /** Closes the session at the broker, if it is idle and `signal` allows, and then the connection. */
  async end(signal: AbortSignal): Promise<void> {
    const hangUp = (): void => this.#pool.close()
    signal.addEventListener('abort', hangUp)
    if (this.isOpen && !this.busy && !signal.aborted)
      await this.#exchange(false, (connection, parcels, sentAtMs) =>
        this.#acknowledge(connection, END, parcels, sentAtMs),
      )
    signal.removeEventListener('abort', hangUp)
    hangUp()
  }

  /** `send` resolves with whether every partition was answered without an error. This resolves with what it threw. */
  async #exchange(
    renew: boolean,
    send: (connection: Connection, parcels: Map<string, Parcel>, sentAtMs: number) => Promise<boolean>,
  ): Promise<KafkaError | null> {
    const { clock, cluster } = this.#context
    let failure: KafkaError | null = null
    let clean = false
    this.busy = true
    try {
      // The pool would replace a connection that was quiet for a while.
      if (this.#connection === null || this.locks.lots.size === 0)
        this.#connection = this.#pool.connection(this.broker)
      const parcels = this.locks.pack(renew)
      if (parcels.size > 0 && !renew) this.activeAtMs = clock.monotonic()
      clean = await send(this.#connection, parcels, clock.monotonic())
    } catch (thrown) {
      failure = asKafkaError(thrown)
      this.#connection?.close(failure)
      this.flowing = false
      for (const { topic } of this.partitions.values()) cluster.invalidate(topic)
      if (!isPassing(failure)) this.#context.fail(failure)
    }
    this.#failures = clean || this.flowing ? 0 : this.#failures + 1
    if (this.#failures > 0)
      this.restsUntilMs = clock.monotonic() + backoffMs(cluster.runtime.random, this.#failures)
    this.busy = false
    this.asked = 0
    this.#host.wake()
    return failure
  }

  async #acknowledge(
    connection: Connection,
    epoch: number,
    parcels: Map<string, Parcel>,
    sentAtMs: number,
  ): Promise<boolean> {
    const request = {
      ...this.#header(epoch),
      isRenewAck: [...parcels.values()].some(({ renews }) => renews),
      topics: byTopic(
        [...parcels].map(([key, { place }]) => [key, place]),
        ({ partition }, key) => entry(partition, parcels.get(key)),
      ),
    }
    const response = await connection.request(apis.ShareAcknowledge, request, VERSION)
    this.#advance(response)
    const results = new Map(
      response.responses.flatMap(({ topicId, partitions }) =>
        partitions.map((each) => [keyOf({ topicId, partition: each.partitionIndex }), each] as const),
      ),
    )
    let clean = true
    for (const [key, parcel] of parcels)
      clean = this.#settle(parcel, results.get(key), sentAtMs, response.acquisitionLockTimeoutMs) && clean
    return clean
  }

  #takeFetched(response: ShareFetchResponse, parcels: Map<string, Parcel>, sentAtMs: number): boolean {
    const { acquisitionLockTimeoutMs: lockMs } = response
    const nowMs = this.#context.clock.monotonic()
    const results = new Map<string, ShareFetchResponsePartitionData>()
    for (const { topicId, partitions } of response.responses)
      for (const each of partitions) results.set(keyOf({ topicId, partition: each.partitionIndex }), each)
    let clean = true
    for (const [key, parcel] of parcels) {
      const found = results.get(key)
      const result = found && {
        errorCode: found.acknowledgeErrorCode,
        errorMessage: found.acknowledgeErrorMessage,
      }
      clean = this.#settle(parcel, result, sentAtMs, lockMs) && clean
    }
    this.fetchedAtMs = nowMs
    this.flowing = false
    for (const [key, place] of this.#known) {
      const result = results.get(key)
      const error = result?.errorCode ? this.#partitionError('fetch from', place, result) : null
      this.#host.fetched(place, error)
      clean &&= error === null
      if (result === undefined || result.acquiredRecords.length === 0) continue
      const lot = new Lot(place, { sentAtMs, nowMs, lockMs }, this.#host.wake)
      const batchRecords = fillLot(lot, result, formatAddress(this.broker))
      this.#batchRecords = this.flowing ? Math.max(this.#batchRecords, batchRecords) : batchRecords
      this.locks.add(lot)
      this.flowing = true
      this.activeAtMs = nowMs
      this.#host.acquired(lot)
    }
    return clean
  }

  /** False if the parcel has to be sent again after a pause. */
  #settle(parcel: Parcel, result: Result | undefined, sentAtMs: number, lockMs: number): boolean {
    if (result?.errorCode === ErrorCode.NONE) {
      this.locks.confirm(parcel, sentAtMs, lockMs)
      return true
    }
    const failure = result ?? {
      errorCode: ErrorCode.UNKNOWN_SERVER_ERROR,
      errorMessage: 'the answer leaves it out',
    }
    const error = this.#partitionError('acknowledge records of', parcel.place, failure)
    const isNotHeld = NOT_HELD.includes(failure.errorCode)
    if (isNotHeld) this.locks.refuse(parcel, lockLost(error.message, error))
    else this.locks.putBack(parcel)
    return isNotHeld
  }

  #partitionError(verb: string, place: SharePartition, { errorCode, errorMessage }: Result): KafkaError {
    const { topic, partition } = place
    const { groupId } = this.#context.settings
    const action = `${verb} ${topic}-${partition} for share group "${groupId}"`
    const error = brokerError(errorCode, action, { errorMessage, groupId, topic, partition })
    if (FATAL.includes(errorCode)) this.#context.fail(error)
    if (MOVED.includes(errorCode)) {
      this.#context.cluster.invalidate(topic)
      this.locks.loseAll(lockLost(error.message, error), keyOf(place))
    }
    return error
  }

  #header(shareSessionEpoch: number): { groupId: string; memberId: string; shareSessionEpoch: number } {
    return { groupId: this.#context.settings.groupId, memberId: this.#host.memberId, shareSessionEpoch }
  }

  /** After a refusal nobody can tell which number comes next, so it ends the session. */
  #advance({ errorCode, errorMessage }: Result): void {
    const { groupId } = this.#context.settings
    if (errorCode !== ErrorCode.NONE) {
      const action = `use a session of share group "${groupId}" at ${formatAddress(this.broker)}`
      throw brokerError(errorCode, action, { errorMessage, groupId, retriable: !FATAL.includes(errorCode) })
    }
    // The connection can close between its answer and this code.
    if (this.#connection === null) throw brokerError(ErrorCode.NETWORK_EXCEPTION, 'keep a share session open')
    this.#epoch = this.#epoch === MAX_EPOCH ? 1 : this.#epoch + 1
  }

  #closed(reason: KafkaError): void {
    this.#connection = null
    this.#epoch = OPEN
    this.#known = new Map()
    this.locks.loseAll(lockLost(reason.message, reason))
    this.#host.wake()
  }
}

interface Result {
  errorCode: number
  errorMessage: string | null
}

function entry(
  partitionIndex: number,
  parcel: Parcel | undefined,
): { partitionIndex: number; acknowledgementBatches: Parcel['ranges'] } {
  return { partitionIndex, acknowledgementBatches: parcel?.ranges ?? [] }
}

function byTopic<T>(
  places: readonly (readonly [string, SharePartition])[],
  onWire: (place: SharePartition, key: string) => T,
): { topicId: string; partitions: T[] }[] {
  const topics = new Map<string, T[]>()
  for (const [key, place] of places) {
    const partitions = topics.get(place.topicId) ?? []
    partitions.push(onWire(place, key))
    topics.set(place.topicId, partitions)
  }
  return [...topics].map(([topicId, partitions]) => ({ topicId, partitions }))
}
