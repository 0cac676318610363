import { KafkaError, type ShareFetchRequestAcknowledgementBatch as Range } from '@tidemark/shared'
import { type Hold, type Lot, RELEASE, RENEW, type SharePartition } from './lot.ts'

/** A lock is renewed after this share of its time, which leaves room for a slow or failed request. */
const RENEW_AFTER = 1 / 3
/** The session's connection must not fall idle, since the locks end with it. */
const MOST_RENEW_AFTER_MS = 10_000

/** What one request says about one partition. The broker takes all of it or none. */
export interface Parcel {
  readonly place: SharePartition
  readonly lots: Lot[]
  readonly answers: Hold[]
  readonly ranges: Range[]
  readonly renews: boolean
}

export interface LockListener {
  /** Holds of one lot are gone: those that were `open`, and those whose acknowledgement was `unconfirmed`. */
  lost(lot: Lot, open: Hold[], unconfirmed: Hold[], error: KafkaError): void
  confirmed(holds: Hold[]): void
}

/** The locks that this member holds at one broker, and what it has to say about them. It does no I/O. */
export class Locks {
  readonly lots: Set<Lot> = new Set()
  sizeBytes = 0
  readonly #listener: LockListener
  readonly #renews: boolean

  constructor(listener: LockListener, renews: boolean) {
    this.#listener = listener
    this.#renews = renews
  }

  /** An offset that comes again has lost its earlier lock, whatever this member's clock says. */
  add(lot: Lot): void {
    const first = lot.holds[0]?.offset ?? 0n
    let offsets: Set<bigint> | undefined
    for (const old of this.lots) {
      if (old.key !== lot.key || (old.holds.at(-1) as Hold).offset < first) continue
      const again = offsets ?? new Set(lot.holds.map(({ offset }) => offset))
      offsets = again
      this.#lose(
        old,
        ({ offset }) => again.has(offset),
        lockLost('the broker has delivered the record again'),
      )
    }
    if (lot.holds.length === 0) return
    this.lots.add(lot)
    this.sizeBytes += lot.sizeBytes
  }

  /** Without a key, those of every partition. */
  loseAll(error: KafkaError, key?: string): void {
    for (const lot of this.lots) if (key === undefined || lot.key === key) this.#lose(lot, () => true, error)
  }

  /** An acknowledgement that is on its way may still be in time. */
  expire(nowMs: number): void {
    for (const lot of this.lots) {
      if (nowMs < lot.expiresAtMs) continue
      const error = lockLost(`it was not renewed within ${lot.lockMs} ms`)
      this.#lose(lot, ({ state }) => state !== 'sent', error)
    }
  }

  releaseOpen(): void {
    for (const lot of this.lots) for (const hold of lot.holds) hold.answer(RELEASE)
  }

  get renewAtMs(): number {
    let earliest = Number.POSITIVE_INFINITY
    if (!this.#renews) return earliest
    for (const { lockedAtMs, lockMs } of this.lots)
      earliest = Math.min(earliest, lockedAtMs + Math.min(lockMs * RENEW_AFTER, MOST_RENEW_AFTER_MS))
    return earliest
  }

  /** The next time after `nowMs` at which a lock runs out. */
  nextExpiryMs(nowMs: number): number {
    let earliest = Number.POSITIVE_INFINITY
    for (const { expiresAtMs } of this.lots)
      if (expiresAtMs > nowMs) earliest = Math.min(earliest, expiresAtMs)
    return earliest
  }

  some(test: (lot: Lot) => boolean): boolean {
    for (const lot of this.lots) if (test(lot)) return true
    return false
  }

  /** Takes the answers for one request, by partition. With `renew`, it also renews every open hold. */
  pack(renew: boolean): Map<string, Parcel> {
    const chosen = new Map<string, Lot[]>()
    // The longest locked go first, so that renewals that take a request each reach every lot.
    for (const lot of [...this.lots].sort((a, b) => a.lockedAtMs - b.lockedAtMs)) {
      lot.hasAnswers &&= lot.holds.some(({ state }) => state === 'answered')
      if (!renew && !lot.hasAnswers) continue
      const others = chosen.get(lot.key)
      if (others?.[0]?.suspect) continue
      if (others === undefined || lot.suspect) chosen.set(lot.key, [lot])
      else others.push(lot)
    }
    return new Map([...chosen].map(([key, lots]) => [key, parcelOf(lots, renew)]))
  }

  confirm({ lots, answers, renews }: Parcel, sentAtMs: number, lockMs: number): void {
    const confirmed = answers.filter(({ state }) => state === 'sent')
    for (const hold of confirmed) hold.state = 'gone'
    for (const lot of lots) {
      lot.suspect = false
      if (renews) Object.assign(lot, { lockedAtMs: sentAtMs, lockMs: lockMs > 0 ? lockMs : lot.lockMs })
      this.#sweep(lot)
    }
    this.#listener.confirmed(confirmed)
  }

  /** The broker could not store the parcel, and is still holding its locks. */
  putBack({ answers }: Parcel): void {
    for (const hold of answers) {
      if (hold.state !== 'sent') continue
      hold.state = 'answered'
      hold.lot.hasAnswers = true
    }
  }

  /** One lost lock fails a whole parcel. The others' answers must still get through, or they stay locked for nothing. */
  refuse(parcel: Parcel, error: KafkaError): void {
    const { lots } = parcel
    if (lots.length === 1) this.#lose(lots[0] as Lot, () => true, error)
    this.putBack(parcel)
    for (const lot of lots) lot.suspect = true
  }

  #lose(lot: Lot, isLost: (hold: Hold) => boolean, error: KafkaError): void {
    const lost = lot.holds.filter(isLost)
    if (lost.length === 0) return
    const open = lost.filter(({ state }) => state === 'open')
    const unconfirmed = lost.filter(({ state }) => state !== 'open')
    for (const hold of lost) hold.state = 'gone'
    this.#sweep(lot)
    this.#listener.lost(lot, open, unconfirmed, error)
  }

  #sweep(lot: Lot): void {
    lot.holds = lot.holds.filter(({ state }) => state !== 'gone')
    if (lot.holds.length === 0 && this.lots.delete(lot)) this.sizeBytes -= lot.sizeBytes
  }
}

function parcelOf(lots: Lot[], renew: boolean): Parcel {
  const named: Hold[] = []
  for (const { holds } of lots)
    for (const hold of holds) if (renew || hold.state === 'answered') named.push(hold)
  if (lots.length > 1) named.sort((a, b) => (a.offset < b.offset ? -1 : 1))
  const ranges: Range[] = []
  const answers: Hold[] = []
  let range: Range | undefined
  for (const hold of named) {
    const { offset } = hold
    const type = hold.state === 'open' ? RENEW : hold.acknowledgement
    if (type !== RENEW) {
      hold.state = 'sent'
      answers.push(hold)
    }
    if (range?.acknowledgeTypes[0] === type && range.lastOffset + 1n === offset) range.lastOffset = offset
    else {
      range = { firstOffset: offset, lastOffset: offset, acknowledgeTypes: [type] }
      ranges.push(range)
    }
  }
  for (const lot of lots) lot.hasAnswers = false
  return { place: (lots[0] as Lot).place, lots, answers, ranges, renews: renew }
}

export function lockLost(reason: string, cause?: unknown): KafkaError {
  return new KafkaError('LOCK_LOST', `The lock is lost: ${reason}`, { cause })
}
