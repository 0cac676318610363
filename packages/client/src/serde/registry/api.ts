import { integer } from '@tidemark/shared'
import * as v from 'valibot'
import type { SchemaSource, SchemaType } from './format.ts'
import { type RegistryHttp, registryError } from './http.ts'
import type { SchemaReference } from './options.ts'

/** A schema in the shape of the registry's requests and responses. */
export interface RegistrySchema {
  schema: string
  schemaType: string
  references: readonly SchemaReference[]
}

const MAX_REFERENCES = 1000

const withId = v.object({ id: integer(0) })
const withSchema = v.object({
  schema: v.string(),
  schemaType: v.nullish(v.string(), 'AVRO'),
  references: v.nullish(
    v.array(v.object({ name: v.string(), subject: v.string(), version: v.number() })),
    [],
  ),
})
const withBoth = v.object({ ...withId.entries, ...withSchema.entries })

/** The calls of Confluent's REST API that the serdes need. */
export class RegistryApi {
  readonly #http: RegistryHttp

  constructor(http: RegistryHttp) {
    this.#http = http
  }

  schemaById(id: number): Promise<RegistrySchema> {
    return this.#call(withSchema, `fetch schema ${id}`, `/schemas/ids/${id}`)
  }

  version(subject: string, version: number | 'latest'): Promise<RegistrySchema & { id: number }> {
    const purpose = `fetch version ${version} of subject '${subject}'`
    return this.#call(withBoth, purpose, `${subjectPath(subject)}/versions/${version}`)
  }

  /** The id of a schema under a subject. Registering one that is there already changes nothing. */
  async idOf(subject: string, schema: RegistrySchema, register: boolean): Promise<number> {
    const purpose = `${register ? 'register' : 'find'} the schema under subject '${subject}'`
    const { id } = await this.#call(
      withId,
      purpose,
      `${subjectPath(subject)}${register ? '/versions' : ''}`,
      schema,
    )
    return id
  }

  /** Fetches everything that a schema refers to, directly or not. */
  async resolve(type: SchemaType, root: RegistrySchema): Promise<SchemaSource> {
    if (root.schemaType !== type)
      throw new Error(`its type is ${root.schemaType}, and this serde is for ${type}`)
    const dependencies: { name: string; text: string }[] = []
    const seen = new Set<string>()
    const visit = async ({ references }: RegistrySchema): Promise<void> => {
      for (const { name, subject, version } of references) {
        if (seen.has(name)) continue
        if (seen.add(name).size > MAX_REFERENCES) throw new Error(`it has over ${MAX_REFERENCES} references`)
        const found = await this.version(subject, version)
        await visit(found)
        dependencies.push({ name, text: found.schema })
      }
    }
    await visit(root)
    return { text: root.schema, dependencies }
  }

  async #call<T>(
    shape: v.GenericSchema<unknown, T>,
    purpose: string,
    path: string,
    body?: object,
  ): Promise<T> {
    const result = v.safeParse(shape, await this.#http.request(purpose, path, body))
    if (result.success) return result.output
    const field = v.getDotPath(result.issues[0]) ?? 'body'
    throw registryError(`Cannot ${purpose}: the answer has no valid "${field}". Is this a Schema Registry?`)
  }
}

function subjectPath(subject: string): string {
  // Escaping does not stop a server from reading dots as a step up the path.
  if (typeof subject !== 'string' || /^\.{0,2}$/.test(subject))
    throw registryError(`'${subject}' is not a subject name`)
  return `/subjects/${encodeURIComponent(subject)}`
}
