// Work whose handler has ended, on its way into a transaction. One transaction takes all that waits.
//
// | The transaction        | Its parcels                                                                    |
// | ---------------------- | ------------------------------------------------------------------------------ |
// | commits                | are stored, with each partition's watermark and skip map                       |
// | is refused a record    | go again, half as many at a time, until the one that holds the record is alone |
// | fails in any other way | go again in the same order, unless their lease has ended                       |
//
// After a commit with no answer the engine ends the leases, and reads on from what the broker has.
import {
  type Compression,
  invalidArgument,
  type KafkaError,
  type Position,
  sleep,
  type Timer,
} from '@tidemark/shared'
import { Condition } from '../../../async/condition.ts'
import type { Cluster } from '../../../cluster/cluster.ts'
import { backoffMs } from '../../../cluster/retry.ts'
import type { WireRecord } from '../../../producer/producer-record.ts'
import type { EnginePort } from '../../engine/port.ts'
import type { Claim } from '../../partition/delivery.ts'
import type { Lease } from '../../partition/lease.ts'
import type { Task } from '../progress/task.ts'
import type { Transactor } from './transactor.ts'

/** These keep a transaction well within its time-out. */
const MOST_RECORDS = 10_000
const MOST_BYTES = 8 * 1024 * 1024
const FATAL = /AUTHORIZATION_FAILED$|^(SASL_AUTHENTICATION_FAILED|UNSUPPORTED_VERSION|FENCED_INSTANCE_ID)$/

/** Records that are finished together, and what is written in return. */
export interface Parcel {
  readonly lease: Lease
  readonly tasks: readonly Task[]
  readonly records: readonly WireRecord[]
  /** With this it travels alone. */
  readonly compression?: Compression
  /** Null once it is stored, or why the broker refuses it. It is not called if the lease ends first. */
  settled(error: KafkaError | null): void
}

export class Outbox {
  /** Why the last transaction failed, until one commits. */
  lastError: KafkaError | null = null
  readonly #cluster: Cluster
  readonly #port: EnginePort
  readonly #transactor: Transactor
  readonly #leases: () => Iterable<Lease>
  readonly #claims = new WeakMap<Position, Claim>()
  readonly #changed = new Condition()
  readonly #lifetime = new AbortController()
  #parcels: Parcel[] = []
  #mostParcels = Number.POSITIVE_INFINITY
  /** Progress that came with no output is committed only when this has been asked for. */
  #sweepsAsked = 0
  #sweepsDone = 0
  #running = false
  #timer: Timer | undefined

  constructor(cluster: Cluster, port: EnginePort, transactor: Transactor, leases: () => Iterable<Lease>) {
    this.#cluster = cluster
    this.#port = port
    this.#transactor = transactor
    this.#leases = leases
    this.#sweepLater()
  }

  add(parcel: Parcel): void {
    this.#parcels.push(parcel)
    this.#start()
  }

  claims(positions: readonly Position[]): Claim[] {
    const claims = positions.flatMap((position) => this.#claims.get(position) ?? [])
    if (claims.length === positions.length) return claims
    throw invalidArgument(
      "A consumer with delivery 'exactly-once' commits by itself. Write with context.send",
    )
  }

  /** Resolves once all that is finished now has been committed, or `signal` aborts. */
  sweep(signal: AbortSignal): Promise<void> {
    const number = ++this.#sweepsAsked
    this.#start()
    return this.#changed.until(() => this.#sweepsDone >= number, signal)
  }

  close(): Promise<void> {
    this.#lifetime.abort()
    this.#timer?.cancel()
    return this.#transactor.close()
  }

  #sweepLater(): void {
    const { clock, settings, closing } = this.#port
    this.#timer = clock.setTimer(settings.commitIntervalMs, () => {
      if (closing.aborted) return
      this.#sweepsAsked++
      this.#start()
      this.#sweepLater()
    })
  }

  #start(): void {
    if (this.#running) return
    this.#running = true
    this.#port.clock.defer(() => void this.#run())
  }

  async #run(): Promise<void> {
    const { signal } = this.#lifetime
    for (let failures = 0; !signal.aborted; ) {
      this.#parcels = this.#parcels.filter(({ lease }) => !lease.ended)
      if (this.#parcels.length === 0 && this.#sweepsDone === this.#sweepsAsked) break
      if (await this.#transact(this.#nextLoad())) failures = 0
      else {
        const delayMs = backoffMs(this.#cluster.runtime.random, ++failures)
        await sleep(this.#port.clock, delayMs, signal).catch(() => undefined)
      }
    }
    this.#running = false
  }

  #nextLoad(): Parcel[] {
    const load: Parcel[] = []
    let [records, bytes] = [0, 0]
    for (const parcel of this.#parcels) {
      if (load.length >= this.#mostParcels || records >= MOST_RECORDS || bytes >= MOST_BYTES) break
      if (load.length > 0 && (parcel.compression ?? load[0]?.compression) !== undefined) break
      load.push(parcel)
      records += parcel.records.length
      for (const { value } of parcel.records) bytes += value?.length ?? 0
    }
    return load
  }

  /** Returns whether the next transaction may start at once. */
  async #transact(load: readonly Parcel[]): Promise<boolean> {
    const port = this.#port
    const sweeps = this.#sweepsAsked
    const positions = this.#positions(load, sweeps > this.#sweepsDone)
    const records = load.flatMap((parcel) => parcel.records)
    const failure =
      positions.length === 0
        ? null
        : await this.#transactor.run(records, positions, port.groupMetadata, load[0]?.compression)
    this.lastError = failure?.error ?? null
    if (failure === null) {
      this.#mostParcels *= 2
      this.#settle(load, null)
      this.#sweepsDone = sweeps
      this.#changed.notify()
    } else if (!failure.refused) this.#report(failure.error)
    else if (load.length > 1) this.#mostParcels = load.length >> 1
    else this.#settle(load, failure.error)
    return failure === null || failure.refused
  }

  #settle(load: readonly Parcel[], error: KafkaError | null): void {
    this.#parcels.splice(0, load.length)
    for (const parcel of load) if (error === null || !parcel.lease.ended) parcel.settled(error)
  }

  #report(error: KafkaError): void {
    const { logger, settings, fail } = this.#port
    if (FATAL.test(error.code)) fail(error)
    else if (!this.#lifetime.signal.aborted)
      logger.info({ groupId: settings.groupId, err: error }, `A transaction is tried again. ${error.message}`)
  }

  #positions(load: readonly Parcel[], sweeping: boolean): Position[] {
    const tasks = new Map<Lease, Task[]>()
    if (sweeping)
      for (const lease of this.#leases()) if (this.#port.isUncommitted(lease)) tasks.set(lease, [])
    for (const parcel of load) {
      const ofLease = tasks.get(parcel.lease) ?? []
      tasks.set(parcel.lease, ofLease)
      for (const task of parcel.tasks) ofLease.push(task)
    }
    return [...tasks].map(([lease, ofLease]) => {
      const position = { topic: lease.topic, partition: lease.partition, nextOffset: lease.tracker.watermark }
      const spans = ofLease.map(({ chunk, index }) => ({ chunk, from: index, to: index + 1 }))
      this.#claims.set(position, { lease, spans, position, wholeLease: true })
      return position
    })
  }
}
