// Commits that travel in a producer's transaction.
//
// | The transaction | Then                                                                           |
// | --------------- | ------------------------------------------------------------------------------ |
// | commits         | its records are done, and no later transaction may hold only those             |
// | aborts          | its records are unfinished again, and the delivery layer repeats them          |
// | gets no answer  | its partitions stop, and go on from whatever the broker turns out to have      |
import { decodeSkipMap, invalidArgument, KafkaError, type Position } from '@tidemark/shared'
import { within } from '../../async/signals.ts'
import type { GroupMetadata } from '../api/consumer.ts'
import type { ConsumerContext } from '../api/context.ts'
import type { Claim } from '../partition/delivery.ts'
import { Lease } from '../partition/lease.ts'
import type { Admission, OwnedPartition } from '../partition/owned-partition.ts'
import type { CommitGate, GateParts } from './commit-gate.ts'
import type { Enlistment, OffsetCarrier, TransactionalReader } from './offset-carrier.ts'

interface SinkParts extends Pick<GateParts, 'holdings' | 'committer' | 'delivery'> {
  readonly gate: CommitGate
  groupMetadata(): GroupMetadata
  /** Stops these partitions, and reads their stored positions again once `ready` resolves. */
  reload(owners: readonly OwnedPartition[], ready: Promise<void>): void
}

type Held = Admission & { readonly claim: Claim }

export class TransactionSink implements TransactionalReader {
  readonly groupId: string
  readonly closing: AbortSignal
  readonly #context: ConsumerContext
  readonly #parts: SinkParts
  readonly #carriers = new WeakSet<OffsetCarrier>()

  constructor(context: ConsumerContext, parts: SinkParts) {
    this.groupId = context.settings.groupId
    this.closing = context.closing
    this.#context = context
    this.#parts = parts
  }

  async enlist(carrier: OffsetCarrier, signal: AbortSignal): Promise<Enlistment> {
    const { cluster, settings, changed } = this.#context
    const { gate, committer } = this.#parts
    this.#requireSuitable()
    if (!this.#carriers.has(carrier) && carrier.hasAborted) this.aborted()
    this.#carriers.add(carrier)
    // Two at once would each store a position that lacks the other's work.
    await within(cluster.clock, settings.commitTimeoutMs, [signal], async (deadline) => {
      await committer.queue.flush(deadline)
      while (gate.inTransaction && !deadline.aborted) await changed.until(() => !gate.inTransaction, deadline)
      if (deadline.aborted) throw signal.reason ?? this.#stillOpen()
      gate.inTransaction = true
    })
    const held: Held[] = []
    return {
      admit: (positions) => this.#admit(positions, held),
      end: (error) => {
        gate.inTransaction = false
        this.#end(held, error, carrier)
        changed.notify()
      },
    }
  }

  aborted(): void {
    this.#parts.delivery.transactionAborted?.()
  }

  /** Such a consumer stops: going on, it would commit or skip the records whose transactions are refused. */
  #requireSuitable(): void {
    const { autoCommit, offsetStore } = this.#context.settings
    this.#parts.gate.transactional = true
    if (!autoCommit && offsetStore === undefined) return
    const fix = offsetStore
      ? 'without "offsetStore", since a transaction commits to the broker'
      : 'with autoCommit: false'
    const error = invalidArgument(
      `A transaction cannot commit this consumer's offsets. Make the consumer ${fix}`,
    )
    this.#context.fail(error)
    throw error
  }

  #admit(given: readonly Position[], held: Held[]): ReturnType<Enlistment['admit']> {
    const { gate, delivery, groupMetadata } = this.#parts
    const group = groupMetadata()
    for (const position of given) this.#requirePresent(Lease.behind(position), position)
    const claims = delivery.claims(given, true)
    for (const { lease, position } of claims) this.#requirePresent(lease, position)
    if (held.length === 0) this.#requireNews(claims)
    const admitted = gate.admit(claims)
    held.push(...admitted.map((admission, index) => ({ ...admission, claim: claims[index] as Claim })))
    const unrecorded = held.find(({ claim, position }) => !coversAll(position, claim))
    if (unrecorded !== undefined) throw cannotRecord(unrecorded.owner)
    return { group, positions: admitted.map(({ position }) => position) }
  }

  /** A broker checks only the generation, which a member that gave up a partition shares with its new owner. */
  #requirePresent(lease: Lease | null, position: Position): void {
    const { topic, partition } = lease ?? position
    const owner = this.#parts.holdings.find({ topic, partition })
    if (owner !== undefined && (lease === null || (owner.lease === lease && !lease.ended))) return
    const why = owner
      ? 'its records were read before the consumer lost or moved its position there'
      : 'the consumer does not own that partition'
    const message = `Cannot add an offset of ${topic}-${partition} to the transaction: ${why}`
    throw new KafkaError('ILLEGAL_GENERATION', message, { groupId: this.groupId, topic, partition })
  }

  #requireNews(claims: readonly Claim[]): void {
    const repeats = ({ lease, spans, position, wholeLease }: Claim): boolean => {
      if (wholeLease && spans.length === 0) return false
      const owner = this.#parts.holdings.require('commit', lease ?? position)
      const { settled } = owner
      if (settled === null || settled !== owner.store.position) return false
      // With no record behind it, a position is the program's own choice, unless it is the stored one again.
      return spans.length > 0
        ? coversAll(settled, { spans })
        : lease !== null && covers(settled)(position.nextOffset - 1n)
    }
    const [first] = claims
    if (first === undefined || !claims.every(repeats)) return
    const { topic, partition, nextOffset } = first.position
    const message = `Cannot add offset ${nextOffset} of ${topic}-${partition} to the transaction: an earlier one has committed that work`
    throw new KafkaError('INVALID_TXN_STATE', message, { groupId: this.groupId, topic, partition })
  }

  #end(held: readonly Held[], error: KafkaError | null, carrier: OffsetCarrier): void {
    const present = held.filter(({ owner, lease }) => owner.owned && owner.lease === lease)
    if (error === null) {
      const last = new Map(held.filter(({ owner }) => owner.owned).map((entry) => [entry.owner, entry]))
      this.#parts.committer.stored([...last.values()])
      for (const { owner, position } of present) owner.settled = position
    } else for (const { withdraw } of held) withdraw()
    // A lease that began while the transaction was open knows nothing of it.
    const overtaken = held.filter(
      ({ owner, lease }) => owner.owned && owner.lease !== lease && owner.repeating,
    )
    const unknown = error?.outcomeUnknown ? held : error === null ? overtaken : []
    const owners = [...new Set(unknown.map(({ owner }) => owner))].filter(({ owned }) => owned)
    if (owners.length > 0) this.#parts.reload(owners, error ? carrier.settle() : Promise.resolve())
    for (const { claim } of present) claim.settled?.(error)
  }

  #stillOpen(): KafkaError {
    const { groupId, commitTimeoutMs } = this.#context.settings
    const message = `Cannot add offsets to the transaction: an earlier commit of this consumer's offsets is still open after ${commitTimeoutMs} ms`
    return new KafkaError('TIMED_OUT', message, { groupId, retriable: true })
  }
}

/** Whether the next owner of the partition would pass over an offset. */
function covers({ nextOffset, metadata = '' }: Position): (offset: bigint) => boolean {
  const ranges = decodeSkipMap(metadata)?.finished ?? []
  return (offset) => offset < nextOffset || ranges.some(({ start, end }) => start <= offset && offset < end)
}

function coversAll(position: Position, { spans }: Pick<Claim, 'spans'>): boolean {
  const isCovered = covers(position)
  return spans.every(({ chunk, from, to }) => {
    if (from === to || chunk.offsetAt(to - 1) < position.nextOffset) return true
    for (let index = from; index < to; index++) if (!isCovered(chunk.offsetAt(index))) return false
    return true
  })
}

function cannotRecord({ topic, partition, key }: OwnedPartition): KafkaError {
  const message = `Cannot add an offset of ${key} to the transaction: earlier records are unfinished, and work done ahead of them cannot be recorded. Before Kafka 2.8, use ordering 'partition'`
  return new KafkaError('UNFINISHED_WORK', message, { topic, partition, retriable: true })
}
