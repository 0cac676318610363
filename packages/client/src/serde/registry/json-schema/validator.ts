// Ajv, brought into line with the drafts and the habits of the schemas that Confluent's registry accepts.

import { loadLibrary } from '@tidemark/shared'
import type { Ajv, AnySchema, Options } from 'ajv'
import ajvDialects from '../../../libraries/ajv.cjs'
import type { SchemaSource } from '../format.ts'
import { compilePattern } from './pattern.ts'

/** Throws if the data breaks the schema. */
export type Validate = (data: unknown) => void

type Node = Record<string, unknown>

/** Keywords whose value is data, and those whose value has a schema under each name. */
const DATA = new Set(['const', 'default', 'enum', 'examples', 'dependentRequired'])
const BY_NAME = new Set([
  'properties',
  'patternProperties',
  'definitions',
  '$defs',
  'dependencies',
  'dependentSchemas',
])
/** Before draft 2019-09 a `$ref` overrides the rules beside it. These are no rules, and may be pointed to. */
const KEPT_BESIDE_REF = new Set(['$ref', '$id', 'definitions', '$defs'])

function yearOf(dialect: unknown): string | undefined {
  return /draft\/(2019|2020)-/.exec(String(dialect))?.[1]
}

export function ajvFor(dialect: unknown): new (options: Options) => Ajv {
  const year = yearOf(dialect)
  const { draft7, draft2019, draft2020 } = loadLibrary(ajvDialects, 'The JSON Schema serde')
  if (year === undefined) return draft7
  return year === '2019' ? draft2019 : draft2020
}

export function validatorOf({ text, dependencies }: SchemaSource): Validate {
  const root = JSON.parse(text)
  const ajv = new (ajvFor(root.$schema))({
    // The registry has checked the schema, and Confluent's tools add keywords of their own to it.
    strict: false,
    validateSchema: false,
    validateFormats: false,
    ownProperties: true,
    logger: false,
    code: { regExp: Object.assign((pattern: string) => compilePattern(pattern), { code: 'compilePattern' }) },
  })
  ajv.removeKeyword('multipleOf').addKeyword({
    keyword: 'multipleOf',
    type: 'number',
    errors: false,
    error: { message: ({ schema }) => `must be multiple of ${schema}` },
    validate: (step: number, value: number) => isMultiple(value, step),
  })
  const prepared = (file: Node): AnySchema =>
    modernized(file, String(file.$schema ?? root.$schema)) as AnySchema
  const files = dependencies.map(({ name, text }) => ({ name, schema: prepared(JSON.parse(text)) }))
  for (const { name, schema } of files) ajv.addSchema(schema, name)
  const main = prepared(root)
  // Ajv resolves a relative `$ref` against the `$id` of its file, and the registry goes by the name as written.
  for (const { $id } of [main, ...files.map((file) => file.schema)] as Node[]) {
    for (const { name, schema } of typeof $id === 'string' ? files : []) {
      const address = ajv.opts.uriResolver.resolve($id as string, name)
      if (!(address in ajv.schemas || address in ajv.refs || address === $id)) ajv.addSchema(schema, address)
    }
  }
  const validate = ajv.compile(main)
  return (data) => {
    if (!validate(data)) throw new Error(ajv.errorsText(validate.errors))
  }
}

/** A copy of a schema in the words that Ajv knows. */
function modernized(schema: unknown, dialect: string): unknown {
  if (Array.isArray(schema)) return schema.map((item) => modernized(item, dialect))
  if (typeof schema !== 'object' || schema === null) return schema
  const isOverridden = typeof (schema as Node).$ref === 'string' && yearOf(dialect) === undefined
  const node: Node = {}
  for (const [keyword, value] of Object.entries(schema)) {
    if (isOverridden && !KEPT_BESIDE_REF.has(keyword)) continue
    if (!BY_NAME.has(keyword)) node[keyword] = DATA.has(keyword) ? value : modernized(value, dialect)
    else
      node[keyword] = Object.fromEntries(
        Object.entries(value ?? {}).map(([name, item]) => [name, modernized(item, dialect)]),
      )
  }
  if (typeof node.id === 'string') {
    if (dialect.includes('draft-04')) node.$id ??= node.id
    delete node.id
  }
  // Draft 4 has a flag beside the limit, where later drafts have the limit itself.
  for (const [flag, limit] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const)
    if (typeof node[flag] === 'boolean') node[flag] = node[flag] ? node[limit] : undefined
  // These are in no draft. Ajv acts on them, and refuses `nullable` unless it adds null to a `type`.
  if (node.nullable !== true || node.type === undefined) delete node.nullable
  delete node.$async
  if (typeof node.required === 'boolean') delete node.required
  return node
}

/** Divides as decimals do: in binary, 19.99 is no multiple of 0.01. */
function isMultiple(value: number, step: number): boolean {
  if (!Number.isFinite(value)) return false
  const [a, b] = [decimal(value), decimal(step)]
  const lowest = Math.min(a.exponent, b.exponent)
  return (
    (a.digits * 10n ** BigInt(a.exponent - lowest)) % (b.digits * 10n ** BigInt(b.exponent - lowest)) === 0n
  )
}

function decimal(value: number): { digits: bigint; exponent: number } {
  const [mantissa = '', power] = value.toExponential().split('e')
  const [whole = '', fraction = ''] = mantissa.split('.')
  return { digits: BigInt(whole + fraction), exponent: Number(power) - fraction.length }
}
