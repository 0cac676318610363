import { type BaseIssue, type GenericSchema, safeParse } from 'valibot'
import { KafkaError } from '../errors/kafka-error.ts'

/**
 * Throws INVALID_OPTION, naming the option, unless `options` fits `schema`. Build the schema from
 * `strictObject`s so that unknown options are refused; a message given to a check follows the
 * option's name ("must be …"). No string is echoed, nor a number given for something else, since either may be a secret.
 */
export function checkOptions(owner: string, schema: GenericSchema, options: unknown): void {
  const result = safeParse(schema, options, { abortEarly: true, message: describe })
  if (result.success) return
  const [issue] = result.issues
  const path = issue.path?.map(({ key }) => nameOnly(String(key))).join('.')
  throw invalidOption(owner, `${path === undefined ? 'the options' : `option "${path}"`} ${issue.message}`)
}

/** Cuts a name before a value that was written into it, as in `password=…` or `Authorization: …`. */
export function nameOnly(text: string): string {
  return text.replace(/(?<=\S)[\s:=].*/s, '')
}

export function invalidOption(owner: string, problem: string): KafkaError {
  return new KafkaError('INVALID_OPTION', `${owner}: ${problem}`)
}

function describe(issue: BaseIssue<unknown>): string {
  if (issue.type === 'strict_object' && issue.expected === 'never') return 'is not known'
  if (issue.kind === 'schema' && issue.input === undefined) return 'must be given'
  const expected = issue.expected ?? `a valid ${issue.type.replaceAll('_', ' ')}`
  const wanted = issue.type.endsWith('_length') ? `of length ${expected}` : expected
  const harmless =
    issue.input === null ||
    typeof issue.input === 'boolean' ||
    (issue.kind === 'validation' && ['number', 'bigint'].includes(typeof issue.input))
  return `must be ${wanted}${harmless ? `, not ${issue.input}` : ''}`
}
