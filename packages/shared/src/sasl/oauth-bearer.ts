import { type SaslMechanism, type SaslSession, saslFailure } from './mechanism.ts'

const SEPARATOR = '\x01'

/** RFC 7628. `token` is asked at each authentication. */
export function oauthBearerMechanism(
  token: (session: SaslSession) => string | Promise<string>,
  extensions: Readonly<Record<string, string>> = {},
): SaslMechanism {
  return {
    mechanism: 'OAUTHBEARER',
    async authenticate(session): Promise<void> {
      const value: unknown = await token(session)
      if (typeof value !== 'string' || !/^[\x21-\x7e]+$/.test(value))
        throw saslFailure('the token must be a string of printable ASCII with no spaces')
      const pairs = [`auth=Bearer ${value}`, ...Object.entries(extensions).map((pair) => pair.join('='))]
      const answer = await session.exchange(['n,,', ...pairs, '', ''].join(SEPARATOR))
      if (answer.length === 0) return
      // A refusal comes as a challenge, which the client acknowledges to get the error.
      await session.exchange(SEPARATOR)
      throw saslFailure('the broker refused the token')
    },
  }
}
