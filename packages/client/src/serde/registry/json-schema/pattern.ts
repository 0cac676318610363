// The patterns in registered schemas are mostly written for Java, whose syntax is wider than JavaScript's.

interface Pattern {
  test(text: string): boolean
  /** Ajv takes two patterns with the same text for one. */
  toString(): string
}

const POSIX_CLASSES: Record<string, string> = {
  Alpha: 'A-Za-z',
  Alnum: 'A-Za-z0-9',
  Digit: '0-9',
  XDigit: '0-9A-Fa-f',
  Lower: 'a-z',
  Upper: 'A-Z',
  Punct: '!-\\/:-@\\[-`{-~',
  Graph: '!-~',
  Print: ' -~',
  Blank: ' \\t',
  Space: '\\s',
}
const ANCHORS: Record<string, string> = { A: '^', z: '$', Z: '(?=\\n?$)' }
const ESCAPE_OR_BRACKET = /\\p\{(\w+)\}|\\(.)|[[\]]/gs

/** A pattern that JavaScript cannot express matches everything, so that it refuses no valid value. */
export function compilePattern(pattern: string): Pattern {
  const [prefix = '', flags = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? []
  const source = translated(pattern.slice(prefix.length))
  // The older syntax forgives more, such as a lone brace, but takes an escape that it lacks for a plain letter.
  const needsUnicode = /\\[^\\bBcdDfknrsStuvwW\W\d]/.test(source.replace(/\\x[0-9a-f]{2}|\\\\/gi, ''))
  for (const mode of needsUnicode ? ['u'] : ['u', '']) {
    try {
      return new RegExp(source, flags + mode)
    } catch {
      // The next syntax may take it.
    }
  }
  return { test: () => true, toString: () => pattern }
}

function translated(pattern: string): string {
  let inClass = false
  return pattern.replace(ESCAPE_OR_BRACKET, (token, name?: string, character?: string) => {
    if (name !== undefined) {
      const range = Object.hasOwn(POSIX_CLASSES, name) ? POSIX_CLASSES[name] : undefined
      if (range === undefined) return token
      return inClass ? range : `[${range}]`
    }
    if (character === undefined) {
      inClass = token === '['
      return token
    }
    // Java lets any punctuation be escaped.
    if (/[ -/:-@[-`{-~]/.test(character)) return `\\x${character.charCodeAt(0).toString(16)}`
    return ANCHORS[character] ?? token
  })
}
