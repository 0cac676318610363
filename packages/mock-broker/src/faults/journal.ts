import { checkOptions, type ErrorCodeName, errorName } from '@tidemark/shared'
import * as v from 'valibot'
import { ClusterEvent } from '../cluster/event.ts'
import { type MockRequest, matchEntries, matches, type RequestMatch } from './request-match.ts'

/** A request and what became of it. Bodies are not kept, so the journal holds no record and no password. */
export interface JournalEntry extends MockRequest {
  /** Counts the cluster's requests from 1, so a gap at the start shows what the journal has dropped. */
  readonly sequence: number
  /** `'unanswered'` covers `acks=0` and a connection that closed first. */
  readonly outcome: 'pending' | 'answered' | 'unanswered'
  /** The distinct errors anywhere in the response. */
  readonly errors: readonly ErrorCodeName[]
  /** Whether a fault or a hold caught it. */
  readonly intercepted: boolean
}

export type OpenEntry = { -readonly [Field in keyof JournalEntry]: JournalEntry[Field] }

/** One request can name a great many topics or groups, so a count of requests does not bound the journal. */
const MAX_NAME_BYTES = 32 * 1024 * 1024
const NAME_OVERHEAD_BYTES = 24

const matchSchema = v.strictObject(matchEntries)

/** The latest requests, in the order they began. */
export class Journal {
  /** A request began or ended. */
  readonly changed = new ClusterEvent<[]>()
  readonly #capacity: number
  readonly #kept: OpenEntry[] = []
  #nameBytes = 0
  #count = 0

  constructor(capacity: number) {
    this.#capacity = capacity
  }

  begin(request: MockRequest, intercepted: boolean): OpenEntry {
    const entry: OpenEntry = {
      sequence: this.#count + 1,
      ...request,
      outcome: 'pending',
      errors: [],
      intercepted,
    }
    this.#kept.push(entry)
    this.#nameBytes += nameBytesOf(entry)
    while (this.#kept.length > this.#capacity || this.#nameBytes > MAX_NAME_BYTES)
      this.#nameBytes -= nameBytesOf(this.#kept.shift() as OpenEntry)
    this.#count++
    this.changed.emit()
    return entry
  }

  end(entry: OpenEntry, answered: boolean, response?: unknown): void {
    entry.outcome = answered ? 'answered' : 'unanswered'
    if (this.#capacity > 0) collectErrors(response, entry.errors as ErrorCodeName[])
    this.changed.emit()
  }

  entries(match: RequestMatch): JournalEntry[] {
    checkOptions('requests', matchSchema, match)
    return this.#kept
      .filter((entry) => matches(match, entry))
      .map((entry) => ({ ...entry, errors: [...entry.errors] }))
  }
}

function nameBytesOf({ topics, groupIds }: MockRequest): number {
  let bytes = 0
  for (const name of topics) bytes += name.length + NAME_OVERHEAD_BYTES
  for (const name of groupIds) bytes += name.length + NAME_OVERHEAD_BYTES
  return bytes
}

function collectErrors(message: unknown, into: ErrorCodeName[]): void {
  if (typeof message !== 'object' || message === null || ArrayBuffer.isView(message)) return
  if (Array.isArray(message)) {
    for (const item of message) collectErrors(item, into)
    return
  }
  for (const field in message) {
    const value = (message as Record<string, unknown>)[field]
    if (typeof value === 'object') {
      if (field !== 'records') collectErrors(value, into)
    } else if (value && (field === 'errorCode' || field === 'partitionErrorCode')) {
      const name = errorName(value as number)
      if (!into.includes(name)) into.push(name)
    }
  }
}
