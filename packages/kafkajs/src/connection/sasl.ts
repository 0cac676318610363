import type { SaslMechanism, SaslOptions } from '@tidemark/client'
import { nameOnly, oauthBearerMechanism } from '@tidemark/shared'
import { KafkaJSSASLAuthenticationError } from '../errors/classes.ts'
import { unsupported } from '../errors/translate.ts'
import type { Logger } from './logger.ts'

/** The token for OAUTHBEARER. */
export interface OauthbearerProviderResponse {
  value: string
  extensions?: Record<string, string>
}

type WithPassword<Name> = { mechanism: Name; username: string; password: string }

/** Credentials for a built-in mechanism. */
export type SASLOptions =
  | WithPassword<'plain'>
  | WithPassword<'scram-sha-256'>
  | WithPassword<'scram-sha-512'>
  | { mechanism: 'oauthbearer'; oauthBearerProvider(): Promise<OauthbearerProviderResponse> }

export type SASLMechanism = SASLOptions['mechanism']

/** One round of a custom mechanism. Both the request's and the response's bytes start with their size. */
export interface SaslAuthenticateArgs<Parsed> {
  request: { encode(): Buffer | Promise<Buffer> }
  response?: { decode(raw: Buffer): Buffer | Promise<Buffer>; parse(decoded: Buffer): Parsed }
}

/** What a custom mechanism is given for each connection. */
export interface AuthenticationProviderArgs {
  host: string
  port: number
  logger: Logger
  saslAuthenticate<Parsed>(round: SaslAuthenticateArgs<Parsed>): Promise<Parsed | undefined>
}

/** Runs a custom mechanism's rounds. */
export interface Authenticator {
  authenticate(): Promise<void>
}

/** A SASL mechanism of your own. */
export interface Mechanism {
  mechanism: string
  authenticationProvider(connection: AuthenticationProviderArgs): Authenticator
}

const SIZE_BYTES = 4

function customMechanism(custom: Mechanism, logger: Logger): SaslMechanism {
  return {
    mechanism: custom.mechanism.toUpperCase(),
    authenticate(session): Promise<void> {
      const saslAuthenticate: AuthenticationProviderArgs['saslAuthenticate'] = async ({
        request,
        response,
      }) => {
        const answer = await session.exchange((await request.encode()).subarray(SIZE_BYTES))
        const sized = Buffer.concat([Buffer.alloc(SIZE_BYTES), answer])
        sized.writeInt32BE(answer.length)
        return response?.parse(await response.decode(sized))
      }
      const { host, port } = session
      return custom.authenticationProvider({ host, port, logger, saslAuthenticate }).authenticate()
    },
  }
}

/** kafkajs's provider returns extensions with each token, where the engine's option fixes them up front. */
function bearerMechanism(provider: () => Promise<OauthbearerProviderResponse>): SaslMechanism {
  return {
    mechanism: 'OAUTHBEARER',
    async authenticate(session): Promise<void> {
      const token = await provider()
      if (!token?.value)
        throw new KafkaJSSASLAuthenticationError('oauthBearerProvider must resolve to { value }')
      await oauthBearerMechanism(() => token.value, token.extensions).authenticate(session)
    },
  }
}

export function engineSasl(sasl: SASLOptions | Mechanism, logger: Logger): SaslOptions {
  // The `in` operator would quote a string, password and all.
  if (typeof sasl !== 'object') throw unsupported('a "sasl" option that is not an object')
  if ('authenticationProvider' in sasl) return customMechanism(sasl, logger)
  const mechanism = String(sasl.mechanism).toUpperCase()
  if (mechanism === 'OAUTHBEARER' && 'oauthBearerProvider' in sasl) {
    return bearerMechanism(() => sasl.oauthBearerProvider())
  }
  if (mechanism === 'PLAIN' || mechanism === 'SCRAM-SHA-256' || mechanism === 'SCRAM-SHA-512') {
    const { username, password } = sasl as WithPassword<string>
    return { mechanism, username, password }
  }
  const provider = mechanism === 'OAUTHBEARER' ? 'oauthBearerProvider' : 'authenticationProvider'
  throw unsupported(`the SASL mechanism "${nameOnly(String(sasl.mechanism))}" without an ${provider}`)
}
