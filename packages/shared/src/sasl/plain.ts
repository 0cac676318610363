import type { SaslMechanism } from './mechanism.ts'

/** RFC 4616. */
export function plainMechanism(username: string, password: string): SaslMechanism {
  return {
    mechanism: 'PLAIN',
    async authenticate(session): Promise<void> {
      await session.exchange(`\0${username}\0${password}`)
    },
  }
}
