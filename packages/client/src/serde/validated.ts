import type { StandardSchemaV1 } from '@standard-schema/spec'
import { isThenable } from '@tidemark/shared'
import { jsonSerde } from './formats.ts'
import type { Serde, SerdeContext } from './serde.ts'
import { whenReady } from './when-ready.ts'

const LISTED_ISSUES = 5
const MISMATCH = 'does not match its schema'
const UNREADABLE =
  'could not be read back, since its format changes it so that it no longer matches its schema'

/**
 * Checks what is sent and what is received with any Standard Schema validator (Zod, Valibot, ArkType), and
 * takes its types from it. The schema's input is what is written, and its output is what a handler gets.
 * Each value is read back before it is sent, so that none is stored which a consumer would refuse.
 */
export function validatedSerde<Input, Output>(
  schema: StandardSchemaV1<Input, Output>,
  format: Serde<unknown, NoInfer<Input>> = jsonSerde(),
): Serde<Output, Input> {
  const standard = schema?.['~standard']
  if (typeof standard?.validate !== 'function') {
    throw new TypeError("validatedSerde needs a Standard Schema, which has a '~standard' property")
  }
  const check = (data: unknown, context: SerdeContext, problem = MISMATCH): Output | Promise<Output> =>
    whenReady(standard.validate(data), (result) => {
      if (result.issues) throw mismatch(result.issues, context, problem)
      return result.value
    })
  const write = (data: Input, context: SerdeContext): Buffer | Promise<Buffer> =>
    whenReady(format.serialize(data, context), (written) => {
      // A copy, since the format may write the next value over this one while the check waits.
      const bytes = Buffer.from(written)
      const checked = whenReady(format.deserialize(bytes, context), (read) =>
        check(read, context, UNREADABLE),
      )
      return whenReady(checked, () => bytes)
    })
  return {
    serialize(data, context) {
      const checked = check(data, context)
      if (!isThenable(checked)) return write(data, context)
      // The caller may change `data` before the check ends, so it is written now.
      const written = new Promise<Buffer>((resolve) => resolve(write(data, context)))
      written.catch(() => undefined)
      return (checked as Promise<Output>).then(() => written)
    },
    deserialize: (bytes, context) =>
      whenReady(format.deserialize(bytes, context), (data) => check(data, context)),
  }
}

function mismatch(
  issues: readonly StandardSchemaV1.Issue[],
  { topic, role }: SerdeContext,
  problem: string,
): Error {
  const listed = issues.slice(0, LISTED_ISSUES).map(({ path = [], message }) => {
    const keys = path.map((step) => String(typeof step === 'object' ? step.key : step))
    return keys.length > 0 ? `${keys.join('.')}: ${message}` : message
  })
  if (issues.length > LISTED_ISSUES) listed.push(`and ${issues.length - LISTED_ISSUES} more`)
  return new Error(`The ${role} for topic '${topic}' ${problem}: ${listed.join('; ')}`, {
    cause: issues,
  })
}
