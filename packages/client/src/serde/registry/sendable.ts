// Settings with which no request can be made. Found only when sending, they would pass for an outage.
import { invalidOption, messageOf } from '@tidemark/shared'
import type { SchemaRegistryOptions } from './options.ts'

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/
const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/

export const UNSENDABLE = 'a line break or another character that an HTTP header cannot hold'

export function fitsHeader(value: string): boolean {
  return HEADER_VALUE.test(value)
}

/** Throws `INVALID_OPTION`. It quotes no value and no malformed name, since either may hold a secret. */
export function checkSendable({ auth, headers = {}, tls }: SchemaRegistryOptions): void {
  const refusal = (problem: string): Error => invalidOption('schemaRegistry', problem)
  if (auth && 'token' in auth && typeof auth.token === 'string' && !fitsHeader(auth.token))
    throw refusal(`option "auth.token" has ${UNSENDABLE}`)
  for (const [name, value] of Object.entries(headers)) {
    if (!HEADER_NAME.test(name)) throw refusal('option "headers" has a name that HTTP does not allow')
    if (!fitsHeader(value)) throw refusal(`option "headers.${name}" has ${UNSENDABLE}`)
  }
  if (tls === undefined) return
  try {
    process.getBuiltinModule('node:tls').createSecureContext(tls)
  } catch (error) {
    const hint = '"key", "cert" and "pfx" take the contents of a file, not its path'
    throw refusal(`option "tls" cannot be used (${messageOf(error)}). ${hint}`)
  }
}
