// The mechanisms that Tidemark speaks by itself.
import type { SaslMechanism } from './mechanism.ts'
import { plainMechanism } from './plain.ts'
import { scramMechanism } from './scram.ts'

export const SASL_MECHANISMS = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER'] as const

export function passwordMechanism(login: {
  mechanism: Exclude<(typeof SASL_MECHANISMS)[number], 'OAUTHBEARER'>
  username: string
  password: string
}): SaslMechanism {
  const { mechanism, username, password } = login
  return mechanism === 'PLAIN'
    ? plainMechanism(username, password)
    : scramMechanism(mechanism, username, password)
}
