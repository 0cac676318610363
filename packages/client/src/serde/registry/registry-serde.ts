// Confluent's wire format: a zero byte, the schema's id as a big-endian int32, then the payload.
import { KafkaError, messageOf } from '@tidemark/shared'
import type { Serde, SerdeContext } from '../serde.ts'
import { whenReady } from '../when-ready.ts'
import type { RegistryApi, RegistrySchema } from './api.ts'
import type { Decode, Encode, Format } from './format.ts'
import { registryError } from './http.ts'
import { LookupCache } from './lookup-cache.ts'
import type { RegistrySerdeOptions } from './options.ts'

const HEADER_BYTES = 5

/** A serde for one format. It returns a promise only while it waits for a schema that it has not met. */
export function registrySerde<T>(
  api: RegistryApi,
  format: Format,
  options: RegistrySerdeOptions,
  cacheSize: number,
): Serde<T> {
  const { schema, references = [], subject, autoRegister = true } = options
  const own: RegistrySchema | null =
    schema === undefined ? null : { schema: schemaText(format, schema), schemaType: format.type, references }

  const writers = new LookupCache(
    cacheSize,
    (name: string): Promise<{ id: number; encode: Encode }> =>
      explained(`the schema for subject '${name}'`, async () => {
        if (own === null) {
          const latest = await api.version(name, 'latest')
          return { id: latest.id, encode: format.encoder(await api.resolve(format.type, latest)) }
        }
        // Compiling comes first, so that a schema that cannot be used is not registered.
        const encode = format.encoder(await api.resolve(format.type, own))
        return { id: await api.idOf(name, own, autoRegister), encode }
      }),
  )
  const readers = new LookupCache(
    cacheSize,
    (id: number): Promise<Decode> =>
      explained(`schema ${id}`, async () => {
        const writer = await api.resolve(format.type, await api.schemaById(id))
        return format.decoder(writer, own && (await api.resolve(format.type, own)))
      }),
  )
  const subjectOf = (context: SerdeContext): string =>
    typeof subject === 'function' ? subject(context) : (subject ?? `${context.topic}-${context.role}`)

  return {
    serialize: (data, context) =>
      whenReady(writers.get(subjectOf(context)), ({ id, encode }) =>
        frame(id, convert(encode, data, id, context)),
      ),
    deserialize(bytes, context) {
      if (bytes.length < HEADER_BYTES || bytes[0] !== 0) {
        throw new Error(
          `${partOf(context)} does not start with the Schema Registry's zero byte and schema id`,
        )
      }
      const id = bytes.readUInt32BE(1)
      return whenReady(
        readers.get(id),
        (decode) => convert(decode, bytes.subarray(HEADER_BYTES), id, context) as T,
      )
    },
  }
}

function schemaText(format: Format, schema: string | object): string {
  // A bare name such as `string` is a whole Avro schema, and needs quotes to be JSON.
  const isText = typeof schema === 'string' && !(format.type === 'AVRO' && /^[\w.]+$/.test(schema))
  return isText ? schema : JSON.stringify(schema)
}

function frame(id: number, payload: Uint8Array): Buffer {
  const bytes = Buffer.allocUnsafe(HEADER_BYTES + payload.length)
  bytes[0] = 0
  bytes.writeUInt32BE(id, 1)
  bytes.set(payload, HEADER_BYTES)
  return bytes
}

function convert<From, To>(step: (from: From) => To, from: From, id: number, context: SerdeContext): To {
  try {
    return step(from)
  } catch (cause) {
    throw new Error(`${partOf(context)} does not match schema ${id}: ${messageOf(cause)}`, { cause })
  }
}

function partOf({ role, topic }: SerdeContext): string {
  return `The ${role} for topic '${topic}'`
}

async function explained<T>(schema: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load()
  } catch (cause) {
    throw cause instanceof KafkaError
      ? cause
      : registryError(`Cannot use ${schema}: ${messageOf(cause)}`, false, cause)
  }
}
