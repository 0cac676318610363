// Ids that a broker makes up. Requests are written, and answers compared, in stand-ins that both brokers share.
import { ZERO_UUID } from '@tidemark/shared'

const RANDOM_SUFFIX = /^(.*)-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/
/** Producer ids from here up are never handed out, and stand for themselves. */
export const UNKNOWN_PRODUCER = 9_000_000_000n

/** One broker's ids. Each is named after the order in which that broker first showed it. */
export class StandIns {
  readonly #standIns = new Map<string, unknown>()
  readonly #originals = new Map<string, unknown>()
  readonly #counts = new Map<string, number>()

  /** Notes the topic ids that an answer gives beside their names. */
  learnTopics(answer: unknown): void {
    if (typeof answer !== 'object' || answer === null || Buffer.isBuffer(answer)) return
    const { name, topicId } = answer as { name?: unknown; topicId?: unknown }
    if (name && typeof topicId === 'string' && topicId !== ZERO_UUID)
      this.#name('text', topicId, `id of ${name}`, (count) => `id ${count} of ${name}`)
    for (const part of Object.values(answer)) this.learnTopics(part)
  }

  /** A topic was made again, and counts as the same one. */
  replaceTopicId(before: string, after: string): void {
    const standIn = this.#standIns.get(`text ${before}`)
    if (standIn === undefined) return
    this.#standIns.set(`text ${after}`, standIn)
    this.#originals.set(`text ${standIn}`, after)
  }

  /** The stand-in for the value of a field of an answer. */
  standIn(field: string, value: unknown): unknown {
    if (typeof value === 'string') {
      const prefix = RANDOM_SUFFIX.exec(value)?.[1]
      if (prefix !== undefined) return this.#name('text', value, prefix, (count) => `${prefix}#${count}`)
      return this.#standIns.get(`text ${value}`) ?? value
    }
    const kind = kindOf(field)
    if (kind === 'producer' && Number(value) > 0 && Number(value) < UNKNOWN_PRODUCER)
      return this.#name(kind, value, kind, BigInt)
    return kind === 'session' && value !== 0 ? this.#name(kind, value, kind, Number) : value
  }

  /** A request with this broker's ids. A function in it is called with the translation of producer ids. */
  original(value: unknown, field = ''): unknown {
    if (typeof value === 'function') return value((id: bigint) => this.original(id, 'producerId'))
    if (Array.isArray(value)) return value.map((item) => this.original(item, field))
    if (typeof value !== 'object') return this.#originals.get(`${kindOf(field)} ${value}`) ?? value
    if (value === null || Buffer.isBuffer(value)) return value
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, this.original(part, key)]))
  }

  #name(kind: string, value: unknown, series: string, make: (count: number) => unknown): unknown {
    const known = this.#standIns.get(`${kind} ${value}`)
    if (known !== undefined) return known
    const count = (this.#counts.get(series) ?? 0) + 1
    const standIn = make(count)
    this.#counts.set(series, count)
    this.#standIns.set(`${kind} ${value}`, standIn)
    this.#originals.set(`${kind} ${standIn}`, value)
    return standIn
  }
}

function kindOf(field: string): 'producer' | 'session' | 'text' {
  if (/producerId(Filters)?$/i.test(field)) return 'producer'
  return field === 'sessionId' ? 'session' : 'text'
}
