import {
  dictionary,
  invalidOption,
  nonEmptyText,
  oauthBearerMechanism,
  passwordMechanism,
  SASL_MECHANISMS,
  type SaslMechanism,
} from '@tidemark/shared'
import * as v from 'valibot'
import type { ClientCredentials } from './client-credentials.ts'

/** Where and how to get OAuth tokens. */
export type TokenEndpointOptions = { extensions?: Record<string, string> } & ClientCredentials

/** How the client proves who it is: a password, an OAuth token, or a mechanism of your own. */
export type SaslOptions =
  | { mechanism: 'PLAIN' | 'SCRAM-SHA-256' | 'SCRAM-SHA-512'; username: string; password: string }
  | {
      mechanism: 'OAUTHBEARER'
      /** Asked at each authentication, so it should cache. */
      token(context: { signal: AbortSignal }): string | Promise<string>
      extensions?: Record<string, string>
    }
  | ({ mechanism: 'OAUTHBEARER' } & TokenEndpointOptions)
  | SaslMechanism

const text = v.pipe(nonEmptyText, v.excludes('\0', 'must not hold a NUL character'))
const bearer = {
  mechanism: v.literal('OAUTHBEARER'),
  extensions: v.optional(
    dictionary(
      v.pipe(v.string(), v.regex(/^[\x20-\x7e]+$/, 'must be printable ASCII')),
      "{ logicalCluster: 'a' }",
      v.pipe(v.string(), v.regex(/^(?!auth$)[A-Za-z]+$/, 'must be named in letters, and not "auth"')),
    ),
  ),
}
const endpoint = v.pipe(
  v.string(),
  v.check(
    (url) => URL.canParse(url) && /^https?:$/.test(new URL(url).protocol),
    'must be an http or https URL',
  ),
)

export const saslSchema: v.GenericSchema = v.lazy((input) => {
  const given = (input ?? {}) as Record<string, unknown>
  if (given.authenticate !== undefined) return v.looseObject({ mechanism: text, authenticate: v.function() })
  if (given.mechanism !== 'OAUTHBEARER') {
    const mechanism = v.picklist(SASL_MECHANISMS)
    return v.strictObject({ mechanism, username: text, password: text })
  }
  if (given.tokenEndpoint === undefined) return v.strictObject({ ...bearer, token: v.function() })
  return v.strictObject({
    ...bearer,
    tokenEndpoint: endpoint,
    clientId: text,
    clientSecret: text,
    scope: v.optional(text),
    parameters: v.optional(dictionary(v.string(), "{ audience: 'kafka' }")),
    urlEncodeCredentials: v.optional(v.boolean()),
  })
})

/** `withTokenEndpoint` is given by the caller, since it brings an HTTP library into a bundle. */
export function saslMechanism(
  options: SaslOptions,
  withTokenEndpoint?: (options: TokenEndpointOptions) => SaslMechanism,
): SaslMechanism {
  if ('authenticate' in options) return options
  if (options.mechanism !== 'OAUTHBEARER') return passwordMechanism(options)
  if (!('tokenEndpoint' in options))
    return oauthBearerMechanism(({ signal }) => options.token({ signal }), options.extensions)
  if (withTokenEndpoint) return withTokenEndpoint(options)
  throw invalidOption(
    'createProducer',
    'option "sasl" takes a token endpoint as tokenEndpointSasl({ tokenEndpoint, clientId, clientSecret })',
  )
}
