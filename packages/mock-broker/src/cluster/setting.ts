// The types of broker and topic settings, and how their values are read from text.
import { MAX_INT32 } from '@tidemark/shared'

export type SettingValue = number | boolean | string

/** One setting. `kafka` is Kafka's default; `test` replaces it unless the cluster is strict. */
export interface Setting<T extends SettingValue = SettingValue> {
  readonly type: 'boolean' | 'string' | 'int' | 'long' | 'double' | 'list'
  readonly kafka: T
  readonly test?: T
  /** What a value must be, to follow "must be". */
  readonly expected: string
  /** Null if the text is not a legal value. */
  parse(text: string): T | null
}

/** Java's Long.MAX_VALUE, as near as a number gets. */
export const LONG_MAX = 2 ** 63

interface Bounds {
  min?: number
  max?: number
  test?: number
}

function whole(type: 'int' | 'long', limit: number, kafka: number, bounds: Bounds): Setting<number> {
  const { min = 0, max = limit, test } = bounds
  const range = max === LONG_MAX ? `of at least ${formatSetting(min)}` : `from ${min} to ${max}`
  return {
    type,
    kafka,
    test,
    expected: `a whole number ${range}`,
    parse: (text) => (/^[-+]?\d+$/.test(text) && +text >= min && +text <= max ? +text : null),
  }
}

export function int(kafka: number, bounds: Bounds = {}): Setting<number> {
  return whole('int', MAX_INT32, kafka, bounds)
}

export function long(kafka: number, bounds: Bounds = {}): Setting<number> {
  return whole('long', LONG_MAX, kafka, bounds)
}

export function ratio(kafka: number): Setting<number> {
  return {
    type: 'double',
    kafka,
    expected: 'a number from 0 to 1',
    parse: (text) => (text !== '' && +text >= 0 && +text <= 1 ? +text : null),
  }
}

export function flag(kafka: boolean, test?: boolean): Setting<boolean> {
  return {
    type: 'boolean',
    kafka,
    test,
    expected: 'true or false',
    parse: (text) => (/^(true|false)$/i.test(text) ? text.toLowerCase() === 'true' : null),
  }
}

/** The first value is the default. */
export function oneOf<const T extends string>(...values: [T, ...T[]]): Setting<T> {
  return {
    type: 'string',
    kafka: values[0],
    expected: `one of ${values.join(', ')}`,
    parse: (text) => values.find((value) => value === text) ?? null,
  }
}

/** A comma-separated list, kept as text. Without `allowed`, any item passes. */
export function listOf(kafka: string, allowed?: readonly string[]): Setting<string> {
  return {
    type: 'list',
    kafka,
    expected: `a comma-separated list${allowed === undefined ? '' : ` of ${allowed.join(', ')}`}`,
    parse(text): string | null {
      const items = splitList(text)
      return items.every((item) => allowed?.includes(item) ?? true) ? items.join(',') : null
    },
  }
}

export function splitList(text: string): string[] {
  return text === '' ? [] : text.split(',').map((item) => item.trim())
}

/** A value as Kafka prints it. */
export function formatSetting(value: SettingValue): string {
  if (value === LONG_MAX) return '9223372036854775807'
  return typeof value === 'number' && Number.isInteger(value) ? BigInt(value).toString() : String(value)
}
