// What a transaction sees of a consumer. It is all that the transactional producer loads of one.
import type { KafkaError, Position } from '@tidemark/shared'
import type { GroupMetadata } from '../api/consumer.ts'
import { leaseBehind } from '../api/record-access.ts'

/** A transactional producer, as the consumers whose offsets it carries see it. */
export interface OffsetCarrier {
  /** Whether any of its transactions has come to nothing. */
  readonly hasAborted: boolean
  /** Asks once more for the outcome of a commit that got no answer. It never rejects. */
  settle(): Promise<void>
}

/** One transaction's part in one consumer's offsets. While it lasts, no other transaction has any. */
export interface Enlistment {
  /** What to send for the program's positions, and under which membership. Throws if they may not be committed. */
  admit(positions: readonly Position[]): { group: GroupMetadata; positions: Position[] }
  /** Null if the transaction committed. */
  end(error: KafkaError | null): void
}

export interface TransactionalReader {
  readonly groupId: string
  readonly closing: AbortSignal
  enlist(carrier: OffsetCarrier, signal: AbortSignal): Promise<Enlistment>
  /** One of the carrier's transactions has come to nothing, whether or not it held offsets yet. */
  aborted(): void
}

const readers = new WeakMap<object, TransactionalReader>()

/** Lets a transaction find `reader` by `handle`: the consumer, its `groupMetadata()` or one of its leases. */
export function registerReader(handle: object, reader: TransactionalReader): void {
  readers.set(handle, reader)
}

/** The consumer of this process that `owner` stands for, or whose records of that group the positions follow. */
export function findReader(
  owner: unknown,
  groupId: unknown,
  positions: readonly Position[],
): TransactionalReader | null {
  const named = readers.get(owner as object)
  if (named !== undefined) return named
  for (const position of positions) {
    const reader = readers.get(leaseBehind(position) as object)
    if (reader !== undefined && reader.groupId === groupId) return reader
  }
  return null
}
