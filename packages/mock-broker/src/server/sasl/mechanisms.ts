// The server's side of each SASL mechanism.
import {
  type ScramName,
  sameSecret,
  scramAttributes,
  scramKeys,
  scramProofIsValid,
  scramServerSignature,
  unescapeScramName,
} from '@tidemark/shared'
import { DEFAULT_SCRAM_ITERATIONS, type ScramCredential, type ScramStore } from '../../access/scram-store.ts'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import {
  enabledMechanisms,
  type MockSaslOptions,
  type SaslMechanismName,
  type TokenVerdict,
} from './sasl-options.ts'

const INVALID_TOKEN = '{"status":"invalid_token"}'

/** The answer to one of the client's messages. A refusal never says which part of a credential was wrong. */
export type SaslStep =
  | { kind: 'challenge'; reply: string; next: SaslExchange }
  | { kind: 'accepted'; reply: string; user: string | null; expiresAtMs?: number }
  | { kind: 'refused'; reason: string }

export type SaslExchange = (message: string) => SaslStep | Promise<SaslStep>

/** A listener's credentials, and the exchanges that check a client against them. */
export class SaslMechanisms {
  readonly names: readonly SaslMechanismName[]
  readonly #cluster: ClusterState
  readonly #store: ScramStore
  readonly #passwords: ReadonlyMap<string, string>
  readonly #tokens: MockSaslOptions['tokens']
  /** Derived on first use, since that takes milliseconds. */
  readonly #scramCredentials = new Map<string, ScramCredential>()

  constructor(cluster: ClusterState, store: ScramStore, options: MockSaslOptions) {
    this.names = enabledMechanisms(options)
    this.#cluster = cluster
    this.#passwords = new Map(Object.entries(options.users ?? {}))
    this.#tokens = options.tokens
    this.#store = store
    for (const name of this.names) {
      if (name === 'PLAIN' || name === 'OAUTHBEARER') continue
      for (const user of this.#passwords.keys()) store.addConfigured(user, name)
    }
  }

  /** Null for a mechanism that is not enabled. */
  begin(wanted: string): SaslExchange | null {
    const name = this.names.find((enabled) => enabled === wanted)
    if (name === undefined) return null
    if (name === 'PLAIN') return (message) => this.#plain(message)
    if (name === 'OAUTHBEARER') return (message) => this.#oauthBearer(message)
    return (message) => this.#scram(name, message)
  }

  #plain(message: string): SaslStep {
    const [actAs, user = '', password = '', ...rest] = message.split('\0')
    const known = this.#passwords.get(user)
    const good = known !== undefined && sameSecret(Buffer.from(known), Buffer.from(password))
    if (good && rest.length === 0 && (actAs === '' || actAs === user))
      return { kind: 'accepted', reply: '', user }
    return { kind: 'refused', reason: 'Authentication failed: Invalid username or password' }
  }

  #scram(name: ScramName, first: string): SaslStep {
    const refused: SaslStep = {
      kind: 'refused',
      reason: `Authentication failed: Invalid credentials for ${name}`,
    }
    const [, header = '', bare = ''] = /^([ny],(?:a=[^,]*)?,)(.*)$/s.exec(first) ?? []
    const { n: escapedUser = '', r: clientNonce } = Object.fromEntries(scramAttributes(bare))
    const user = unescapeScramName(escapedUser)
    const credentials = this.#scramCredentialsOf(name, user)
    if (credentials === undefined || !clientNonce) return refused
    const nonce = clientNonce + this.#cluster.random.bytes(18).toString('hex')
    const challenge = `r=${nonce},s=${credentials.salt.toString('base64')},i=${credentials.iterations}`
    const next: SaslExchange = (final) => {
      const { c: binding, r: echoed, p: proof = '' } = Object.fromEntries(scramAttributes(final))
      const transcript = `${bare},${challenge},${final.slice(0, final.lastIndexOf(',p='))}`
      // Like Kafka, allow a prefix: older librdkafka repeats its own nonce before the server's.
      if (!echoed?.endsWith(nonce) || binding !== Buffer.from(header).toString('base64')) return refused
      if (!scramProofIsValid(name, credentials.storedKey, transcript, Buffer.from(proof, 'base64')))
        return refused
      const signature = scramServerSignature(name, credentials.serverKey, transcript)
      return { kind: 'accepted', reply: `v=${signature.toString('base64')}`, user }
    }
    return { kind: 'challenge', reply: challenge, next }
  }

  #scramCredentialsOf(name: ScramName, user: string): ScramCredential | undefined {
    const change = this.#store.changeOf(user, name)
    if (change !== undefined) return change.credential ?? undefined
    const password = this.#passwords.get(user)
    const key = `${name} ${user}`
    if (password !== undefined && !this.#scramCredentials.has(key)) {
      const salt = this.#cluster.random.bytes(16)
      const iterations = DEFAULT_SCRAM_ITERATIONS
      this.#scramCredentials.set(key, { salt, iterations, ...scramKeys(name, password, salt, iterations) })
    }
    return this.#scramCredentials.get(key)
  }

  async #oauthBearer(message: string): Promise<SaslStep> {
    const pairs = message
      .split('\x01')
      .slice(1)
      .filter((pair) => pair.includes('='))
    const { auth = '', ...extensions } = Object.fromEntries(
      pairs.map((pair) => [pair.slice(0, pair.indexOf('=')), pair.slice(pair.indexOf('=') + 1)]),
    )
    const token = /^bearer +(\S+)$/i.exec(auth)?.[1]
    const verdict = token === undefined ? false : await this.#judge(token, extensions)
    const { expiresAtMs, user }: { expiresAtMs?: number; user?: string } =
      typeof verdict === 'object' ? { ...verdict } : {}
    const good =
      expiresAtMs === undefined
        ? verdict === true || typeof user === 'string'
        : expiresAtMs > this.#cluster.clock.now()
    if (good) return { kind: 'accepted', reply: '', user: user ?? null, expiresAtMs }
    // RFC 7628 sends the failure as a challenge, which the client must acknowledge.
    return {
      kind: 'challenge',
      reply: INVALID_TOKEN,
      next: () => ({ kind: 'refused', reason: INVALID_TOKEN }),
    }
  }

  async #judge(token: string, extensions: Record<string, string>): Promise<TokenVerdict> {
    const tokens = this.#tokens
    if (tokens === 'unsecured-jwt') return judgeUnsecuredJwt(token)
    if (typeof tokens !== 'function') return tokens?.includes(token) ?? false
    try {
      return await tokens(token, extensions)
    } catch {
      // What it threw may quote the token, so it is not logged.
      this.#cluster.logger.warn({}, 'The function in option "sasl.tokens" threw, so the token is refused')
      return false
    }
  }
}

function judgeUnsecuredJwt(token: string): TokenVerdict {
  const [header = '', claims = '', signature] = token.split('.')
  try {
    const { alg } = JSON.parse(Buffer.from(header, 'base64url').toString())
    const { sub, exp } = JSON.parse(Buffer.from(claims, 'base64url').toString())
    if (alg !== 'none' || signature || typeof sub !== 'string' || !Number.isFinite(exp)) return false
    return { expiresAtMs: exp * 1000, user: sub }
  } catch {
    return false
  }
}
