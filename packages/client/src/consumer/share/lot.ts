// An offset that the broker has locked to this member.
//
// | State    | On                                            | Becomes  |
// | -------- | --------------------------------------------- | -------- |
// | open     | the consumer decides what becomes of it       | answered |
// | answered | a request takes the acknowledgement           | sent     |
// | sent     | the broker confirms it                        | gone     |
// | sent     | the broker cannot store it for now            | answered |
// | any      | the lock runs out, or its session or leader goes | gone  |
import type { ConsumerRecord, TopicPartition } from '@tidemark/shared'
import type { HoldUp } from '../partition/delivery.ts'
import type { CallContext } from '../push/call.ts'

export const GAP = 0
export const ACCEPT = 1
export const RELEASE = 2
export const REJECT = 3
export const RENEW = 4
export type Acknowledgement = typeof GAP | typeof ACCEPT | typeof RELEASE | typeof REJECT

export interface SharePartition extends Readonly<TopicPartition> {
  readonly topicId: string
}

export function keyOf({ topicId, partition }: Omit<SharePartition, 'topic'>): string {
  return `${topicId}/${partition}`
}

export class Hold {
  readonly lot: Lot
  readonly offset: bigint
  /** The broker's delivery count. */
  readonly attempt: number
  /** Undecoded, and never given to the program. Null for an offset without a record, such as a transaction's marker. */
  record: ConsumerRecord | null = null
  state: 'open' | 'answered' | 'sent' | 'gone' = 'open'
  acknowledgement: Acknowledgement = RELEASE
  /** Set while the program has the record. */
  context: CallContext | null = null
  /** Why it is still open after a failure. */
  trouble: HoldUp | null = null

  constructor(lot: Lot, offset: bigint, attempt: number) {
    this.lot = lot
    this.offset = offset
    this.attempt = attempt
  }

  /** Has no effect unless it is open. */
  answer(acknowledgement: Acknowledgement): void {
    if (this.state !== 'open') return
    this.state = 'answered'
    this.acknowledgement = acknowledgement
    this.lot.answered()
  }
}

export type HeldRecord = Hold & { record: ConsumerRecord }

/** What one answer of a broker has locked in one partition. Its locks are renewed together, and run out together. */
export class Lot {
  readonly place: SharePartition
  readonly key: string
  readonly acquiredAtMs: number
  /** In order of their offsets. */
  holds: Hold[] = []
  sizeBytes = 0
  /** Counted from when the request was sent, so never later than at the broker. */
  lockedAtMs: number
  lockMs: number
  /** Whether it has acknowledgements to send. */
  hasAnswers = false
  /** The broker refused a request that held other lots too, so its next one holds this lot alone. */
  suspect = false
  readonly #onAnswer: () => void

  constructor(
    place: SharePartition,
    times: { sentAtMs: number; nowMs: number; lockMs: number },
    onAnswer: () => void,
  ) {
    this.place = place
    this.key = keyOf(place)
    this.acquiredAtMs = times.nowMs
    this.lockedAtMs = times.sentAtMs
    this.lockMs = times.lockMs
    this.#onAnswer = onAnswer
  }

  get expiresAtMs(): number {
    return this.lockedAtMs + this.lockMs
  }

  answered(): void {
    if (this.hasAnswers) return
    this.hasAnswers = true
    this.#onAnswer()
  }
}
