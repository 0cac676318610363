// The parts that every package builds its option schemas from. A message follows the option's name.
import * as v from 'valibot'
import { topicNameProblem } from '../records/topic-name.ts'

/** The largest number that Kafka's int32 fields hold. */
export const MAX_INT32: number = 2 ** 31 - 1

export function integer(min: number, max: number = MAX_INT32): v.GenericSchema<number> {
  const message = `must be a whole number from ${min} to ${max}`
  return v.pipe(v.number(message), v.integer(message), v.minValue(min, message), v.maxValue(max, message))
}

export function optionalInteger(min: number, max: number = MAX_INT32): v.GenericSchema {
  return v.optional(integer(min, max))
}

export const nonEmptyText: v.GenericSchema<string> = v.pipe(v.string(), v.nonEmpty('must not be empty'))

export const topicNameSchema: v.GenericSchema<string> = v.pipe(
  v.string(),
  v.check(
    (topic) => topicNameProblem(topic) === null,
    (issue) => `is not a legal topic name: ${topicNameProblem(issue.input)}`,
  ),
)

/** Refuses an array, and a Map or Headers, which would otherwise pass as an object with nothing in it. */
export function dictionary(
  value: v.GenericSchema,
  example: string,
  key: v.GenericSchema<string> = v.string(),
): v.GenericSchema {
  const plain = v.custom<Record<string, unknown>>(
    (input) => Object.prototype.toString.call(input) === '[object Object]',
    `must be an object, such as ${example}`,
  )
  return v.pipe(plain, v.record(key, value))
}

/** Goes by a method, since `instanceof` fails for a value from another realm, as under Jest. */
export function havingMethod(method: string, what: string): v.GenericSchema {
  return v.custom((input) => hasMethod(input, method), `must be ${what}`)
}

/** An object with these methods, which may be inherited. */
export function withMethods(...names: string[]): v.GenericSchema {
  return v.custom(
    (input) => names.every((name) => hasMethod(input, name)),
    `must be an object with ${names.map((name) => `${name}()`).join(', ')}`,
  )
}

export const optionalSignal: v.GenericSchema = v.optional(havingMethod('addEventListener', 'an AbortSignal'))

export const optionalLogger: v.GenericSchema = v.optional(withMethods('debug', 'info', 'warn', 'error'))

/** Node quotes a TLS option of the wrong type, so those that hold secrets are checked first. It ignores falsy ones. */
const passphrase = v.custom((input) => !input || typeof input === 'string', 'must be a string')
const bytes = v.custom((input) => !input || ArrayBuffer.isView(input), 'must be a Buffer')
const textOrBytes = v.union([passphrase, bytes])
const keyMaterial = v.optional(
  v.union(
    [
      textOrBytes,
      v.array(
        v.union([
          textOrBytes,
          v.looseObject({
            pem: v.optional(textOrBytes),
            buf: v.optional(textOrBytes),
            passphrase: v.optional(passphrase),
          }),
        ]),
      ),
    ],
    'must be a string, a Buffer or a list of them, and a passphrase must be a string',
  ),
)

/** The options of Node's TLS. */
export const tlsSchema: v.GenericSchema = v.looseObject({
  key: keyMaterial,
  cert: keyMaterial,
  ca: keyMaterial,
  pfx: keyMaterial,
  passphrase: v.optional(passphrase),
  ticketKeys: v.optional(bytes),
})

/** A client's `tls`: a switch, or the options of Node's TLS. */
export const optionalTls: v.GenericSchema = v.optional(
  v.lazy((input) =>
    typeof input === 'object' ? tlsSchema : v.boolean('must be true, or the options of tls.connect'),
  ),
)

/** The options through which the client and the mock take their log, time, randomness and sockets. */
export const ENVIRONMENT_OPTIONS: v.ObjectEntries = {
  logger: optionalLogger,
  runtime: v.optional(v.object({ clock: v.object({}), random: v.object({}), transport: v.object({}) })),
}

function hasMethod(input: unknown, name: string): boolean {
  return typeof (input as Record<string, unknown> | null | undefined)?.[name] === 'function'
}
