import { type CoordinatorRecord, partitionKey, ZERO_UUID } from '@tidemark/shared'
import { counted, digits } from '../terminal/numbers.ts'
import { line } from './record-text.ts'
import type { TimelineEvent } from './view.ts'

/** Of each kind, so that routine commits do not push out a rebalance or a backwards commit. */
export const MAX_EVENTS = 100
/** The partitions and members in all events of one kind. The newest event is kept whole, whatever its size. */
const MAX_PARTS = 20_000
/** The same for routine commits, while no page has the group open. */
const MAX_RESTING_PARTS = 500
/** How many parts an event's text names. The page asks for the others when the event is opened. */
const MAX_NAMED = 3
const MAX_NAME_LENGTH = 200

type Kind = TimelineEvent['kind']

interface Entry {
  readonly offset: bigint
  readonly atMs: number
  readonly kind: Kind
  readonly parts: string[]
}

/** Members often share a client id, so `detail` has the end of the member id, and the host. */
interface Member {
  readonly name: string
  readonly detail: string
}

export interface RecordPlace {
  offset: bigint
  timestampMs: number
}

/** Turns one group's records, given in log order, into rebalances and commits. */
export class Timeline {
  /** The offset after the last record that it took. */
  nextOffset = 0n
  readonly #entries: Record<Kind, Entry[]> = { commit: [], backwards: [], rebalance: [], removal: [] }
  readonly #commits = new Map<string, { offset: bigint; topicId: string }>()
  /** The offsets of the records behind the newest backwards commits. */
  readonly #backwards = new Set<bigint>()
  /** By member id. Null until a record has listed a classic group's members. */
  #classicMembers: Map<string, Member> | null = null
  #generation: number | null = null
  readonly #members = new Map<string, Member>()

  /** Returns whether the record is a commit that went backwards. A record that it has seen adds no event. */
  add(record: CoordinatorRecord, place: RecordPlace): boolean {
    if (place.offset < this.nextOffset) return this.#backwards.has(place.offset)
    this.nextOffset = place.offset + 1n
    if (record.type === 'OffsetCommit') return this.#commit(record, place)
    const kind = record.value === null && !('memberId' in record.key) ? 'removal' : 'rebalance'
    for (const text of this.#membership(record)) this.#note(kind, text, place)
    return false
  }

  /** Newest first. */
  events(): TimelineEvent[] {
    return Object.values(this.#entries)
      .flat()
      .sort((a, b) => Number(b.offset - a.offset))
      .map(({ offset, atMs, kind, parts }) => ({
        offset: String(offset),
        atMs,
        kind,
        text: parts.slice(0, MAX_NAMED).join(kind === 'rebalance' ? '\n' : '; '),
        more: Math.max(0, parts.length - MAX_NAMED),
      }))
  }

  /** What the text of the event at `offset` leaves out. Null if the event is no longer kept. */
  parts(offset: bigint): string[] | null {
    const entries = Object.values(this.#entries).flat()
    return entries.find((entry) => entry.offset === offset)?.parts.slice(MAX_NAMED) ?? null
  }

  /** Keeps fewer routine commits. */
  shrink(): void {
    trim(this.#entries.commit, MAX_RESTING_PARTS)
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
    if (backwards) this.#backwards.add(place.offset)
    const [oldest = 0n] = this.#backwards
    if (this.#backwards.size > MAX_PARTS) this.#backwards.delete(oldest)
    const move = from === null || from === value.offset ? 'at' : `${digits(from)} →`
    this.#note(backwards ? 'backwards' : 'commit', `${name}: ${move} ${digits(value.offset)}`, place)
    return backwards
  }

  #membership(record: CoordinatorRecord): string[] {
    switch (record.type) {
      case 'GroupMetadata':
        return this.#classicGeneration(record)
      case 'ConsumerGroupMetadata':
        return [record.value === null ? 'the consumer group' : `group epoch ${record.value.epoch}`]
      case 'ConsumerGroupMemberMetadata': {
        const { memberId } = record.key
        const known = this.#members.get(memberId)
        if (record.value === null) {
          this.#members.delete(memberId)
          return [known ? did(known, 'left') : `member ${ending(memberId)} left`]
        }
        const member = memberOf({ ...record.value, memberId })
        this.#members.set(memberId, member)
        return [did(member, known === undefined ? 'subscribed' : 'changed its settings')]
      }
      default:
        return []
    }
  }

  #classicGeneration({ value }: CoordinatorRecord & { type: 'GroupMetadata' }): string[] {
    const [before, generation] = [this.#classicMembers, this.#generation]
    const after = new Map(
      value?.members.map((member) => [
        member.memberId,
        memberOf({ ...member, instanceId: member.groupInstanceId }),
      ]),
    )
    this.#classicMembers = after
    this.#generation = value?.generation ?? null
    if (value === null) return ['the classic group']
    const missing = (from: Map<string, Member>, others: Map<string, Member>, verb: string): string[] =>
      [...from].flatMap(([memberId, member]) => (others.has(memberId) ? [] : did(member, verb)))
    const changes =
      before === null ? [] : [...missing(before, after, 'left'), ...missing(after, before, 'joined')]
    // Kafka also writes this record when it creates a group, and when nothing but a detail changes.
    if (value.generation === 0 || (value.generation === generation && changes.length === 0)) return []
    return [`generation ${value.generation}, ${counted(after.size, 'member')}`, ...changes]
  }

  /** The records of one request share a timestamp, and become one event. */
  #note(kind: Kind, text: string, { offset, timestampMs }: RecordPlace): void {
    const entries = this.#entries[kind]
    const last = entries.at(-1)
    if (last?.atMs === timestampMs && last.parts.length < MAX_PARTS) {
      last.parts.push(line(text))
      return
    }
    entries.push({ offset, atMs: timestampMs, kind, parts: [line(text)] })
    trim(entries, MAX_PARTS)
  }
}

function trim(entries: Entry[], maxParts: number): void {
  let parts = entries.reduce((sum, entry) => sum + entry.parts.length, 0)
  while (entries.length > MAX_EVENTS || (parts > maxParts && entries.length > 1))
    parts -= entries.shift()?.parts.length ?? 0
}

function memberOf(
  member: Record<'memberId' | 'clientId' | 'clientHost', string> & { instanceId: string | null },
): Member {
  const { memberId, instanceId, clientId, clientHost } = member
  const detail = `…${memberId.slice(-6)} on ${clientHost.replace(/^\//, '')}`
  return { name: ending(instanceId || clientId || 'a member'), detail }
}

function did({ name, detail }: Member, verb: string): string {
  return `${name} ${verb} (${detail})`
}

function ending(name: string): string {
  return name.length > MAX_NAME_LENGTH ? `…${name.slice(-MAX_NAME_LENGTH)}` : name
}

/** Older brokers and clients leave the id zero, which says nothing. */
function isAnotherTopic(before: string, after: string): boolean {
  return before !== after && before !== ZERO_UUID && after !== ZERO_UUID
}
