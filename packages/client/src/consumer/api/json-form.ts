function toJSON(this: object): object {
  const entries = Object.entries(this)
  return Object.fromEntries(entries.map(([name, it]) => [name, typeof it === 'bigint' ? String(it) : it]))
}

/** Lets `JSON.stringify` write the object's bigints, as decimal text. Comparing and listing its fields are unaffected. */
export function withJsonForm<T extends object>(value: T): T {
  return Object.defineProperty(value, 'toJSON', { value: toJSON, configurable: true })
}
