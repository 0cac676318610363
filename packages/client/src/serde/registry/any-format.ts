import type { Deserializer } from '../serde.ts'
import type { RegistryApi } from './api.ts'
import { asReadFailure } from './errors.ts'
import type { SchemaType } from './format.ts'
import { prefixHeader, schemaIdOf } from './framing.ts'
import { LookupCache, type LookupSettings } from './lookup-cache.ts'

/** Asks the registry for the type of each record's schema, and makes a format's serde only once it is needed. */
export function anyFormat(
  api: RegistryApi,
  serdes: Readonly<Record<SchemaType, () => Deserializer<unknown>>>,
  settings: LookupSettings,
): Deserializer<unknown> {
  const made = new Map<string, Deserializer<unknown>>()
  const bySchema = new LookupCache<Deserializer<unknown>>(settings)
  function serdeFor(type: string): Deserializer<unknown> {
    const unknown = (): never => {
      throw new Error(`The schema has the type ${type}, which Tidemark cannot read`)
    }
    const serde =
      made.get(type) ??
      (Object.hasOwn(serdes, type) ? serdes[type as SchemaType]() : { deserialize: unknown })
    made.set(type, serde)
    return serde
  }
  return {
    deserialize(bytes, context) {
      const { topic, role } = context
      const header = prefixHeader(context)
      const id = schemaIdOf(header ?? bytes, header !== null)
      if (id === null) throw new Error(`The ${role} for topic '${topic}' has no Schema Registry id`)
      const subject = `${topic}-${role}`
      const key = `${id} ${subject}`
      const known = bySchema.known(key)
      if (known !== undefined) return known.deserialize(bytes, context)
      return bySchema
        .load(key, async () => serdeFor((await api.schemaById(id, subject)).schemaType))
        .then(
          (serde) => serde.deserialize(bytes, context),
          (error) => Promise.reject(asReadFailure(error)),
        )
    },
  }
}
