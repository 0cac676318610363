import { type CoordinatorRecord, partitionKey, ZERO_UUID } from '@tidemark/shared'
import { counted, digits } from '../terminal/numbers.ts'
import { line } from './record-text.ts'
import type { TimelineEvent } from './view.ts'

/** Of each kind, so that routine commits do not push out a rebalance or a backwards commit. */
export const MAX_EVENTS = 100
/** How many of one request's partitions an event names. */
const MAX_NAMED = 3

type Kind = TimelineEvent['kind']

interface Entry {
  readonly offset: bigint
  readonly atMs: number
  readonly kind: Kind
  readonly parts: string[]
  unnamed: number
}

export interface RecordPlace {
  offset: bigint
  timestampMs: number
}

/** Turns one group's records, given in log order, into rebalances and commits. */
export class Timeline {
  readonly #entries: Record<Kind, Entry[]> = { commit: [], backwards: [], rebalance: [], removal: [] }
  readonly #commits = new Map<string, { offset: bigint; topicId: string }>()
  /** Client ids by member id. Null until a record has listed a classic group's members. */
  #classicMembers: Map<string, string> | null = null
  #generation: number | null = null
  readonly #members = new Map<string, string>()

  /** Returns whether the record is a commit that went backwards. */
  add(record: CoordinatorRecord, place: RecordPlace): boolean {
    if (record.type === 'OffsetCommit') return this.#commit(record, place)
    const text = this.#membership(record)
    if (text !== null)
      this.#note(record.value === null && !('memberId' in record.key) ? 'removal' : 'rebalance', text, place)
    return false
  }

  /** Newest first. */
  events(): TimelineEvent[] {
    return Object.values(this.#entries)
      .flat()
      .sort((a, b) => Number(b.offset - a.offset))
      .map(({ offset, atMs, kind, parts, unnamed }) => ({
        offset: String(offset),
        atMs,
        kind,
        text: parts.join('; ') + (unnamed > 0 ? `; and ${digits(unnamed)} more` : ''),
      }))
  }

  #commit({ key, value }: CoordinatorRecord & { type: 'OffsetCommit' }, place: RecordPlace): boolean {
    const name = partitionKey(key)
    const before = this.#commits.get(name)
    if (value === null) {
      this.#commits.delete(name)
      this.#note('removal', `the offset of ${name}`, place)
      return false
    }
    this.#commits.set(name, { offset: value.offset, topicId: value.topicId })
    const from = before !== undefined && !isAnotherTopic(before.topicId, value.topicId) ? before.offset : null
    const backwards = from !== null && value.offset < from
    const move = from === null || from === value.offset ? 'at' : `${digits(from)} →`
    this.#note(backwards ? 'backwards' : 'commit', `${name}: ${move} ${digits(value.offset)}`, place)
    return backwards
  }

  #membership(record: CoordinatorRecord): string | null {
    switch (record.type) {
      case 'GroupMetadata':
        return this.#classicGeneration(record)
      case 'ConsumerGroupMetadata':
        return record.value === null ? 'the consumer group' : `group epoch ${record.value.epoch}`
      case 'ConsumerGroupMemberMetadata': {
        const { memberId } = record.key
        const known = this.#members.get(memberId)
        if (record.value === null) {
          this.#members.delete(memberId)
          return `${known ?? memberId} left`
        }
        this.#members.set(memberId, record.value.clientId)
        return `${record.value.clientId} ${known === undefined ? 'subscribed' : 'changed its settings'}`
      }
      default:
        return null
    }
  }

  #classicGeneration({ value }: CoordinatorRecord & { type: 'GroupMetadata' }): string | null {
    const [before, generation] = [this.#classicMembers, this.#generation]
    const after = new Map(value?.members.map(({ memberId, clientId }) => [memberId, clientId]))
    this.#classicMembers = after
    this.#generation = value?.generation ?? null
    if (value === null) return 'the classic group'
    function missing(from: Map<string, string>, others: Map<string, string>, verb: string): string[] {
      const names = [...from].filter(([memberId]) => !others.has(memberId)).map(([, clientId]) => clientId)
      return names.length === 0 ? [] : [`${names.join(', ')} ${verb}`]
    }
    const changes =
      before === null ? [] : [...missing(after, before, 'joined'), ...missing(before, after, 'left')]
    // Kafka also writes this record when it creates a group, and when nothing but a detail changes.
    if (value.generation === 0 || (value.generation === generation && changes.length === 0)) return null
    return [`generation ${value.generation}, ${counted(after.size, 'member')}`, ...changes].join('; ')
  }

  /** The records of one request share a timestamp, and become one event. */
  #note(kind: Kind, text: string, { offset, timestampMs }: RecordPlace): void {
    const entries = this.#entries[kind]
    const last = entries.at(-1)
    if (last?.atMs !== timestampMs)
      entries.push({ offset, atMs: timestampMs, kind, parts: [line(text)], unnamed: 0 })
    else if (last.parts.length < MAX_NAMED) last.parts.push(line(text))
    else last.unnamed++
    if (entries.length > MAX_EVENTS) entries.shift()
  }
}

/** Older brokers and clients leave the id zero, which says nothing. */
function isAnotherTopic(before: string, after: string): boolean {
  return before !== after && before !== ZERO_UUID && after !== ZERO_UUID
}
