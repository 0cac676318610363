import { dictionary, nonEmptyText, SASL_MECHANISMS } from '@tidemark/shared'
import * as v from 'valibot'

/** The SASL mechanisms that the mock speaks. */
export type SaslMechanismName = 'PLAIN' | 'SCRAM-SHA-256' | 'SCRAM-SHA-512' | 'OAUTHBEARER'

/** Whether a token is good. With `expiresAtMs`, the client must authenticate again by that time. ACLs know it as `user`. */
export type TokenVerdict = boolean | { expiresAtMs: number; user?: string } | { user: string }

/** Judges the token that a client presents with OAUTHBEARER. */
export type TokenValidator = (
  token: string,
  extensions: Readonly<Record<string, string>>,
) => TokenVerdict | Promise<TokenVerdict>

/** Makes every connection authenticate. `connections.max.reauth.ms` limits how long that lasts. */
export interface MockSaslOptions {
  /** Passwords by user name, for PLAIN and SCRAM. */
  users?: Readonly<Record<string, string>>
  /** For OAUTHBEARER: the good tokens, a function that judges them, or any unsigned JWT that has not expired. */
  tokens?: readonly string[] | TokenValidator | 'unsecured-jwt'
  /** By default, all that `users` and `tokens` make possible. */
  mechanisms?: readonly SaslMechanismName[]
}

export const saslSchema: v.GenericSchema = v.strictObject({
  users: v.optional(dictionary(nonEmptyText, "{ ann: 'secret' }")),
  tokens: v.optional(v.union([v.array(v.string()), v.function(), v.literal('unsecured-jwt')])),
  mechanisms: v.optional(v.pipe(v.array(v.picklist(SASL_MECHANISMS)), v.minLength(1))),
})

export function enabledMechanisms(options: MockSaslOptions): readonly SaslMechanismName[] {
  const needs = (name: SaslMechanismName): 'tokens' | 'users' => (name === 'OAUTHBEARER' ? 'tokens' : 'users')
  return options.mechanisms ?? SASL_MECHANISMS.filter((name) => options[needs(name)] !== undefined)
}
