const INSPECT = Symbol.for('nodejs.util.inspect.custom')
const WATCH = Symbol('watch')
const FIELDS = ['topic', 'partition', 'offset', 'timestampMs', 'key', 'value', 'headers']

type Fields = Record<string, unknown>
type Watched = { readonly [WATCH]: RecordWatch }

// The accessors are shared. V8 keeps them in its old generation, where a closure over a record would hold the
// record's whole frame until the next full collection.
const ACCESSORS = FIELDS.map((name): [string, PropertyDescriptor] => [
  name,
  {
    get(this: Watched): unknown {
      return this[WATCH].use().fields[name]
    },
    set(this: Watched, next: unknown): void {
      Reflect.set(this[WATCH].use().record, name, next)
    },
  },
])

const INSPECTOR: PropertyDescriptor = {
  configurable: true,
  value(this: Watched): object {
    return this[WATCH].use().record
  },
}

/** Notices the first use of a record. Until then its fields are accessors, and afterwards plain again. */
export class RecordWatch {
  used = false
  readonly record: object
  readonly fields: Fields
  #watching: boolean

  constructor(record: unknown) {
    // A program may have put anything into its array.
    this.record = typeof record === 'object' && record !== null ? record : {}
    this.fields = { ...this.record }
    this.#watching =
      FIELDS.every((name) => name in this.fields) &&
      Reflect.defineProperty(this.record, WATCH, { value: this, configurable: true })
    if (!this.#watching) return
    Reflect.defineProperty(this.record, INSPECT, INSPECTOR)
    for (const [name, accessor] of ACCESSORS) Reflect.defineProperty(this.record, name, accessor)
  }

  use(): this {
    this.used = true
    this.end()
    return this
  }

  end(): void {
    if (!this.#watching) return
    this.#watching = false
    for (const name of FIELDS)
      Reflect.defineProperty(this.record, name, { value: this.fields[name], writable: true })
    Reflect.deleteProperty(this.record, INSPECT)
    Reflect.deleteProperty(this.record, WATCH)
  }
}
