// The types of broker, topic and group settings, and how Kafka reads and prints their values.
import { MAX_INT32 } from '@tidemark/shared'

export type SettingValue = number | boolean | string

/** Settings by name, as the text that they were given in. */
export type SettingTexts = ReadonlyMap<string, string>

/** One setting. `kafka` is Kafka's default; `test` replaces it unless the cluster is strict. */
export interface Setting<T extends SettingValue | null = SettingValue | null> {
  readonly type: 'boolean' | 'string' | 'int' | 'short' | 'long' | 'double' | 'list' | 'class' | 'password'
  readonly kafka: T
  readonly test?: T
  /** Kafka describes an internal setting only once it has been given. */
  readonly internal?: boolean
  /** What a value must be, to follow "must be". */
  readonly expected: string
  /** Null if the trimmed text is not a legal value. */
  parse(text: string): T | null
}

/** Java's Long.MAX_VALUE, as near as a number gets. */
export const LONG_MAX = 2 ** 63

const WHOLE_BITS = { short: 16, int: 32, long: 64 } as const
const JAVA_DOUBLE = /^[-+]?(?:NaN|Infinity|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?[dDfF]?)$/

interface Bounds {
  min?: number
  max?: number
  test?: number
}

function whole(type: keyof typeof WHOLE_BITS, kafka: number, bounds: Bounds): Setting<number> {
  const bits = WHOLE_BITS[type]
  const { min = -(2 ** (bits - 1)), max = 2 ** (bits - 1) - 1, test } = bounds
  const from = bounds.min === undefined ? '' : ` of at least ${min}`
  return {
    type,
    kafka,
    test,
    expected: `a whole number${max === LONG_MAX ? from : ` from ${min} to ${max}`}`,
    parse(text): number | null {
      if (!/^[-+]?\d+$/.test(text) || +text < min || +text > max) return null
      return BigInt.asIntN(bits, BigInt(text)) === BigInt(text) ? +text + 0 : null
    },
  }
}

export function short(kafka: number, bounds: Bounds = {}): Setting<number> {
  return whole('short', kafka, bounds)
}

export function int(kafka: number, bounds: Bounds = {}): Setting<number> {
  return whole('int', kafka, { max: MAX_INT32, ...bounds })
}

export function long(kafka: number, bounds: Bounds = {}): Setting<number> {
  return whole('long', kafka, bounds)
}

export function double(kafka: number, { min = -Infinity, max = Infinity }: Bounds = {}): Setting<number> {
  return {
    type: 'double',
    kafka,
    expected: max === Infinity ? 'a number' : `a number from ${min} to ${max}`,
    parse(text): number | null {
      const value = Number.parseFloat(text)
      // As in Kafka, NaN is outside no range.
      return JAVA_DOUBLE.test(text) && !(value < min || value > max) ? value : null
    },
  }
}

export function flag(kafka: boolean): Setting<boolean> {
  return {
    type: 'boolean',
    kafka,
    expected: 'true or false',
    parse: (text) => (/^(true|false)$/i.test(text) ? text.toLowerCase() === 'true' : null),
  }
}

/** Any text. */
export function text(kafka: string, type: 'string' | 'class' | 'password' = 'string'): Setting<string> {
  return { type, kafka, expected: 'text', parse: (given) => given }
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

/** Like `oneOf`, in any letter case. */
export function anyCaseOf<const T extends string>(...values: [T, ...T[]]): Setting<T> {
  return {
    ...oneOf(...values),
    parse: (text) => values.find((value) => value.toLowerCase() === text.toLowerCase()) ?? null,
  }
}

/** A comma-separated list, kept as text without its repeats. Without `allowed`, any item but an empty one passes. */
export function listOf(kafka: string, allowed?: readonly string[]): Setting<string> {
  return {
    type: 'list',
    kafka,
    expected: `a comma-separated list${allowed === undefined ? '' : ` of ${allowed.join(', ')}`}`,
    parse(text): string | null {
      const items = [...new Set(splitList(text))]
      return items.every((item) => allowed?.includes(item) ?? item !== '') ? items.join(',') : null
    },
  }
}

/** Narrows a setting to the values that pass `accepts`. */
export function where<T extends SettingValue>(
  setting: Setting<T>,
  expected: string,
  accepts: (value: T) => boolean,
): Setting<T> {
  return {
    ...setting,
    expected,
    parse(text): T | null {
      const value = setting.parse(text)
      return value !== null && accepts(value) ? value : null
    },
  }
}

export function nonEmpty(setting: Setting<string>): Setting<string> {
  return where(setting, `${setting.expected}, and not empty`, (value) => value !== '')
}

/** The same setting without a default. */
export function unset<T extends SettingValue>(setting: Setting<T>): Setting<T | null> {
  return { ...setting, kafka: null }
}

export function internal<T extends SettingValue | null>(setting: Setting<T>): Setting<T> {
  return { ...setting, internal: true }
}

export function splitList(text: string): string[] {
  return text === '' ? [] : text.split(',').map((item) => item.trim())
}

/** A program's value as the text of a setting. */
export function formatSetting(value: SettingValue): string {
  if (value === LONG_MAX) return '9223372036854775807'
  return typeof value === 'number' && Number.isInteger(value) ? BigInt(value).toString() : String(value)
}

/** A setting's value as Kafka prints it once it has read it: the default's, if no text is given. */
export function printSetting(setting: Setting, given?: string): string | null {
  const trimmed = given?.trim()
  const value = trimmed === undefined ? setting.kafka : setting.parse(trimmed)
  if (value === null) return trimmed ?? null
  if (setting.type === 'double') return printDouble(Number(value))
  if (trimmed === undefined) return formatSetting(value)
  if (setting.type === 'long') return BigInt(trimmed).toString()
  return setting.type === 'string' ? trimmed : String(value)
}

function printDouble(value: number): string {
  if (!Number.isFinite(value)) return String(value)
  const size = Math.abs(value)
  const plain = size === 0 || (size >= 1e-3 && size < 1e7)
  const [digits = '', exponent] = (plain ? String(size) : size.toExponential()).split(/e\+?/)
  const sign = value < 0 || Object.is(value, -0) ? '-' : ''
  return `${sign}${digits.includes('.') ? digits : `${digits}.0`}${plain ? '' : `E${exponent}`}`
}
