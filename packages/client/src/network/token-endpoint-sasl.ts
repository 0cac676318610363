import { checkOptions, oauthBearerMechanism, type SaslMechanism } from '@tidemark/shared'
import { ClientCredentialsTokens } from './client-credentials.ts'
import { saslSchema, type TokenEndpointOptions } from './sasl-options.ts'

/** The `sasl` option for OAuth's client credentials grant, in the form that `createProducer` takes. */
export function tokenEndpointSasl(options: TokenEndpointOptions): SaslMechanism {
  const tokenEndpoint = options?.tokenEndpoint ?? ''
  checkOptions('tokenEndpointSasl', saslSchema, { mechanism: 'OAUTHBEARER', ...options, tokenEndpoint })
  const tokens = new ClientCredentialsTokens(options)
  return oauthBearerMechanism(tokens.get.bind(tokens), options.extensions, tokens.forget.bind(tokens))
}
