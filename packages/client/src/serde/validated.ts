import type { StandardSchemaV1 } from '@standard-schema/spec'
import { jsonSerde } from './formats.ts'
import type { Serde, SerdeContext } from './serde.ts'
import { whenReady } from './when-ready.ts'

const LISTED_ISSUES = 5

/**
 * Checks what is sent and what is received with any Standard Schema validator (Zod, Valibot, ArkType), and
 * takes its types from it. The schema's input is what is written, and its output is what a handler gets.
 */
export function validatedSerde<Input, Output>(
  schema: StandardSchemaV1<Input, Output>,
  format: Serde<unknown, NoInfer<Input>> = jsonSerde(),
): Serde<Output, Input> {
  const standard = schema?.['~standard']
  if (typeof standard?.validate !== 'function') {
    throw new TypeError("validatedSerde needs a Standard Schema, which has a '~standard' property")
  }
  const check = (data: unknown, context: SerdeContext): Output | Promise<Output> =>
    whenReady(standard.validate(data), (result) => {
      if (result.issues) throw mismatch(result.issues, context)
      return result.value
    })
  return {
    serialize: (data, context) => whenReady(check(data, context), () => format.serialize(data, context)),
    deserialize: (bytes, context) =>
      whenReady(format.deserialize(bytes, context), (data) => check(data, context)),
  }
}

function mismatch(issues: readonly StandardSchemaV1.Issue[], { topic, role }: SerdeContext): Error {
  const listed = issues.slice(0, LISTED_ISSUES).map(({ path = [], message }) => {
    const keys = path.map((step) => String(typeof step === 'object' ? step.key : step))
    return keys.length > 0 ? `${keys.join('.')}: ${message}` : message
  })
  if (issues.length > LISTED_ISSUES) listed.push(`and ${issues.length - LISTED_ISSUES} more`)
  return new Error(`The ${role} for topic '${topic}' does not match its schema: ${listed.join('; ')}`, {
    cause: issues,
  })
}
