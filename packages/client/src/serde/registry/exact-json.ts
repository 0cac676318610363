// JSON in which an integer that a number cannot hold is a bigint. Before Node 22 a reviver does not see the
// digits and a replacer cannot give any, so they pass through `JSON` in a string with a mark that no data has.

const LONG_DIGITS = /(?<![\d."])\d{16}/
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g
/** Converting digits takes more than linear time, and Java's parser stops at the same length. */
const INTEGER = /^-?\d{1,1000}$/

let madeMark: string | undefined

/** Made on first use, so that loading the client does not load `node:crypto`. */
function mark(): string {
  madeMark ??= process.getBuiltinModule('node:crypto').randomUUID()
  return madeMark
}

/** `rounded` is what `JSON.parse` gives, if the caller has it already. */
export function parseExact(text: string, rounded: unknown = JSON.parse(text)): unknown {
  if (!LONG_DIGITS.test(text)) return rounded
  const marked = text.replace(STRING_OR_NUMBER, (token) =>
    INTEGER.test(token) && !Number.isSafeInteger(Number(token)) ? `"${mark()}${token}"` : token,
  )
  return JSON.parse(marked, (_, value) =>
    typeof value === 'string' && value.startsWith(mark()) ? BigInt(value.slice(mark().length)) : value,
  )
}

export function stringifyExact(data: unknown): string | undefined {
  let marked = false
  const text: string | undefined = JSON.stringify(data, (_, value) => {
    if (typeof value !== 'bigint') return value
    marked = true
    return mark() + value
  })
  return marked ? text?.replace(new RegExp(`"${mark()}(-?\\d+)"`, 'g'), '$1') : text
}
