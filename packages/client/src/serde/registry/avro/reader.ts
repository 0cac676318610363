// Schema resolution as Java's reader does it. A part of the writer's schema that the reader's cannot take fails
// only the records that use that part.
import { Input } from './binary.ts'
import { type AvroField, type AvroType, kindOf, spelled, underlying } from './schema.ts'
import { defaultOf } from './writer.ts'

type Read = (input: Input) => unknown

/** The kinds that each kind can also be read as. */
const PROMOTIONS: Record<string, readonly string[]> = {
  int: ['long', 'float', 'double'],
  long: ['float', 'double'],
  float: ['double'],
  string: ['bytes'],
  bytes: ['string'],
}

const PRIMITIVES: Record<string, Read> = {
  null: () => null,
  boolean: (input) => input.bytes[input.take(1)] === 1,
  int: (input) => input.int(),
  long: (input) => input.long(),
  float: (input) => input.bytes.readFloatLE(input.take(4)),
  double: (input) => input.bytes.readDoubleLE(input.take(8)),
  string: (input) => input.string(),
  bytes: (input) => input.copy(Number(input.long())),
}

export function readerOf(writer: AvroType, reader: AvroType): Read {
  return new Resolution().of(writer, reader)
}

class Resolution {
  readonly #records = new Map<AvroType, Map<AvroType, Read>>()
  readonly #refusals = new Set<Read>()

  of(writer: AvroType, reader: AvroType): Read {
    if (kindOf(writer) === 'union') return this.#fromUnion(writer, reader)
    if (kindOf(reader) === 'logical') return this.#toLogical(writer, reader)
    if (kindOf(reader) === 'union') return this.#toUnion(writer, reader)
    if (kindOf(writer) === 'logical') return this.of(writer.underlyingType, reader)
    const [from, to] = [kindOf(writer), kindOf(reader)]
    const isNamesake =
      (to !== 'enum' && to !== 'fixed') || isAlias(writer, reader) || shortName(writer) === shortName(reader)
    if (from === to ? !isNamesake || writer.size !== reader.size : !PROMOTIONS[from]?.includes(to))
      return this.#mismatch(writer, reader)
    if (to === 'record') return this.#records.get(writer)?.get(reader) ?? this.#record(writer, reader)
    if (to === 'array') return arrayReader(this.of(writer.itemsType, reader.itemsType))
    if (to === 'map') return mapReader(this.of(writer.valuesType, reader.valuesType))
    if (to === 'enum') return enumReader(writer, reader)
    if (to === 'fixed') return (input) => input.copy(writer.size)
    if (reader.typeName === 'abstract:long') return customLongReader(reader)
    if (from === to || (to !== 'float' && to !== 'double')) return PRIMITIVES[to] as Read
    const read = PRIMITIVES[from] as Read
    return to === 'float' ? (input) => Math.fround(Number(read(input))) : (input) => Number(read(input))
  }

  #refusal(problem: string): Read {
    const refuse: Read = () => {
      throw new Error(problem)
    }
    this.#refusals.add(refuse)
    return refuse
  }

  #mismatch(writer: AvroType, reader: AvroType): Read {
    return this.#refusal(`it has a ${describe(writer)} where the reader's schema has a ${describe(reader)}`)
  }

  #fromUnion(writer: AvroType, reader: AvroType): Read {
    const branches = writer.types.map((branch) => this.of(branch, reader))
    return (input) => {
      const read = branches[input.int()]
      if (read === undefined) throw new Error('it names a branch that its union does not have')
      return read(input)
    }
  }

  #toLogical(writer: AvroType, reader: AvroType): Read {
    const convert = writer === reader ? undefined : conversion(writer, reader)
    const read = convert ? this.of(writer, writer) : this.of(underlying(writer), reader.underlyingType)
    if (this.#refusals.has(read)) return read
    return convert ? (input) => convert(read(input)) : (input) => reader._fromValue(read(input))
  }

  #toUnion(writer: AvroType, reader: AvroType): Read {
    const branch = this.#branchFor(writer, reader.types)
    if (branch === undefined) return this.#mismatch(writer, reader)
    const read = this.of(writer, branch)
    if (reader.typeName !== 'union:wrapped' || this.#refusals.has(read)) return read
    const name = spelled(branch.branchName)
    return name === branch.branchName
      ? (input) => branch.wrap(read(input))
      : (input) => ({ [name]: read(input) })
  }

  /** The same type comes first, then a record of the same shape, then a promotion. */
  #branchFor(writer: AvroType, branches: readonly AvroType[]): AvroType | undefined {
    const written = underlying(writer)
    const kind = kindOf(written)
    const alike = branches.filter((branch) => kindOf(underlying(branch)) === kind)
    const same =
      alike.find((branch) => underlying(branch).name === written.name) ??
      alike.find((branch) => isAlias(written, underlying(branch)))
    if (same !== undefined) return same
    const fits = (branch: AvroType): boolean => !this.#refusals.has(this.of(writer, branch))
    const shaped = kind === 'record' ? alike.filter(fits) : []
    return (
      shaped.findLast((branch) => shortName(underlying(branch)) === shortName(written)) ??
      shaped[0] ??
      branches.find((branch) => PROMOTIONS[kind]?.includes(kindOf(underlying(branch)))) ??
      branches.find((branch) => kindOf(branch) === 'logical' && conversion(writer, branch))
    )
  }

  #record(writer: AvroType, reader: AvroType): Read {
    const names = reader.fields.map((field) => spelled(field.name))
    const isEscaped = reader.fields.some((field, slot) => field.name !== names[slot])
    /** A slot of -1 drops the value. */
    const steps: { slot: number; read: Read }[] = []
    const readRecord: Read = (input) => {
      const values = new Array<unknown>(names.length)
      for (const { slot, read } of steps) {
        const value = read(input)
        if (slot >= 0) values[slot] = value
      }
      if (isEscaped) return Object.fromEntries(names.map((name, slot) => [name, values[slot]]))
      return new reader.recordConstructor(...values)
    }
    // A record may contain itself, so it is known before its fields are.
    const known = this.#records.get(writer) ?? new Map<AvroType, Read>()
    this.#records.set(writer, known.set(reader, readRecord))
    for (const { name, type } of writer.fields) {
      const slot = slotOf(name, writer, reader)
      steps.push({ slot, read: this.of(type, reader.fields[slot]?.type ?? type) })
    }
    for (const [slot, field] of reader.fields.entries())
      if (!steps.some((step) => step.slot === slot)) steps.push({ slot, read: this.#default(field) })
    if (steps.some(({ read }) => this.#refusals.has(read))) this.#refusals.add(readRecord)
    return readRecord
  }

  /** Decodes the default anew for each record, so that no two share an object. */
  #default(field: AvroField): Read {
    const bytes = defaultOf(field)
    if (bytes === undefined)
      return this.#refusal(
        `it lacks the field ${spelled(field.name)}, which has no valid default in the reader's schema`,
      )
    const read = this.of(field.type, field.type)
    return () => read(new Input(bytes))
  }
}

function slotOf(name: string, writer: AvroType, { fields }: AvroType): number {
  const isUnwritten = (field: AvroField): boolean => !writer.fields.some((other) => other.name === field.name)
  const renamed = fields.findIndex((field) => field.aliases.includes(name) && isUnwritten(field))
  return renamed >= 0 ? renamed : fields.findIndex((field) => field.name === name)
}

function isAlias(writer: AvroType, reader: AvroType): boolean {
  return reader.aliases?.includes(writer.name as string) ?? false
}

function shortName({ name = '' }: AvroType): string {
  return name.slice(name.lastIndexOf('.') + 1)
}

function describe(type: AvroType): string {
  if (kindOf(type) === 'union') return `union of ${type.types.map(describe).join(', ')}`
  return spelled(type.branchName)
}

/** A logical type's own way to take the writer's type. avsc's stand-in for a missing `_resolve` throws. */
function conversion(writer: AvroType, reader: AvroType): ((value: unknown) => unknown) | undefined {
  try {
    return reader._resolve(writer, {})?.bind(reader)
  } catch {
    return undefined
  }
}

function customLongReader(type: AvroType): Read {
  return (input) => {
    const start = input.at
    input.long()
    return type.decode(input.bytes, start).value
  }
}

function enumReader(writer: AvroType, reader: AvroType): Read {
  const symbols = writer.symbols.map((symbol) => {
    const known = reader.symbols.includes(symbol) ? symbol : reader.default
    return known && spelled(known)
  })
  return (input) => {
    const index = input.int()
    const symbol = symbols[index]
    if (symbol !== undefined) return symbol
    const written = spelled(writer.symbols[index] ?? `number ${index}`)
    throw new Error(`the enum ${spelled(reader.name)} has no symbol ${written}`)
  }
}

function arrayReader(read: Read): Read {
  return (input) => {
    const items: unknown[] = []
    for (let left = input.block(); left > 0; left = left - 1 || input.block()) items.push(read(input))
    return items
  }
}

function mapReader(read: Read): Read {
  return (input) => {
    let map: Record<string, unknown> = {}
    for (let left = input.block(); left > 0; left = left - 1 || input.block()) {
      const key = input.string()
      // Assigning to this one key would set the prototype.
      if (key === '__proto__' && !Object.hasOwn(map, key)) map = { ...map, [key]: null }
      map[key] = read(input)
    }
    return map
  }
}
