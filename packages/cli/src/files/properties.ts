import { Properties } from 'properties-file/parser'
import { decodeLoosely, lineError, NOT_TEXT } from './text.ts'

export interface Property {
  value: string
  line: number
}

/** What people bring from INI files and from code, and Java would take for a setting. */
const FOREIGN_COMMENT = /^(;|\/\/|\[.*\]$)/

/**
 * Reads Java's properties format. Names are put in lower case, and values lose surrounding space, as Kafka's
 * do. A comment may be in any encoding. No message quotes the file, since any line may hold a password.
 */
export function parseProperties(
  source: string,
  bytes: Buffer,
  warn: (message: string) => void,
): Map<string, Property> {
  const properties = new Map<string, Property>()
  for (const node of new Properties(tidy(source, decodeLoosely(bytes))).nodes) {
    if (node.type !== 'property') continue
    const line = node.startingLineNumber
    const name = node.key.trim().toLowerCase()
    const value = node.value.trim()
    if (name.startsWith('-----') || (value.includes('-----BEGIN ') && !value.includes('-----END ')))
      throw lineError(
        source,
        line,
        'PEM text follows its NAME=, with a backslash after each line but the last',
      )
    if (!/^[\w.-]+$/.test(name))
      throw lineError(source, line, 'expected NAME=VALUE, with a plain name such as security.protocol')
    const earlier = properties.get(name)
    if (earlier !== undefined && earlier.value !== value)
      warn(`${source}, line ${line}: this replaces the setting of line ${earlier.line}`)
    properties.set(name, { value, line })
  }
  return properties
}

/** Empties the comments. A line that continues another is never one, whatever it starts with. */
function tidy(source: string, text: string): string {
  let continues = false
  const lines = text.split('\n').map((written, index) => {
    // A space after a continuing backslash cannot be seen, and would cut the value short.
    const line = written.trim()
    if (!continues && (/^[#!]/.test(line) || FOREIGN_COMMENT.test(line))) return ''
    if (/[\0\uFFFD]/.test(line)) throw lineError(source, index + 1, NOT_TEXT)
    continues = /(?<!\\)(\\\\)*\\$/.test(line)
    return line
  })
  return lines.join('\n')
}
