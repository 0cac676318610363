import { SASL_MECHANISMS } from '@tidemark/shared'

/** What one source says about reaching a cluster. What it leaves undefined may come from another. */
export interface Access {
  brokers?: string
  clientId?: string
  requestTimeoutMs?: number
  tls?: boolean
  ca?: string
  cert?: string
  key?: string
  pfx?: Buffer
  passphrase?: string
  checkHostName?: boolean
  /** Null turns SASL off. */
  mechanism?: (typeof SASL_MECHANISMS)[number] | null
  username?: string
  password?: string
  oauth?:
    | { token(): string | Promise<string> }
    | {
        tokenEndpoint: string
        clientId: string
        clientSecret: string
        scope?: string
        urlEncodeCredentials?: boolean
        parameters?: Record<string, string>
      }
  extensions?: Record<string, string>
}

export function saslMechanismOf(text: string): Access['mechanism'] {
  const mechanism = SASL_MECHANISMS.find((name) => name === text.toUpperCase())
  if (mechanism === undefined) throw new Error(`must be one of ${SASL_MECHANISMS.join(', ')}`)
  return mechanism
}
