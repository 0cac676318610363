import {
  type ConsumerRecord,
  type CoordinatorRecord,
  decodeCoordinatorRecord,
  groupIdOf,
  messageOf,
} from '@tidemark/shared'
import { line, recordText, type TopicNamer } from './record-text.ts'
import { Timeline } from './timeline.ts'
import type { LogView, RecordView } from './view.ts'

export const MAX_KEPT_RECORDS = 5000
export const MAX_KEPT_CHARACTERS = 4_000_000
const MAX_SHOWN_RECORDS = 200

interface Kept {
  readonly offset: bigint
  readonly view: RecordView
  readonly fields: string
}

/** The newest of one group's records in `__consumer_offsets`, and its timeline. It does no I/O. */
export class GroupHistory {
  readonly timeline: Timeline
  readonly #groupId: string
  /** By offset, oldest first. */
  readonly #kept = new Map<bigint, Kept>()
  /** While the log is read again: the kept records that it has not come to yet, newest first. */
  #unconfirmed: Kept[] = []
  #nextOffset = 0n
  #characters = 0
  #compacted = 0
  #partial = false

  /** `timeline` may already have the events of records that are added again. */
  constructor(groupId: string, timeline = new Timeline()) {
    this.timeline = timeline
    this.#groupId = groupId
  }

  /** The offset after everything that has been read. */
  get nextOffset(): bigint {
    return this.#nextOffset
  }

  /** Takes the partition's records in order, whichever group they belong to. */
  add(record: ConsumerRecord, nameOf: TopicNamer): void {
    const { offset, timestampMs: atMs } = record
    const isNew = offset >= this.#nextOffset
    this.reached(offset)
    if (this.#unconfirmed.at(-1)?.offset === offset) this.#unconfirmed.pop()
    if (!isNew) return
    this.#nextOffset = offset + 1n
    const place = { offset: String(offset), atMs }
    let decoded: CoordinatorRecord | null
    try {
      decoded = decodeCoordinatorRecord(record)
    } catch (error) {
      const value = line(messageOf(error))
      const view = { ...place, type: 'Unreadable', key: '', value, backwards: false }
      if (this.#mayBeOwn(record)) this.#keep({ offset, view, fields: value })
      return
    }
    if (decoded === null || groupIdOf(decoded) !== this.#groupId) return
    const { fields, ...text } = recordText(decoded, nameOf)
    const backwards = this.timeline.add(decoded, record)
    this.#keep({ offset, view: { ...place, ...text, type: decoded.type, backwards }, fields })
  }

  /** Says that the log holds nothing more below `offset`. */
  reached(offset: bigint): void {
    for (let next = this.#unconfirmed.at(-1); next && next.offset < offset; next = this.#unconfirmed.at(-1)) {
      this.#unconfirmed.pop()
      if (this.#drop(next)) this.#compacted++
    }
    if (offset > this.#nextOffset) this.#nextOffset = offset
  }

  /** Says that the records below `offset` will not be read. */
  skipTo(offset: bigint): void {
    this.#unconfirmed = this.#unconfirmed.filter((kept) => kept.offset >= offset)
    if (offset <= this.#nextOffset) return
    this.#nextOffset = offset
    this.#partial = true
  }

  /**
   * Prepares to read the log again from the offset returned. A kept record that does not come again has
   * been compacted away. The timeline keeps its event.
   */
  rewind(): bigint {
    this.#unconfirmed = [...this.#kept.values()].reverse()
    return this.#unconfirmed.at(-1)?.offset ?? this.#nextOffset
  }

  /** Null if the record is no longer kept. */
  fields(offset: bigint): string | null {
    return this.#kept.get(offset)?.fields ?? null
  }

  view(search: string): Omit<LogView, 'id' | 'problem' | 'partition'> {
    const wanted = search.trim().toLowerCase()
    const matching = Array.from(this.#kept.values(), ({ view }) => view).filter(
      ({ type, key, value, backwards }) =>
        wanted === '' ||
        `${type} ${type.replace(/\B[A-Z]/g, ' $&')} ${key} ${value ?? 'tombstone'} ${backwards ? 'backwards' : ''}`
          .toLowerCase()
          .includes(wanted),
    )
    return {
      partial: this.#partial,
      events: this.timeline.events(),
      records: matching.slice(-MAX_SHOWN_RECORDS).reverse(),
      matching: matching.length,
      compacted: this.#compacted,
    }
  }

  /** Every type of key holds its group's id, so a record without it is another group's. */
  #mayBeOwn({ key }: ConsumerRecord): boolean {
    return key?.includes(this.#groupId) ?? true
  }

  #keep(kept: Kept): void {
    this.#kept.set(kept.offset, kept)
    this.#characters += kept.fields.length
    for (const oldest of this.#kept.values()) {
      if (this.#kept.size <= MAX_KEPT_RECORDS && this.#characters <= MAX_KEPT_CHARACTERS) break
      this.#drop(oldest)
      this.#partial = true
    }
  }

  #drop(kept: Kept): boolean {
    if (!this.#kept.delete(kept.offset)) return false
    this.#characters -= kept.fields.length
    return true
  }
}
