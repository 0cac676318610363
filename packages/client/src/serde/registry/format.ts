/** A schema's text with everything that it refers to, each dependency before its dependants. */
export interface SchemaSource {
  readonly text: string
  readonly dependencies: readonly { name: string; text: string }[]
}

/** The `schemaType` of the registry's API. */
export type SchemaType = 'AVRO' | 'PROTOBUF' | 'JSON'

export type Encode = (data: unknown) => Uint8Array
export type Decode = (payload: Buffer) => unknown

/** Compiles the schemas of one type. A payload is what follows the magic byte and the schema id. */
export interface Format {
  readonly type: SchemaType
  encoder(schema: SchemaSource): Encode
  /** `reader` is the application's own schema, and is given for Avro only, which converts between schemas. */
  decoder(writer: SchemaSource, reader: SchemaSource | null): Decode
}
