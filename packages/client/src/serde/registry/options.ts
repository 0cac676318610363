import type { ConnectionOptions } from 'node:tls'
import { dictionary, integer, nonEmptyText, optionalInteger, tlsSchema } from '@tidemark/shared'
import * as v from 'valibot'
import type { SerdeContext } from '../serde.ts'

/** Options of `schemaRegistry`. */
export interface SchemaRegistryOptions {
  /** One address, or several that are tried in turn. */
  url: string | readonly string[]
  /** Basic authentication, or a bearer token. A function is asked before each request. */
  auth?: { username: string; password: string } | { token: string | (() => string | Promise<string>) }
  /** Sent with every request. */
  headers?: Readonly<Record<string, string>>
  /** For a private certificate authority, or mutual TLS. */
  tls?: ConnectionOptions
  /** The limit for one request; 10,000 by default. */
  timeoutMs?: number
  /** How long a send keeps trying a registry that is down or busy; 60,000 by default. */
  retryTimeoutMs?: number
  /** How many schemas, and how many subjects, each serde keeps; 1,000 by default. */
  cacheSize?: number
}

/** Another registered schema that a schema names: an Avro type, a Protobuf import or a JSON `$ref`. */
export interface SchemaReference {
  name: string
  subject: string
  version: number
}

/** Options that the registry's three formats share. */
export interface RegistrySerdeOptions {
  /** The schema to write with. Without one, the subject's latest version at the first send is used. */
  schema?: string | object
  references?: readonly SchemaReference[]
  /** `<topic>-key` or `<topic>-value` by default. When reading, it tells the registry which context an id is from. */
  subject?: string | ((context: SerdeContext) => string)
  /** Whether to register `schema` if the subject lacks it; `true` by default. */
  autoRegister?: boolean
}

/** Options of `SchemaRegistry.avro`. When reading, `schema` is the reader's schema. */
export interface AvroSerdeOptions extends RegistrySerdeOptions {
  /** Passed to avsc's `Type.forSchema`, for `logicalTypes`, `wrapUnions` and the like. */
  typeOptions?: object
}

/** Options of `SchemaRegistry.protobuf`. */
export interface ProtobufSerdeOptions extends RegistrySerdeOptions {
  /** The text of a `.proto` file. */
  schema?: string
  /** The message to write, and the only one to accept. By default the first is written and any is read. */
  messageName?: string
}

/** Options of `SchemaRegistry.jsonSchema`. */
export interface JsonSchemaSerdeOptions extends RegistrySerdeOptions {
  /** Whether a record that breaks the schema it was written with fails; `true` by default. */
  validateReads?: boolean
}

export const registryOptions: v.GenericSchema = v.strictObject({
  url: v.union([nonEmptyText, v.pipe(v.array(nonEmptyText), v.nonEmpty())]),
  auth: v.optional(
    v.union(
      [
        v.strictObject({ username: nonEmptyText, password: v.string() }),
        v.strictObject({ token: v.union([nonEmptyText, v.function()]) }),
      ],
      'must be { username, password } or { token }',
    ),
  ),
  headers: v.optional(dictionary(v.string(), "{ 'x-tenant': 'shop' }")),
  tls: v.optional(tlsSchema),
  timeoutMs: optionalInteger(1),
  retryTimeoutMs: optionalInteger(0),
  cacheSize: optionalInteger(1),
})

const common = {
  schema: v.optional(v.union([nonEmptyText, v.looseObject({})])),
  references: v.optional(
    v.array(v.strictObject({ name: nonEmptyText, subject: nonEmptyText, version: integer(1) })),
  ),
  subject: v.optional(v.union([nonEmptyText, v.function()])),
  autoRegister: v.optional(v.boolean()),
}

export const serdeOptions: Record<'avro' | 'protobuf' | 'jsonSchema', v.GenericSchema> = {
  avro: v.strictObject({ ...common, typeOptions: v.optional(v.looseObject({})) }),
  protobuf: v.strictObject({
    ...common,
    schema: v.optional(nonEmptyText),
    messageName: v.optional(nonEmptyText),
  }),
  jsonSchema: v.strictObject({ ...common, validateReads: v.optional(v.boolean()) }),
}
