import { KafkaError } from '../errors/kafka-error.ts'
import { type SaslMechanism, type SaslSession, saslFailure } from './mechanism.ts'

const SEPARATOR = '\x01'

/** RFC 7628. `token` is asked at each authentication, and `onRefused` hears of each that a broker refuses. */
export function oauthBearerMechanism(
  token: (session: SaslSession) => string | Promise<string>,
  extensions: Readonly<Record<string, string>> = {},
  onRefused?: (token: string) => void,
): SaslMechanism {
  let accepted: string | undefined
  return {
    mechanism: 'OAUTHBEARER',
    async authenticate(session): Promise<void> {
      const value: unknown = await token(session)
      if (typeof value !== 'string' || !/^[\x21-\x7e]+$/.test(value))
        throw saslFailure('the token must be a string of printable ASCII with no spaces')
      const workedBefore = value === accepted
      try {
        await present(session, value, extensions)
        accepted = value
      } catch (cause) {
        if (!(cause instanceof KafkaError) || cause.code !== 'SASL_AUTHENTICATION_FAILED') throw cause
        onRefused?.(value)
        // A token that worked has expired or been revoked, which says nothing about the next one.
        throw workedBefore ? new KafkaError(cause.code, cause.message, { cause, retriable: true }) : cause
      }
    },
  }
}

async function present(
  session: SaslSession,
  token: string,
  extensions: Readonly<Record<string, string>>,
): Promise<void> {
  const pairs = [`auth=Bearer ${token}`, ...Object.entries(extensions).map((pair) => pair.join('='))]
  const answer = await session.exchange(['n,,', ...pairs, '', ''].join(SEPARATOR))
  if (answer.length === 0) return
  // A refusal comes as a challenge, which the client acknowledges to get the error.
  await session.exchange(SEPARATOR)
  throw saslFailure('the broker refused the token')
}
