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

/** Groups whose handler fails as `ailmentOf` says. They retry twice, and then write a dead letter. */
export const RETRYING_GROUPS = {
  'retry-topics': { delivery: 'at-least-once', order: 'none' },
  'retry-in-place': { delivery: 'at-least-once', order: 'key' },
} as const satisfies Record<string, Promises>

export type RetryingGroupId = keyof typeof RETRYING_GROUPS
export const RETRYING_GROUP_IDS = Object.keys(RETRYING_GROUPS) as RetryingGroupId[]

/** A curable record fails until it is cured, and a hopeless one always. */
export type Ailment = 'none' | 'fails-once' | 'fails-twice' | 'curable' | 'hopeless'

/** The divisors share no factor with `KEYS`, so that every key has healthy and failing records. */
export function ailmentOf(id: number): Ailment {
  if (id % 4999 === 4) return 'hopeless'
  if (id % 499 === 3) return 'curable'
  if (id % 199 === 2) return 'fails-twice'
  return id % 53 === 1 ? 'fails-once' : 'none'
}

/** Copies each record to the same partition of `COPIES_TOPIC`, in transactions. */
export const PIPELINE_GROUP = 'pipeline'
export const COPIES_TOPIC = 'chaos-copies'
/** Copies them too, to `ONCE_TOPIC`, with delivery 'exactly-once' in key order. */
export const ONCE_GROUP = 'push-exactly-once'
export const ONCE_TOPIC = 'chaos-once'
/** Some freezes outlast it, so that the broker aborts the transaction of a producer that then wakes. */
export const TRANSACTION_TIMEOUT_MS = 10_000

/** A copy's key names the place of its source. */
export function copyKey(partition: number, offset: bigint): string {
  return `${partition}@${offset}`
}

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
