import { type KafkaError, messageOf, type Random } from '@tidemark/shared'
import type { TopicMetadata } from '../cluster/metadata-cache.ts'
import type { PartitionQueue } from './partition-queue.ts'
import type { Partitioner } from './partitioners.ts'
import type { Arrival } from './pending-batch.ts'
import { refusal, type WireRecord } from './producer-record.ts'
import type { Receiver } from './receiver.ts'

/** A record that is not in a batch yet. */
export interface WaitingRecord extends Arrival {
  /** Undefined while its serializer works; an error if that failed. */
  record: WireRecord | KafkaError | undefined
  /** Its share of the ledger's `waitingBytes`; 0 once it has left the line. */
  bytes: number
  readonly timestampMs: number
  readonly receiver: Receiver
  readonly slot: number
  readonly signal: AbortSignal | undefined
  next: WaitingRecord | undefined
}

/** Records without a key stay on one partition until its batch leaves or has taken this much. */
const STICKY_BYTES = 16 * 1024

/** One topic's way into the producer: its partitions, and the records that wait, in call order. */
export class TopicLane {
  readonly name: string
  /** Undefined until it is looked up, and while the cluster says that the topic is gone. */
  metadata: TopicMetadata | undefined
  missingSince: number | undefined
  lookingUp = false
  lookedUpAt = Number.NEGATIVE_INFINITY
  /** Lowered when the broker says that a batch is too large for the topic. */
  maxBatchBytes: number
  /** Indexed by partition, and made on first use. */
  readonly queues: (PartitionQueue | undefined)[] = []
  first: WaitingRecord | undefined
  last: WaitingRecord | undefined
  #sticky = -1
  #stickyUntilBytes = 0

  constructor(name: string, maxBatchBytes: number) {
    this.name = name
    this.maxBatchBytes = maxBatchBytes
  }

  push(waiting: WaitingRecord): void {
    if (this.last === undefined) this.first = waiting
    else this.last.next = waiting
    this.last = waiting
  }

  shift(): void {
    const { first } = this
    this.first = first?.next
    // A dead entry in the old generation would otherwise keep all that follow it from being collected.
    if (first !== undefined) first.next = undefined
    if (this.first === undefined) this.last = undefined
  }

  /** Throws if the partitioner fails. An explicit partition is returned unchecked. */
  partitionFor(record: WireRecord, topic: TopicMetadata, partitioner: Partitioner, random: Random): number {
    if (record.partition !== undefined) return record.partition
    const count = topic.partitions.length
    let partition: number | null
    try {
      partition = partitioner(record, count)
    } catch (cause) {
      throw refusal(this.name, `the partitioner threw: ${messageOf(cause)}`, cause)
    }
    if (partition === null) return this.#stickyPartition(topic, random)
    if (Number.isInteger(partition) && partition >= 0 && partition < count) return partition
    const shown = typeof partition === 'number' ? partition : `a value of type ${typeof partition}`
    throw refusal(
      this.name,
      `the partitioner returned ${shown}, not null or a partition from 0 to ${count - 1}`,
    )
  }

  #stickyPartition({ partitions }: TopicMetadata, random: Random): number {
    const open = this.#openBytes()
    if (open > 0 && open < this.#stickyUntilBytes && this.#sticky < partitions.length) return this.#sticky
    if (this.#sticky < 0) this.#sticky = Math.floor(random.next() * partitions.length)
    for (let tries = partitions.length; tries > 0; tries--) {
      this.#sticky = (this.#sticky + 1) % partitions.length
      if (partitions[this.#sticky]?.leader) break
    }
    this.#stickyUntilBytes = this.#openBytes() + STICKY_BYTES
    return this.#sticky
  }

  #openBytes(): number {
    const batch = this.#sticky < 0 ? undefined : this.queues[this.#sticky]?.batches.at(-1)
    return batch === undefined || batch.full ? 0 : batch.sizeBytes
  }
}
