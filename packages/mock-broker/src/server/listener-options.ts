import type { TlsOptions } from 'node:tls'
import { invalidOption, nonEmptyText, optionalInteger, tlsSchema } from '@tidemark/shared'
import * as v from 'valibot'
import { enabledMechanisms, type MockSaslOptions, saslSchema } from './sasl/sasl-options.ts'

const MAX_PORT = 65_535

/** Where every node of a cluster listens, what it tells its clients there, and what it asks of them. */
export interface MockListenerOptions {
  /** The address to listen on; `127.0.0.1` by default. */
  host?: string
  /** The first node's port; the others follow it. By default, and with 0, each takes a free one. */
  port?: number
  /** The host that clients are told to use. By default `host`, or loopback if that is a wildcard. */
  advertisedHost?: string
  /** The port that clients are told to use for the first node, where ports are forwarded; the others follow it. */
  advertisedPort?: number
  /** Options of Node's TLS server, at least `key` and `cert`. Add `ca` and `requestCert: true` for mutual TLS. */
  tls?: TlsOptions
  sasl?: MockSaslOptions
  /** Exempts its clients from ACLs and quotas, which suits the set-up of a test. Off by default. */
  trusted?: boolean
}

export const shortText: v.GenericSchema<string> = v.pipe(nonEmptyText, v.maxLength(255))

export const LISTENER_ENTRIES: v.ObjectEntries = {
  host: v.optional(shortText),
  port: optionalInteger(0, MAX_PORT),
  advertisedHost: v.optional(shortText),
  advertisedPort: optionalInteger(1, MAX_PORT),
  tls: v.optional(tlsSchema),
  sasl: v.optional(saslSchema),
  trusted: v.optional(v.boolean()),
}

/** The path of a listener's option, such as `listeners.INNER.tls`. */
export function optionPath(listener: string, option: string): string {
  return listener === '' ? option : `listeners.${listener}.${option}`
}

export function checkListener(name: string, options: MockListenerOptions, nodes: number): void {
  const refusal = (option: string, problem: string): Error =>
    invalidOption('startMockCluster', `option "${optionPath(name, option)}" ${problem}`)
  for (const option of ['port', 'advertisedPort'] as const) {
    if ((options[option] ?? 0) + nodes - 1 > MAX_PORT)
      throw refusal(option, `leaves no room for the ports of ${nodes} nodes`)
  }
  const { tls, sasl } = options
  if (tls !== undefined && !((tls.key && tls.cert) || tls.pfx || tls.SNICallback))
    throw refusal('tls', 'needs "key" and "cert", or "pfx"')
  if (sasl === undefined) return
  const enabled = enabledMechanisms(sasl)
  if (enabled.length === 0) throw refusal('sasl', 'needs "users" or "tokens"')
  for (const mechanism of enabled) {
    const needed = mechanism === 'OAUTHBEARER' ? 'tokens' : 'users'
    if (sasl[needed] === undefined) throw refusal(`sasl.${needed}`, `must be given for ${mechanism}`)
  }
}
