import { type BatchHeader, type ErrorCodeName, errorName } from '@tidemark/shared'
import { equal, present } from '../run/verdict.ts'
import {
  commitFields,
  errorsFor,
  findCoordinator,
  type Group,
  type Identity,
  type OffsetDetails,
  type OffsetEntry,
  type Place,
} from './group.ts'
import type { Entry, Partition } from './partition.ts'
import type { Probe } from './probe.ts'

export interface ProducerOverrides {
  version?: number
  transactionalId?: string
  producerId?: bigint
  producerEpoch?: number
}

/** The answers that say only "ask again": a coordinator is loading, or still ending the last transaction. */
const NOT_YET =
  /^(CONCURRENT_TRANSACTIONS|COORDINATOR_LOAD_IN_PROGRESS|COORDINATOR_NOT_AVAILABLE|NOT_COORDINATOR|NOT_ENOUGH_REPLICAS)$/

/** An idempotent producer, or a transactional one if it has an id. It repeats a request only on `NOT_YET`. */
export class Producer {
  readonly transactionalId: string | undefined
  producerId = -1n
  producerEpoch = -1
  readonly #probe: Probe
  readonly #sequences = new Map<Partition, number>()
  #coordinator: number

  constructor(probe: Probe, transactionalId?: string) {
    this.#probe = probe
    this.transactionalId = transactionalId
    this.#coordinator = probe.anyNode
  }

  requestInit(transactionTimeoutMs = 120_000): Promise<ErrorCodeName> {
    return this.#patiently(async () => {
      if (this.transactionalId !== undefined) {
        const { error, nodeId } = await findCoordinator(this.#probe, this.transactionalId, 1)
        if (error !== 'NONE') return error
        this.#coordinator = nodeId
      }
      const request = { transactionalId: this.transactionalId ?? null, transactionTimeoutMs }
      const reply = await this.#probe.send(this.#coordinator, 'InitProducerId', request)
      if (reply.errorCode === 0) this.#adopt(reply)
      return errorName(reply.errorCode)
    })
  }

  async init(transactionTimeoutMs?: number): Promise<this> {
    equal('InitProducerId', await this.requestInit(transactionTimeoutMs), 'NONE')
    return this
  }

  /** The header fields of this producer's batch that starts at a sequence number. */
  stamp(baseSequence: number): Partial<BatchHeader> {
    const { producerId, producerEpoch } = this
    return { producerId, producerEpoch, baseSequence, transactional: this.transactionalId !== undefined }
  }

  addPartition({ topic, partition }: Place, { version }: ProducerOverrides = {}): Promise<ErrorCodeName> {
    const request = {
      v3AndBelowTransactionalId: this.transactionalId,
      v3AndBelowProducerId: this.producerId,
      v3AndBelowProducerEpoch: this.producerEpoch,
      v3AndBelowTopics: [{ name: topic, partitions: [partition] }],
    }
    return this.#patiently(async () => {
      const reply = await this.#probe.send(this.#coordinator, 'AddPartitionsToTxn', request, { version })
      const result = reply.resultsByTopicV3AndBelow[0]?.resultsByPartition[0]
      return errorName(present('the partition in the AddPartitionsToTxn response', result).partitionErrorCode)
    })
  }

  addGroup(group: Group, options: ProducerOverrides = {}): Promise<ErrorCodeName> {
    const request = { ...this.#fields(options), groupId: group.id }
    return this.#patiently(async () =>
      errorName((await this.#probe.send(this.#coordinator, 'AddOffsetsToTxn', request, options)).errorCode),
    )
  }

  /** Produces the next batch in sequence. */
  async produce(
    partition: Partition,
    entries: Entry[],
    { version }: ProducerOverrides = {},
  ): Promise<ErrorCodeName> {
    const sequence = this.#sequences.get(partition) ?? 0
    const batch = partition.batch(entries, this.stamp(sequence))
    const options = { version, transactionalId: this.transactionalId }
    const error = await this.#patiently(async () => (await partition.produce(batch, options)).error)
    if (error === 'NONE') this.#sequences.set(partition, sequence + entries.length)
    return error
  }

  /** Adds the partition to the transaction and produces to it, and requires success. */
  async write(partition: Partition, entries: Entry[]): Promise<void> {
    equal('adding a partition to a transaction', await this.addPartition(partition), 'NONE')
    equal('producing in a transaction', await this.produce(partition, entries), 'NONE')
  }

  /** Sends TxnOffsetCommit alone, and returns the error of each entry. */
  commitOffsets(
    group: Group,
    entries: OffsetEntry[],
    options: Identity & OffsetDetails & ProducerOverrides = {},
  ): Promise<ErrorCodeName[]> {
    const request = { ...this.#fields(options), groupId: group.id, ...commitFields(entries, options) }
    const send = async (): Promise<ErrorCodeName[]> => {
      const { topics } = await this.#probe.send(group.coordinator, 'TxnOffsetCommit', request, options)
      return errorsFor(
        topics,
        entries.map(([place]) => place),
      )
    }
    return this.#probe.time.poll(send, (errors) => !errors.some((error) => NOT_YET.test(error)))
  }

  /** Adds the group to the transaction and leaves an offset pending in it, and requires success. */
  async stage(group: Group, place: Place, offset: number, options?: Identity & OffsetDetails): Promise<void> {
    equal('adding a group to a transaction', await this.addGroup(group), 'NONE')
    equal(
      'committing an offset in a transaction',
      await this.commitOffsets(group, [[place, offset]], options),
      ['NONE'],
    )
  }

  requestEnd(outcome: 'commit' | 'abort', options: ProducerOverrides = {}): Promise<ErrorCodeName> {
    const request = { ...this.#fields(options), committed: outcome === 'commit' }
    return this.#patiently(async () => {
      const reply = await this.#probe.send(this.#coordinator, 'EndTxn', request, options)
      if (reply.errorCode === 0 && reply.producerId >= 0n) this.#adopt(reply)
      return errorName(reply.errorCode)
    })
  }

  async end(outcome: 'commit' | 'abort'): Promise<void> {
    equal(`ending a transaction with ${outcome}`, await this.requestEnd(outcome), 'NONE')
  }

  #adopt({ producerId, producerEpoch }: { producerId: bigint; producerEpoch: number }): void {
    if (producerEpoch !== this.producerEpoch) this.#sequences.clear()
    this.producerId = producerId
    this.producerEpoch = producerEpoch
  }

  #fields(overrides: ProducerOverrides): Omit<ProducerOverrides, 'version'> {
    const {
      transactionalId = this.transactionalId,
      producerId = this.producerId,
      producerEpoch = this.producerEpoch,
    } = overrides
    return { transactionalId, producerId, producerEpoch }
  }

  #patiently(send: () => Promise<ErrorCodeName>): Promise<ErrorCodeName> {
    return this.#probe.time.poll(send, (error) => !NOT_YET.test(error))
  }
}
