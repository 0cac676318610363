import { isDeepStrictEqual } from 'node:util'
import { KafkaError, messageOf, snapshot } from '@tidemark/shared'
import type { Serde, SerdeContext } from '../serde.ts'
import type { RegistryApi, RegistrySchema, SchemaId } from './api.ts'
import { asReadFailure, registryError } from './errors.ts'
import type { Decode, Encode, Format, SchemaSource } from './format.ts'
import { frame, payloadOf, prefixHeader, schemaIdOf } from './framing.ts'
import { LookupCache, type LookupSettings } from './lookup-cache.ts'
import type { RegistrySerdeOptions } from './options.ts'

interface Writer {
  id: number
  source: SchemaSource
  encode: Encode
}

/** A consumer holds the record and asks again, and can report a stall only once it has an error. */
export const READ_RETRY_TIMEOUT_MS = 500

/** A serde for one format. It returns a promise only while it waits for a schema that it has not met. */
export function registrySerde<T>(
  api: RegistryApi,
  format: Format,
  options: RegistrySerdeOptions,
  settings: LookupSettings,
): Serde<T> {
  const { schema, references = [], subject, autoRegister = true } = options
  const own: RegistrySchema | null =
    schema === undefined ? null : { schema: schemaText(format, schema), schemaType: format.type, references }
  const writers = new LookupCache<Writer>(settings)
  const readers = new LookupCache<Decode>({ ...settings, retryTimeoutMs: READ_RETRY_TIMEOUT_MS })
  /** Records mostly follow one of the same schema, and this spares them building a key. */
  let last: { id: SchemaId; topic: string; role: string; decode: Decode } | undefined

  const subjectOf = (context: SerdeContext): string =>
    typeof subject === 'function' ? subject(context) : (subject ?? `${context.topic}-${context.role}`)
  const otherType = ({ schemaType }: RegistrySchema): Error =>
    new Error(`its type is ${schemaType}, and this serde is for ${format.type}`)

  async function loadWriter(name: string): Promise<Writer> {
    if (own === null) {
      const latest = await api.latest(name)
      if (latest.schemaType !== format.type) throw otherType(latest)
      const source = await api.resolve(latest, name)
      return { id: latest.id, source, encode: format.encoder(source) }
    }
    const source = await api.resolve(own, name)
    // Compiling comes first, so that a schema that cannot be used is not registered.
    const encode = format.encoder(source)
    return { id: await api.idOf(name, own, autoRegister), source, encode }
  }

  async function loadReader(id: SchemaId, name: string): Promise<Decode> {
    // `validatedSerde` reads back what it sends, and that must not expose a send to a second look-up.
    const writer = writers.known(name)
    if (writer?.id === id) return format.decoder(writer.source, null)
    const found = await api.schemaById(id, name)
    if (found.schemaType !== format.type) {
      return () => {
        throw otherType(found)
      }
    }
    const reader = own !== null && format.type === 'AVRO' ? await api.resolve(own, name) : null
    return format.decoder(await api.resolve(found, name), reader)
  }

  function readerOf(id: SchemaId, context: SerdeContext): Decode | Promise<Decode> {
    const { topic, role } = context
    try {
      const name = subjectOf(context) ?? ''
      const key = `${id} ${name}`
      const decode = readers.known(key)
      if (decode === undefined) {
        const loading = readers.load(key, () => explained(`schema ${id}`, loadReader(id, name)))
        return loading.catch((error) => Promise.reject(asReadFailure(error)))
      }
      last = { id, topic, role, decode }
      return decode
    } catch (error) {
      throw asReadFailure(error)
    }
  }

  return {
    serialize(data, context) {
      const name = subjectOf(context)
      const writer = writers.known(name)
      if (writer !== undefined) return write(writer, data, context)
      // The caller may change the value meanwhile. A copy lacks private fields, so it is used only then.
      const asGiven = snapshot(data)
      return writers
        .load(name, () => explained(`the schema for subject '${name}'`, loadWriter(name)))
        .then((loaded) => write(loaded, isDeepStrictEqual(data, asGiven) ? data : asGiven, context))
    },
    deserialize(given, context) {
      const header = prefixHeader(context)
      const bytes = header === null ? given : Buffer.concat([header, given])
      const id = schemaIdOf(header ?? given, header !== null)
      if (id === null) {
        const start = header === null ? 'does not start with' : 'has a header that does not hold'
        throw new Error(`${partOf(context)} ${start} the Schema Registry's zero byte and schema id`)
      }
      const isRepeat = last?.id === id && last.topic === context.topic && last.role === context.role
      const decode = isRepeat && last ? last.decode : readerOf(id, context)
      const payload = payloadOf(bytes, id)
      if (typeof decode === 'function') return convert(decode, payload, id, context) as T
      return decode.then((loaded) => convert(loaded, payload, id, context) as T)
    },
  }
}

function schemaText(format: Format, schema: string | object): string {
  // A bare name such as `string` is a whole Avro schema, and needs quotes to be JSON.
  const isText = typeof schema === 'string' && !(format.type === 'AVRO' && /^[\w.]+$/.test(schema))
  return isText ? schema : JSON.stringify(schema)
}

function write({ id, encode }: Writer, data: unknown, context: SerdeContext): Buffer {
  return frame(id, convert(encode, data, id, context))
}

function convert<From, To>(step: (from: From) => To, from: From, id: SchemaId, context: SerdeContext): To {
  try {
    return step(from)
  } catch (cause) {
    throw new Error(`${partOf(context)} does not match schema ${id}: ${messageOf(cause)}`, { cause })
  }
}

function partOf({ role, topic }: SerdeContext): string {
  return `The ${role} for topic '${topic}'`
}

async function explained<T>(schema: string, loading: Promise<T>): Promise<T> {
  try {
    return await loading
  } catch (cause) {
    throw cause instanceof KafkaError
      ? cause
      : registryError(`Cannot use ${schema}: ${messageOf(cause)}`, false, cause)
  }
}
