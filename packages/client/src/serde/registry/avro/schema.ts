// Java reads a registered schema without checking its names or its defaults, and avsc checks both. So avsc gets
// a copy in which odd names are escaped, and whose defaults are kept aside until one is needed.
import type * as Avsc from 'avsc'
import { parseExact } from '../exact-json.ts'
import type { SchemaSource } from '../format.ts'

export type TypeOptions = Partial<Avsc.ForSchemaOptions>

/** A type of avsc's. Each kind has only its own members. */
export interface AvroType extends Avsc.Type {
  readonly fields: readonly AvroField[]
  readonly recordConstructor: new (...values: unknown[]) => object
  readonly types: readonly AvroType[]
  readonly itemsType: AvroType
  readonly valuesType: AvroType
  readonly symbols: readonly string[]
  readonly default: string | undefined
  readonly size: number
  readonly underlyingType: AvroType
  _fromValue(value: unknown): unknown
  _toValue(value: unknown): unknown
  _resolve(writer: AvroType, options: object): ((value: unknown) => unknown) | undefined
}

export interface AvroField {
  readonly name: string
  readonly aliases: readonly string[]
  readonly type: AvroType
  defaultValue(): unknown
}

interface Node {
  type?: unknown
  name?: string
  namespace?: string | null
  aliases?: string[]
  fields?: Node[]
  symbols?: string[]
  items?: unknown
  values?: unknown
  default?: unknown
}

const PRIMITIVES = new Set(['null', 'boolean', 'int', 'long', 'float', 'double', 'bytes', 'string'])
const NAMED = new Set<unknown>(['record', 'error', 'enum', 'fixed'])
const ESCAPED = /^__x([0-9a-f]*)$/

/** Each field's default, in the JSON form that its schema gives. */
export const jsonDefaults: WeakMap<AvroField, unknown> = new WeakMap()

/** `long` also for a custom long, `record` also for an error, and `union` whether it is wrapped or not. */
export function kindOf({ typeName }: AvroType): string {
  if (typeName === 'abstract:long') return 'long'
  return typeName === 'error' ? 'record' : typeName.replace(/:.*/, '')
}

export function underlying(type: AvroType): AvroType {
  return kindOf(type) === 'logical' ? type.underlyingType : type
}

/** A name as its schema spells it. */
export function spelled(name: string | undefined = ''): string {
  const parts = name.split('.')
  return parts.map((part) => part.replace(ESCAPED, (_, hex) => Buffer.from(hex, 'hex').toString())).join('.')
}

function escaped(name: string): string {
  // avsc looks names up in plain objects.
  const isFine = /^[A-Za-z_]\w*$/.test(name) && !(name in Object.prototype) && !ESCAPED.test(name)
  return isFine ? name : `__x${Buffer.from(name).toString('hex')}`
}

/** A leading dot stops avsc from adding the enclosing namespace. */
function escapedFully(fullName: string): string {
  const parts = fullName.split('.').map(escaped)
  const name = parts.pop() as string
  return ['', ...parts, PRIMITIVES.has(name) ? `__x${Buffer.from(name).toString('hex')}` : name].join('.')
}

function qualified(name: string, namespace: string): string {
  return name.includes('.') || namespace === '' ? name.replace(/^\./, '') : `${namespace}.${name}`
}

function namespaceOf(fullName: string): string {
  return fullName.slice(0, Math.max(0, fullName.lastIndexOf('.')))
}

function fullNameOf(node: Node, namespace: string): string {
  if (typeof node.name !== 'string') throw new Error(`a ${node.type} in it has no name`)
  return qualified(node.name, node.namespace ?? namespace)
}

function collect(schema: unknown, namespace: string, definitions: Map<string, Node>): void {
  if (typeof schema !== 'object' || schema === null) return
  const node = schema as Node
  const name = NAMED.has(node.type) ? fullNameOf(node, namespace) : undefined
  if (name !== undefined) definitions.set(name, node)
  const parts = Array.isArray(schema)
    ? schema
    : (node.fields?.map((field) => field.type) ?? [node.items ?? node.values])
  for (const part of parts) collect(part, name === undefined ? namespace : namespaceOf(name), definitions)
}

/** Defines each named type where it is first used, whichever file has it and however often. */
function rewrite(root: unknown, definitions: ReadonlyMap<string, Node>): unknown {
  const defined = new Set<string>()
  function named(fullName: string): unknown {
    const name = escapedFully(fullName)
    const node = definitions.get(fullName)
    if (node === undefined || defined.has(fullName)) return name
    defined.add(fullName)
    const namespace = namespaceOf(fullName)
    const { symbols = [], default: fallback } = node
    return {
      ...node,
      name,
      namespace: '',
      aliases: node.aliases?.map((alias) => escapedFully(qualified(alias, namespace))),
      symbols: node.symbols?.map(escaped),
      default: symbols.includes(fallback as string) ? escaped(fallback as string) : undefined,
      fields: node.fields?.map((field) => ({
        name: escaped(field.name as string),
        aliases: field.aliases?.map(escaped),
        type: visit(field.type, namespace),
      })),
    }
  }
  function visit(schema: unknown, namespace: string): unknown {
    if (typeof schema === 'string') {
      if (PRIMITIVES.has(schema)) return schema
      const near = qualified(schema, namespace)
      return named(!definitions.has(near) && definitions.has(schema) ? schema : near)
    }
    if (Array.isArray(schema)) return schema.map((branch) => visit(branch, namespace))
    if (typeof schema !== 'object' || schema === null) return schema
    const node = schema as Node
    if (NAMED.has(node.type)) return named(fullNameOf(node, namespace))
    if (node.type === 'array') return { ...node, items: visit(node.items, namespace) }
    if (node.type === 'map') return { ...node, values: visit(node.values, namespace) }
    return PRIMITIVES.has(node.type as string) || node.type === undefined ? node : visit(node.type, namespace)
  }
  return visit(root, '')
}

export function parseSchema(
  library: Pick<typeof Avsc, 'Type'>,
  source: SchemaSource,
  typeOptions: TypeOptions,
): AvroType {
  const files = [...source.dependencies, source].map(({ text }) => parseExact(text))
  const definitions = new Map<string, Node>()
  for (const file of files) collect(file, '', definitions)
  // avsc records named types in `registry`, and two versions of a schema share their names.
  const options = { ...typeOptions, registry: { ...typeOptions.registry } }
  const type = library.Type.forSchema(rewrite(files.at(-1), definitions) as Avsc.Schema, options)
  for (const [name, node] of definitions) {
    const record = options.registry[escapedFully(name).slice(1)] as AvroType | undefined
    for (const field of (record && underlying(record).fields) ?? [])
      jsonDefaults.set(field, node.fields?.find((given) => given.name === spelled(field.name))?.default)
  }
  return type as AvroType
}
