// Parsers for the values of flags. Commander puts the flag before their messages.
import { MAX_INT32, MAX_OFFSET, topicNameProblem } from '@tidemark/shared'
import { InvalidArgumentError } from 'commander'

const UNIT_MS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }
const TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d(?::?\d\d)?)?)?$/i

/** The examples at the end of a command's help. */
export function examples(...commands: string[]): string {
  return `\nExamples:\n${commands.map((command) => `  tidemark ${command}`).join('\n')}`
}

export function wholeNumber(min: number, max: number = MAX_INT32): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text)
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`)
  }
}

export function offset(text: string): bigint {
  if (/^\d+$/.test(text) && BigInt(text) <= MAX_OFFSET) return BigInt(text)
  throw new InvalidArgumentError(`Give a whole number from 0 to ${MAX_OFFSET}.`)
}

export function distance(text: string): bigint {
  if (/^[+-]?\d+$/.test(text)) return BigInt(text)
  throw new InvalidArgumentError('Give a whole number, such as -100 or 5.')
}

export function name(text: string): string {
  if (text !== '') return text
  throw new InvalidArgumentError('It must not be empty.')
}

export function topicName(text: string): string {
  const problem = topicNameProblem(text)
  if (problem === null) return text
  throw new InvalidArgumentError(`That is not a topic name: ${problem}.`)
}

/** Milliseconds from `90s`, `1h30m` or ISO 8601's `PT1H30M`. */
export function duration(text: string): number {
  const plain = text.toLowerCase().replace(/^p(\d+d)?(?:t|$)/, '$1')
  const parts = [...plain.matchAll(/(\d+(?:\.\d+)?)(ms|s|m|h|d)/gy)]
  const total = parts.reduce((sum, [, n, unit]) => sum + Number(n) * UNIT_MS[unit as keyof typeof UNIT_MS], 0)
  if (total >= 1 && parts.map(([part]) => part).join('') === plain) return Math.round(total)
  throw new InvalidArgumentError('Give a duration with its unit, such as 500ms, 90s, 1h30m, 7d or PT1H.')
}

/** A duration that a timer can hold. */
export function interval(text: string): number {
  if (duration(text) <= UNIT_MS.d) return duration(text)
  throw new InvalidArgumentError('Give a day or less.')
}

/** Milliseconds since the epoch from ISO 8601. A time without a zone is in UTC, as in Kafka's tools. */
export function time(text: string): number {
  const [, day, clock = '00:00', zone = 'Z'] = TIME.exec(text) ?? []
  const fullZone = zone
    .toUpperCase()
    .replace(/^(.\d\d):?(\d\d)?$/, (_, hours, minutes = '00') => `${hours}:${minutes}`)
  const timestampMs = Date.parse(`${day}T${clock}${fullZone}`)
  // Date takes 30 February for a day in March.
  if (day !== undefined && timestampMs >= 0 && new Date(day).toISOString().startsWith(day)) return timestampMs
  throw new InvalidArgumentError('Give a time such as 2025-03-01T09:30:00Z or 2025-03-01T10:30+01:00.')
}

/** For a flag that may be given several times. */
export function each<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [...earlier, parse(text)]
}

/** For a flag that may be given several times, or with commas. */
export function list<T>(parse: (text: string) => T): (text: string, earlier?: T[]) => T[] {
  return (text, earlier = []) => [
    ...new Set([...earlier, ...text.split(',').map((item) => parse(item.trim()))]),
  ]
}

/** Splits `NAME=VALUE` at its first equals sign. */
export function assignment(text: string): [name: string, value: string] {
  const at = text.indexOf('=')
  if (at > 0) return [text.slice(0, at), text.slice(at + 1)]
  throw new InvalidArgumentError('Give NAME=VALUE.')
}

/** The time that long before now. */
export function ago(text: string): number {
  return Math.max(0, Date.now() - duration(text))
}

/** An end of a log, a time, or a duration before now. */
export function logPoint(text: string): 'earliest' | 'latest' | { timestampMs: number } {
  if (text === 'earliest' || text === 'latest') return text
  if (/^\d{4}-/.test(text)) return { timestampMs: time(text) }
  if (/^(P|\d.*[a-z]$)/i.test(text)) return { timestampMs: ago(text) }
  throw new InvalidArgumentError(
    'Give earliest, latest, a time such as 2025-03-01T09:30Z or a duration such as 15m.',
  )
}
