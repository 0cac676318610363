const INSPECT = Symbol.for('nodejs.util.inspect.custom')

/** Notices the first use of a record. Until then its fields are accessors, and afterwards plain again. */
export class RecordWatch {
  used = false
  readonly #record: object
  #fields: [string, unknown][]

  constructor(record: unknown) {
    // A program may have put anything into its array.
    this.#record = typeof record === 'object' && record !== null ? record : {}
    this.#fields = Object.entries(this.#record)
    const use = <T>(result: T): T => {
      this.used = true
      this.end()
      return result
    }
    for (const [name, value] of this.#fields) {
      const set = (next: unknown): boolean => Reflect.set(use(this.#record), name, next)
      Reflect.defineProperty(this.#record, name, { get: () => use(value), set })
    }
    Reflect.defineProperty(this.#record, INSPECT, { value: () => use(record), configurable: true })
  }

  end(): void {
    if (this.#fields.length > 0) Reflect.deleteProperty(this.#record, INSPECT)
    for (const [name, value] of this.#fields)
      Reflect.defineProperty(this.#record, name, { value, writable: true })
    this.#fields = []
  }
}
