import { integer } from '@tidemark/shared'
import * as v from 'valibot'
import { NotRegistered, registryError, UnknownSchema } from './errors.ts'
import type { SchemaSource } from './format.ts'
import type { RegistryHttp } from './http.ts'
import type { SchemaReference } from './options.ts'
import { pause, type Timing } from './timing.ts'

/** A schema in the shape of the registry's requests and responses. */
export interface RegistrySchema {
  schema: string
  schemaType: string
  references: readonly SchemaReference[]
  /** In a response, the subject that it was found under, with its context. */
  subject?: string | null
}

/** A number, which holds within one context of the registry, or a GUID, which holds everywhere. */
export type SchemaId = number | string

const MAX_REFERENCES = 1000
/** A registry's followers learn of a new schema a moment after its leader, so one denial is not final. */
const CONFIRMATION_DELAYS_MS = [250, 500, 1000]

const withId = v.object({ id: integer(0) })
const withSchema = v.object({
  schema: v.string(),
  schemaType: v.nullish(v.string(), 'AVRO'),
  subject: v.nullish(v.string()),
  references: v.nullish(
    v.array(v.object({ name: v.string(), subject: v.string(), version: v.number() })),
    [],
  ),
})
const withBoth = v.object({ ...withId.entries, ...withSchema.entries })

/** The calls of Confluent's REST API that the serdes need. */
export class RegistryApi {
  readonly #http: RegistryHttp
  readonly #timing: Timing

  constructor(http: RegistryHttp, timing: Timing) {
    this.#http = http
    this.#timing = timing
  }

  /** The schema that a record names. The registry finds the id's context by `subject`. */
  async schemaById(id: SchemaId, subject: string): Promise<RegistrySchema> {
    let hint = subject
    for (let denials = 0; ; denials++) {
      const query = hint === '' ? '' : `?subject=${encodeURIComponent(hint)}`
      const path = typeof id === 'string' ? `/schemas/guids/${id}` : `/schemas/ids/${id}${query}`
      try {
        return await this.#call(withSchema, `fetch schema ${id}`, path)
      } catch (error) {
        if (!(error instanceof NotRegistered)) throw error
        const delayMs = CONFIRMATION_DELAYS_MS[denials]
        if (delayMs === undefined) throw new UnknownSchema(error.message)
        await pause(this.#timing, delayMs)
        // A copied record keeps an id from another subject. The last try searches the subject's whole context.
        if (denials === CONFIRMATION_DELAYS_MS.length - 1) hint = contextOf(subject)
      }
    }
  }

  latest(subject: string): Promise<RegistrySchema & { id: number }> {
    const purpose = `fetch the latest version of subject '${subject}'`
    return this.#call(withBoth, purpose, `${subjectPath(subject)}/versions/latest`)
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

  /** Fetches everything that a schema of `subject` refers to, directly or not. */
  async resolve(root: RegistrySchema, subject: string): Promise<SchemaSource> {
    const dependencies: { name: string; text: string }[] = []
    const seen = new Set<string>()
    const visit = async (parent: RegistrySchema, askedSubject: string): Promise<void> => {
      const context = contextOf(parent.subject ?? askedSubject)
      for (const { name, subject: named, version } of parent.references) {
        if (seen.has(name)) continue
        if (seen.add(name).size > MAX_REFERENCES) throw new Error(`it has over ${MAX_REFERENCES} references`)
        // A reference is in its parent's context unless it names one, and outlives a soft deletion.
        const qualified = contextOf(named) === '' ? context + named : named
        const purpose = `fetch version ${version} of subject '${qualified}'`
        const path = `${subjectPath(qualified)}/versions/${version}?deleted=true`
        const found = await this.#call(withSchema, purpose, path)
        await visit(found, qualified)
        dependencies.push({ name, text: found.schema })
      }
    }
    await visit(root, subject)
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

/** The `:.name:` that starts a subject in a context, or nothing. */
function contextOf(subject: string): string {
  return /^:\.[^:]*:/.exec(subject)?.[0] ?? ''
}

function subjectPath(subject: string): string {
  // Escaping does not stop a server from reading dots as a step up the path.
  if (typeof subject !== 'string' || /^\.{0,2}$/.test(subject))
    throw registryError(`'${subject}' is not a subject name`)
  return `/subjects/${encodeURIComponent(subject)}`
}
