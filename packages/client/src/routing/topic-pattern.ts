/** Whether dot-separated words match a pattern in which `*` is one word and `#` is any number, or none. */
export function matchesPattern(pattern: readonly string[], words: readonly string[]): boolean {
  let patternAt = 0
  let wordAt = 0
  // Only the last `#` ever needs to take more words, which keeps the work at patterns times words.
  let hashAt = -1
  let hashEnd = 0
  while (wordAt < words.length) {
    const part = pattern[patternAt]
    if (part === '#') {
      hashAt = patternAt++
      hashEnd = wordAt
    } else if (part === '*' || part === words[wordAt]) {
      patternAt++
      wordAt++
    } else if (hashAt < 0) return false
    else {
      patternAt = hashAt + 1
      wordAt = ++hashEnd
    }
  }
  return pattern.slice(patternAt).every((part) => part === '#')
}

export function wordsOf(routingKey: string): string[] {
  return routingKey === '' ? [] : routingKey.split('.')
}
