// JSON in which an integer that a number cannot hold is a bigint. Before Node 22 a reviver does not see the
// digits and a replacer cannot give any, so they pass through `JSON` in a string with a mark that no data has.
import { randomUUID } from 'node:crypto'

const MARK = randomUUID()
const MARKED = new RegExp(`"${MARK}(-?\\d+)"`, 'g')
const LONG_DIGITS = /(?<![\d."])\d{16}/
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g
/** Converting digits takes more than linear time, and Java's parser stops at the same length. */
const INTEGER = /^-?\d{1,1000}$/

/** `rounded` is what `JSON.parse` gives, if the caller has it already. */
export function parseExact(text: string, rounded: unknown = JSON.parse(text)): unknown {
  if (!LONG_DIGITS.test(text)) return rounded
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    INTEGER.test(token) && !Number.isSafeInteger(Number(token)) ? `"${MARK}${token}"` : token,
  )
  return JSON.parse(marked, (_, value) =>
    typeof value === 'string' && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value,
  )
}

export function stringifyExact(data: unknown): string | undefined {
  const text: string | undefined = JSON.stringify(data, (_, value) =>
    typeof value === 'bigint' ? MARK + value : value,
  )
  return text?.replace(MARKED, '$1')
}
