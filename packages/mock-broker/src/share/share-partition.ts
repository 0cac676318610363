// One share group's deliveries from one partition, on the node that leads it.
import {
  higherOffset,
  KafkaError,
  nextOffsetAfter,
  type RecordBatch,
  type ShareFetchResponseAcquiredRecords,
} from '@tidemark/shared'
import type { ClusterState } from '../cluster/cluster-state.ts'
import { ClusterEvent } from '../cluster/event.ts'
import { type GroupConfig, shareOffsetReset } from '../cluster/group-config.ts'
import type { Partition } from '../cluster/topic.ts'
import { firstAtOrAfter } from '../log/time-search.ts'
import { type AcknowledgedRange, readVerdicts, type Verdict } from './acknowledgements.ts'
import { type DeadLetter, writeDeadLetters } from './dead-letters.ts'
import {
  type Delivery,
  type DeliveryState,
  InFlight,
  isFinished,
  type Lock,
  STATE_IDS,
  unlock,
} from './in-flight.ts'
import { type Appetite, selectRecords } from './selection.ts'
import type { ShareStateLog } from './state-log.ts'
import { appendRun, NO_START, type SharePartitionId, type StoredRun } from './state-records.ts'

export interface Acquisition {
  /** They may hold records that were not acquired. */
  readonly batches: readonly RecordBatch[]
  readonly ranges: ShareFetchResponseAcquiredRecords[]
  readonly count: number
}

const NOTHING: Acquisition = { batches: [], ranges: [], count: 0 }

type Settlement = Exclude<Verdict, 'renew'>

/** Locks and first deliveries are known only here. The rest is stored before it takes effect. */
export class SharePartition {
  readonly id: SharePartitionId
  readonly partition: Partition
  readonly inFlight: InFlight
  /** Of the stored state that it was loaded from. */
  readonly stateEpoch: number
  /** Records were locked, settled or released. */
  readonly changed = new ClusterEvent<[]>()
  /** This node no longer serves it. */
  closed = false
  readonly #cluster: ClusterState
  readonly #states: ShareStateLog

  constructor(cluster: ClusterState, states: ShareStateLog, groupId: string, partition: Partition) {
    this.#cluster = cluster
    this.#states = states
    this.partition = partition
    this.id = { groupId, topicId: partition.parent.id, partition: partition.partition }
    const { stateEpoch, startOffset, stateBatches } = states.claim(this.id, partition.leaderEpoch)
    this.stateEpoch = stateEpoch
    this.inFlight = new InFlight(startOffset === NO_START ? this.#resetOffset() : startOffset, stateBatches)
  }

  /** How many bytes a fetch would find, counted up to `enough`. Null if it must be answered at once. */
  bytesWaiting(enough: number): number | null {
    const offset = this.#fetchOffset()
    if (offset === null) return 0
    const { startOffset, endOffset } = this.partition.log
    if (offset < startOffset || offset > endOffset) return null
    let sizeBytes = 0
    for (const batch of this.#batchesFrom(offset)) {
      sizeBytes += batch.bytes.length
      if (sizeBytes >= enough) break
    }
    return sizeBytes
  }

  acquire(memberId: string, appetite: Appetite, maxBytes: number, atLeastOneBatch: boolean): Acquisition {
    const offset = this.#fetchOffset()
    if (offset === null) return NOTHING
    const { log } = this.partition
    if (offset < log.startOffset) {
      this.inFlight.dropBelow(log.startOffset)
      this.changed.emit()
      return NOTHING
    }
    const batches = this.#read(offset, appetite.maxRecords, maxBytes, atLeastOneBatch)
    const config = this.#config()
    const spans = selectRecords(this.inFlight, offset, batches, appetite, {
      deliveries: config['share.delivery.count.limit'],
      inFlight: config['share.partition.max.record.locks'],
    })
    for (const delivery of spans.flat()) delivery.count++
    if (this.#readsCommitted()) this.#archiveAborted(batches, spans.flat())
    const acquired = spans.map((span) => span.filter((delivery) => !isFinished(delivery)))
    const all = acquired.flat()
    this.#lock(memberId, all)
    if (spans.length > 0) this.changed.emit()
    const [first, last] = [all[0], all[all.length - 1]]
    if (first === undefined || last === undefined) return NOTHING
    return {
      batches: batches.filter(
        (each) => nextOffsetAfter(each) > first.offset && each.baseOffset <= last.offset,
      ),
      ranges: acquired.flatMap((span) => runsOf(span, () => 'acquired')),
      count: all.length,
    }
  }

  acknowledge(memberId: string, ranges: readonly AcknowledgedRange[]): void {
    const settlements = new Map<Delivery, Settlement>()
    const renewed: Delivery[] = []
    for (const [delivery, verdict] of readVerdicts(this.inFlight, memberId, ranges)) {
      if (verdict === 'renew') renewed.push(delivery)
      else settlements.set(delivery, verdict)
    }
    if (renewed.length > 0 && !this.#config()['share.renew.acknowledge.enable'])
      throw new KafkaError('INVALID_RECORD_STATE', 'The group has share.renew.acknowledge.enable=false.')
    this.#settle(settlements, true)
    this.#lock(memberId, renewed)
  }

  /** Does what the end of their locks would do, to one member's records or to all. Returns how many there were. */
  release(memberId?: string): number {
    const held = this.inFlight
      .deliveries()
      .filter(({ lock }) => lock && (memberId ?? lock.memberId) === lock.memberId)
    this.#releaseAll(held)
    return held.length
  }

  /** Ends this node's service without storing anything, as a lost leadership does. */
  close(): void {
    this.closed = true
    for (const delivery of this.inFlight.deliveries()) unlock(delivery)
    this.changed.emit()
  }

  #config(): GroupConfig {
    return this.#cluster.groupConfig(this.id.groupId)
  }

  #readsCommitted(): boolean {
    return this.#config()['share.isolation.level'] === 'read_committed'
  }

  #resetOffset(): bigint {
    const { log } = this.partition
    const reset = shareOffsetReset(this.#config()['share.auto.offset.reset'])
    if (reset === 'earliest') return log.startOffset
    if (reset === 'latest') return log.endOffset
    return firstAtOrAfter(log, this.#cluster.clock.now() - reset.durationMs)?.offset ?? log.endOffset
  }

  /** Null while the window is full and none of its records is waiting. */
  #fetchOffset(): bigint | null {
    const { startOffset, endOffset, nextOffset } = this.inFlight
    const full = endOffset - startOffset >= this.#config()['share.partition.max.record.locks']
    return full && nextOffset === endOffset ? null : nextOffset
  }

  *#batchesFrom(offset: bigint): Generator<RecordBatch, void> {
    const { log } = this.partition
    const limit = this.#readsCommitted() ? log.lastStableOffset : log.endOffset
    for (const batch of log.batches(offset)) {
      if (batch.baseOffset >= limit) return
      yield batch
    }
  }

  /** Whole batches, and no more of them than the fetch could acquire. */
  #read(offset: bigint, maxRecords: number, maxBytes: number, atLeastOneBatch: boolean): RecordBatch[] {
    const batches: RecordBatch[] = []
    let sizeBytes = 0
    let endOffset: bigint | undefined
    for (const batch of this.#batchesFrom(offset)) {
      sizeBytes += batch.bytes.length
      if (sizeBytes > maxBytes && !(atLeastOneBatch && batches.length === 0)) break
      endOffset ??= higherOffset(batch.baseOffset, this.inFlight.endOffset) + BigInt(maxRecords)
      batches.push(batch)
      if (nextOffsetAfter(batch) >= endOffset) break
    }
    return batches
  }

  /** The marker of an aborted transaction is handed out like any other, and the client calls it a gap. */
  #archiveAborted(batches: readonly RecordBatch[], selected: readonly Delivery[]): void {
    const chosen = new Set(selected)
    for (const batch of batches) {
      if (batch.control || !this.partition.log.producers.isAborted(batch)) continue
      for (const delivery of this.inFlight.deliveries(batch.baseOffset, nextOffsetAfter(batch) - 1n))
        if (chosen.has(delivery)) delivery.state = 'archived'
    }
  }

  #lock(memberId: string, deliveries: readonly Delivery[]): void {
    if (deliveries.length === 0) return
    const { clock } = this.#cluster
    const durationMs = this.#config()['share.record.lock.duration.ms']
    const lock: Lock = {
      memberId,
      expiresAtMs: clock.now() + durationMs,
      deliveries: new Set(deliveries),
      timer: clock.setTimer(durationMs, () => this.#releaseAll([...lock.deliveries])),
    }
    for (const delivery of deliveries) {
      unlock(delivery)
      delivery.state = 'acquired'
      delivery.lock = lock
    }
  }

  #releaseAll(deliveries: readonly Delivery[]): void {
    this.#settle(new Map(deliveries.map((delivery) => [delivery, 'release'])), false)
  }

  /** A lock that has ended frees its records even if that cannot be stored, so `mustStore` is false for it. */
  #settle(settlements: ReadonlyMap<Delivery, Settlement>, mustStore: boolean): void {
    if (settlements.size === 0) return
    const limit = this.#config()['share.delivery.count.limit']
    const outcomeOf = (delivery: Delivery): DeliveryState => {
      const settlement = settlements.get(delivery)
      if (settlement === 'accept') return 'acknowledged'
      return settlement === 'release' && delivery.count < limit ? 'available' : 'archived'
    }
    const deliveries = [...settlements.keys()]
    const finishing = deliveries.filter((delivery) => outcomeOf(delivery) !== 'available')
    try {
      // As in Kafka, the stored start offset is the one from before this change.
      this.#states.update(this.id, this.stateEpoch, {
        leaderEpoch: this.partition.leaderEpoch,
        startOffset: this.inFlight.startOffset,
        deliveryCompleteCount: this.inFlight.finishedCount + finishing.length,
        stateBatches: runsOf(deliveries, outcomeOf),
      })
    } catch (error) {
      if (mustStore || !(error instanceof KafkaError)) throw error
    }
    const letters: DeadLetter[] = []
    for (const [delivery, settlement] of settlements) {
      unlock(delivery)
      delivery.state = outcomeOf(delivery)
      if (delivery.state === 'archived' && settlement !== 'gap')
        letters.push({ delivery, reason: settlement === 'reject' ? 'rejected' : 'exhausted' })
    }
    writeDeadLetters(this.#cluster, this.id.groupId, this.partition, letters)
    this.inFlight.advance()
    this.changed.emit()
  }
}

function runsOf(
  deliveries: readonly Delivery[],
  stateOf: (delivery: Delivery) => DeliveryState,
): StoredRun[] {
  const runs: StoredRun[] = []
  for (const delivery of deliveries) {
    const { offset, count } = delivery
    const deliveryState = STATE_IDS[stateOf(delivery)]
    appendRun(runs, { firstOffset: offset, lastOffset: offset, deliveryState, deliveryCount: count })
  }
  return runs
}
