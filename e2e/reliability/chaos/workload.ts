// What the chaos run writes, and the groups that read it.

export const TOPIC = 'chaos'
export const PARTITIONS = 12
/** A record's key is its id modulo this. */
export const KEYS = 1000

/** What a group promises, and so what its ledger is checked for. */
export interface Promises {
  delivery: 'at-least-once' | 'at-most-once'
  order: 'partition' | 'key' | 'none'
}

export const GROUPS = {
  'push-key-classic': { delivery: 'at-least-once', order: 'key' },
  'push-key-consumer': { delivery: 'at-least-once', order: 'key' },
  'push-unordered-consumer': { delivery: 'at-least-once', order: 'none' },
  'push-batch-eager': { delivery: 'at-least-once', order: 'partition' },
  'pull-classic': { delivery: 'at-least-once', order: 'partition' },
  // A handler that was frozen ends after the new owner has gone on, and nobody else was given its records.
  'push-at-most-once': { delivery: 'at-most-once', order: 'none' },
} as const satisfies Record<string, Promises>

export type GroupId = keyof typeof GROUPS
export const GROUP_IDS = Object.keys(GROUPS) as GroupId[]

export const SESSION_TIMEOUT_MS = 6000
/** Shorter than a broker's freeze, so that requests end with an unknown outcome. */
export const REQUEST_TIMEOUT_MS = 5000

const textFor = (id: number): string => `${id}.`.padEnd(100, String(id % 10))

export function recordFor(id: number): { topic: string; key: string; value: string } {
  return { topic: TOPIC, key: String(id % KEYS), value: textFor(id) }
}

/** Throws unless the value is one that `recordFor` makes. */
export function idOf(value: Buffer | string | null | undefined): number {
  const text = String(value)
  const id = Number.parseInt(text, 10)
  if (text !== textFor(id)) throw new Error(`A record has a damaged value: ${text}`)
  return id
}
