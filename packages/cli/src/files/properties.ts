import { Properties } from 'properties-file/parser'
import { lineError } from './text.ts'

export interface Property {
  value: string
  line: number
}

/**
 * Reads Java's properties format. Names are put in lower case, and values lose surrounding space, as Kafka's
 * do. No message quotes a value, since it may be a password.
 */
export function parseProperties(
  source: string,
  text: string,
  warn: (message: string) => void,
): Map<string, Property> {
  const properties = new Map<string, Property>()
  // A space after a continuing backslash cannot be seen, and would cut the value short.
  const tidy = text.replace(/^[^\S\n]+|[^\S\n]+$/gm, '').replace(/^(?=;|\/\/|\[.*\]$)/gm, '#')
  for (const node of new Properties(tidy).nodes) {
    if (node.type !== 'property') continue
    const line = node.startingLineNumber
    const name = node.key.trim().toLowerCase()
    if (!/^[\w.-]+$/.test(name))
      throw lineError(source, line, 'expected NAME=VALUE, with a plain name such as security.protocol')
    const value = node.value.trim()
    const earlier = properties.get(name)
    if (earlier !== undefined && earlier.value !== value)
      warn(`${source}, line ${line}: this replaces the setting of line ${earlier.line}`)
    properties.set(name, { value, line })
  }
  return properties
}
