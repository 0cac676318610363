import { type BaseIssue, type GenericSchema, getDotPath, safeParse } from 'valibot'
import { KafkaError } from '../errors/kafka-error.ts'

/**
 * Throws INVALID_OPTION, naming the option, unless `options` fits `schema`. Build the schema from
 * `strictObject`s so that unknown options are refused; a message given to a check follows the
 * option's name ("must be …"). Strings are never echoed, since one may be a secret.
 */
export function checkOptions(owner: string, schema: GenericSchema, options: unknown): void {
  const result = safeParse(schema, options, { abortEarly: true, message: describe })
  if (result.success) return
  const [issue] = result.issues
  const path = getDotPath(issue)
  throw invalidOption(owner, `${path === null ? 'the options' : `option "${path}"`} ${issue.message}`)
}

export function invalidOption(owner: string, problem: string): KafkaError {
  return new KafkaError('INVALID_OPTION', `${owner}: ${problem}`)
}

function describe(issue: BaseIssue<unknown>): string {
  if (issue.type === 'strict_object' && issue.expected === 'never') return 'is not known'
  if (issue.kind === 'schema' && issue.input === undefined) return 'must be given'
  const expected = issue.expected ?? `a valid ${issue.type.replaceAll('_', ' ')}`
  const wanted = issue.type.endsWith('_length') ? `of length ${expected}` : expected
  const harmless = ['number', 'boolean', 'bigint'].includes(typeof issue.input) || issue.input === null
  return `must be ${wanted}${harmless ? `, not ${issue.input}` : ''}`
}
