// Turns one message schema into TypeScript: a type, a writer and a reader for each of its structs.
import { type FieldSchema, type MessageSchema, parseRange, type VersionRange } from './schema.ts'

const SCALARS: Record<string, { type: string; zero: string }> = {
  bool: { type: 'boolean', zero: 'false' },
  int8: { type: 'number', zero: '0' },
  int16: { type: 'number', zero: '0' },
  uint16: { type: 'number', zero: '0' },
  int32: { type: 'number', zero: '0' },
  int64: { type: 'bigint', zero: '0n' },
  float64: { type: 'number', zero: '0' },
  uuid: { type: 'string', zero: 'ZERO_UUID' },
  string: { type: 'string', zero: "''" },
  bytes: { type: 'Buffer', zero: 'NO_BYTES' },
  records: { type: 'Buffer', zero: 'null' },
}

const property = (field: FieldSchema): string => field.name.replace(/^./, (first) => first.toLowerCase())
const isArray = (field: FieldSchema): boolean => field.type.startsWith('[]')
const elementOf = (field: FieldSchema): string => field.type.replace('[]', '')
const isStruct = (field: FieldSchema): boolean => !(elementOf(field) in SCALARS)

export class MessageSource {
  readonly versions: VersionRange
  readonly #schema: MessageSchema
  readonly #structs = new Map<string, FieldSchema[]>()
  /** The versions in which each struct occurs. */
  readonly #reach = new Map<string, VersionRange>()

  constructor(schema: MessageSchema) {
    this.#schema = schema
    this.versions = parseRange(schema.validVersions)
    this.#collect(schema.name, schema.fields, this.versions)
  }

  toString(): string {
    const { name, flexibleVersions } = this.#schema
    const structs = [...this.#structs].flatMap(([struct, fields]) => [
      this.#interface(struct, fields),
      this.#writer(struct, fields),
      this.#reader(struct, fields),
    ])
    const codec = `export const ${name}: Codec<${name}> = {
      name: '${name}', minVersion: ${this.versions.min}, maxVersion: ${this.versions.max},
      flexibleFrom: ${parseRange(flexibleVersions).min}, write: write${name}, read: read${name} }`
    return [...structs, codec].join('\n\n')
  }

  #collect(name: string, fields: FieldSchema[], reach: VersionRange): void {
    const known = this.#reach.get(name) ?? reach
    this.#reach.set(name, { min: Math.min(known.min, reach.min), max: Math.max(known.max, reach.max) })
    const live = fields.filter((field) => this.#test(field.versions) !== 'false')
    this.#structs.set(name, live)
    for (const field of live.filter(isStruct)) {
      const common = this.#schema.commonStructs?.find((struct) => struct.name === elementOf(field))
      this.#collect(this.#structName(field), field.fields ?? common?.fields ?? [], presence(field, reach))
    }
  }

  /** Struct names repeat between messages, so each takes its message's name as a prefix. */
  #structName(field: FieldSchema): string {
    const { name } = this.#schema
    const own = elementOf(field)
    return own.startsWith(name) && own !== name ? own : `${name}${own}`
  }

  /** The condition on `v` for a version range: `true`, `false` or a comparison. */
  #test(text: string | undefined, within: VersionRange = this.versions): string {
    const { min, max } = parseRange(text)
    if (min > within.max || max < within.min) return 'false'
    const bounds = [min > within.min && `v >= ${min}`, max < within.max && `v <= ${max}`].filter(Boolean)
    return bounds.join(' && ') || 'true'
  }

  #nullable(field: FieldSchema): string {
    return this.#test(field.nullableVersions, presence(field, this.versions))
  }

  #default(field: FieldSchema): string {
    // Only the string counts: Kafka's generator takes a JSON null as no default at all.
    if (field.default === 'null') return 'null'
    if (isArray(field)) return '[]'
    if (isStruct(field)) {
      const fields = this.#structs.get(this.#structName(field)) ?? []
      return `{ ${fields.map((inner) => `${property(inner)}: ${this.#default(inner)}`).join(', ')} }`
    }
    if ((field.default ?? '') === '') return SCALARS[field.type]?.zero ?? ''
    if (field.type === 'string') return JSON.stringify(field.default)
    return field.type === 'int64' ? `${field.default}n` : String(field.default)
  }

  #interface(name: string, fields: FieldSchema[]): string {
    const lines = fields.map((field) => {
      const base = SCALARS[elementOf(field)]?.type ?? this.#structName(field)
      const orNull = this.#nullable(field) !== 'false' || this.#default(field) === 'null'
      const note = this.#test(field.versions) === 'true' ? '' : `/** Versions ${field.versions}. */\n`
      return `${note}${property(field)}: ${base}${isArray(field) ? '[]' : ''}${orNull ? ' | null' : ''}`
    })
    return `export interface ${name} {\n${lines.join('\n')}\n}`
  }

  #write(field: FieldSchema): string {
    const nullable = this.#nullable(field)
    const given = `m.${property(field)}`
    const fallback =
      isStruct(field) && !isArray(field) && this.#default(field) !== 'null' ? '{}' : this.#default(field)
    const keepsNull = nullable !== 'false' && fallback !== 'null'
    const value = keepsNull ? `${given} === undefined ? ${fallback} : ${given}` : `${given} ?? ${fallback}`
    const flag = nullable === 'false' ? '' : `, ${nullable}`
    const struct = `write${this.#structName(field)}`
    if (isArray(field)) {
      return `w.array(${value}, ${isStruct(field) ? struct : `(w, item) => w.${elementOf(field)}(item)`}, v${flag})`
    }
    if (!isStruct(field)) return `w.${field.type}(${value}${flag})`
    if (nullable === 'false') return `${struct}(w, ${value}, v)`
    return `w.nullableStruct(${value}, ${struct}, v, ${field.tag !== undefined})`
  }

  #read(field: FieldSchema): string {
    const nullable = this.#nullable(field)
    const struct = `read${this.#structName(field)}`
    let forms: [required: string, optional: string]
    if (isArray(field)) {
      const item = isStruct(field) ? struct : `(r) => r.${elementOf(field)}()`
      forms = [`r.array(${item}, v)`, `r.nullableArray(${item}, v)`]
    } else if (isStruct(field)) {
      forms = [`${struct}(r, v)`, `r.nullableStruct(${struct}, v, ${field.tag !== undefined})`]
    } else if (field.type === 'string') forms = ['r.string()', 'r.nullableString()']
    else if (field.type === 'bytes' || field.type === 'records') forms = ['r.bytes()', 'r.nullableBytes()']
    else return `r.${field.type}()`
    return choose(nullable, forms[1], forms[0])
  }

  /** A tagged field is left out while it holds its default. */
  #differs(field: FieldSchema, path: string): string {
    const fallback = this.#default(field)
    if (fallback === 'null') return `(${path} ?? null) !== null`
    if (isArray(field)) return `(${path} === null || (${path}?.length ?? 0) > 0)`
    if (!isStruct(field)) return `(${path} ?? ${fallback}) !== ${fallback}`
    const fields = this.#structs.get(this.#structName(field)) ?? []
    const tests = fields.map((inner) => this.#differs(inner, `${path}?.${property(inner)}`))
    if (this.#nullable(field) !== 'false') tests.unshift(`${path} === null`)
    return `(${tests.join(' || ')})`
  }

  /** A request must not lose a field on which its meaning depends. A response may: its reader knows no better. */
  #guards(struct: string, fields: FieldSchema[]): string[] {
    const { name, type } = this.#schema
    if (type !== 'request') return []
    const reach = this.#reach.get(struct) ?? this.versions
    return fields
      .filter((field) => !field.ignorable && this.#test(field.versions, reach) !== 'true')
      .map((field) => {
        const { min, max } = parseRange(field.versions)
        const outside = [min > reach.min && `v < ${min}`, max < reach.max && `v > ${max}`]
        const test = all(
          `(${outside.filter(Boolean).join(' || ')})`,
          this.#differs(field, `m.${property(field)}`),
        )
        return `if (${test}) throw fieldNotInVersion('${name}', '${property(field)}', v)`
      })
  }

  #writer(name: string, fields: FieldSchema[]): string {
    const lines = fields
      .filter((field) => field.tag === undefined)
      .map((field) => {
        const test = this.#test(field.versions)
        return `${test === 'true' ? '' : `if (${test}) `}${this.#write(field)}`
      })
    const tags = fields
      .filter((field) => field.tag !== undefined)
      .sort((a, b) => Number(a.tag) - Number(b.tag))
      .map((field) => {
        const test = all(this.#test(field.versions), this.#differs(field, `m.${property(field)}`))
        return `${test} ? [${field.tag}, (w) => ${this.#write(field)}] : null`
      })
    lines.push(tags.length > 0 ? `w.tags([${tags.join(', ')}])` : 'w.tags()')
    const body = [...this.#guards(name, fields), ...lines].join('\n')
    return `function write${name}(w: Writer, m: Draft<${name}>${versionParameter(body)}): void {\n${body}\n}`
  }

  #reader(name: string, fields: FieldSchema[]): string {
    const values = fields.map((field) => {
      const test = field.tag === undefined ? this.#test(field.versions) : 'false'
      return `${property(field)}: ${choose(test, this.#read(field), this.#default(field))},`
    })
    const tags = fields
      .filter((field) => field.tag !== undefined)
      .map((field) => {
        const test = all(`tag === ${field.tag}`, this.#test(field.versions))
        return `if (${test}) m.${property(field)} = ${this.#read(field)}`
      })
    const visit = tags.length > 0 ? `(tag, r) => {\n${tags.join('\n')}\n}` : ''
    const body = `const m: ${name} = {\n${values.join('\n')}\n}\nr.tags(${visit})\nreturn m`
    return `function read${name}(r: Reader${versionParameter(body)}): ${name} {\n${body}\n}`
  }
}

function presence(field: FieldSchema, within: VersionRange): VersionRange {
  const { min, max } = parseRange(field.versions)
  return { min: Math.max(min, within.min), max: Math.min(max, within.max) }
}

function choose(test: string, whenTrue: string, whenFalse: string): string {
  if (test === 'true') return whenTrue
  return test === 'false' ? whenFalse : `${test} ? (${whenTrue}) : ${whenFalse}`
}

function all(...tests: string[]): string {
  return tests.filter((test) => test !== 'true').join(' && ')
}

function versionParameter(body: string): string {
  return /\bv\b/.test(body) ? ', v: number' : ', _v: number'
}
