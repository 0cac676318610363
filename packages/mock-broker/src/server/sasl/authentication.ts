// Where one connection stands with SASL.
//
// | State     | Event                             | Next state |
// | --------- | --------------------------------- | ---------- |
// | anonymous | SaslHandshake                     | exchanging |
// | ready     | SaslHandshake, same mechanism     | exchanging |
// | exchanging | the last message is accepted     | ready      |
// | any       | a refusal, or a message misplaced | failed     |
//
// Without SASL a connection is ready from the start, and stays so.
import { apis, type Draft, ErrorCode, type SaslAuthenticateResponse } from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { defineHandler, type Handler } from '../../handlers/handler.ts'
import type { SaslExchange, SaslMechanisms } from './mechanisms.ts'

const HANDSHAKE = { api: apis.SaslHandshake, versions: [0, 1] } as const
const AUTHENTICATE = { api: apis.SaslAuthenticate, versions: [0, 2] } as const

export const SASL_APIS = [HANDSHAKE, AUTHENTICATE] as readonly Pick<Handler, 'api' | 'versions'>[]

export class Authentication {
  readonly #cluster: ClusterState
  readonly #mechanisms: SaslMechanisms | null
  #state: 'anonymous' | 'exchanging' | 'ready' | 'failed'
  #exchange: SaslExchange | null = null
  #mechanism: string | null = null
  #user: string | null = null
  #bare = false
  #expiresAtMs = Number.POSITIVE_INFINITY

  constructor(cluster: ClusterState, mechanisms: SaslMechanisms | null) {
    this.#cluster = cluster
    this.#mechanisms = mechanisms
    this.#state = mechanisms === null ? 'ready' : 'anonymous'
  }

  /** Null before the first success, and for a token that names nobody. */
  get user(): string | null {
    return this.#user
  }

  get hasFailed(): boolean {
    return this.#state === 'failed'
  }

  /** After version 0 of the handshake, SASL messages come in frames of their own, with no request header. */
  get expectsBareMessage(): boolean {
    return this.#state === 'exchanging' && this.#bare
  }

  /** Why the connection may not use this API now, or null if it may. */
  obstacleTo(apiKey: number): string | null {
    if (apiKey === HANDSHAKE.api.key || apiKey === AUTHENTICATE.api.key) return null
    if (this.#state === 'ready') {
      const expired = this.#mechanisms !== null && this.#cluster.clock.now() > this.#expiresAtMs
      return expired ? 'its SASL session has expired' : null
    }
    return this.#state === 'anonymous' && apiKey === apis.ApiVersions.key
      ? null
      : 'it has not authenticated with SASL'
  }

  handlerFor(apiKey: number): Handler | undefined {
    if (apiKey === HANDSHAKE.api.key) {
      const mechanisms = this.#mechanisms?.names ?? []
      return defineHandler({
        ...HANDSHAKE,
        handle: ({ mechanism }, { version }) => ({
          errorCode: this.#handshake(mechanism, version),
          mechanisms,
        }),
        errorResponse: (_request, errorCode) => ({ errorCode, mechanisms }),
      })
    }
    if (apiKey !== AUTHENTICATE.api.key) return undefined
    return defineHandler({
      ...AUTHENTICATE,
      handle: ({ authBytes }) => this.step(authBytes),
      errorResponse: (_request, errorCode) => ({ errorCode }),
    })
  }

  /** Answers one SASL message. */
  async step(message: Buffer): Promise<Draft<SaslAuthenticateResponse>> {
    if (this.#state !== 'exchanging' || this.#exchange === null) {
      if (this.#state !== 'ready') this.#state = 'failed'
      return { errorCode: ErrorCode.ILLEGAL_SASL_STATE, errorMessage: 'No SASL handshake is in progress' }
    }
    const step = await this.#exchange(message.toString())
    if (step.kind === 'challenge') {
      this.#exchange = step.next
      return { errorMessage: null, authBytes: Buffer.from(step.reply) }
    }
    if (step.kind === 'refused' || (this.#user !== null && step.user !== this.#user)) {
      this.#state = 'failed'
      const errorMessage = step.kind === 'refused' ? step.reason : 'A connection cannot change its user'
      return { errorCode: ErrorCode.SASL_AUTHENTICATION_FAILED, errorMessage }
    }
    const nowMs = this.#cluster.clock.now()
    const limitMs = this.#cluster.config['connections.max.reauth.ms'] || Number.POSITIVE_INFINITY
    this.#state = 'ready'
    this.#user = step.user
    this.#expiresAtMs = Math.min(nowMs + limitMs, step.expiresAtMs ?? Number.POSITIVE_INFINITY)
    const lifetimeMs = Math.max(1, Math.floor(this.#expiresAtMs - nowMs))
    const sessionLifetimeMs = Number.isSafeInteger(lifetimeMs) ? BigInt(lifetimeMs) : 0n
    return { errorMessage: null, authBytes: Buffer.from(step.reply), sessionLifetimeMs }
  }

  #handshake(mechanism: string, version: number): number {
    if (this.#mechanisms === null) return ErrorCode.ILLEGAL_SASL_STATE
    const misplaced = this.#state === 'exchanging'
    const allowed = !misplaced && (this.#mechanism ?? mechanism) === mechanism
    this.#exchange = allowed ? this.#mechanisms.begin(mechanism) : null
    if (this.#exchange === null) {
      this.#state = 'failed'
      return misplaced ? ErrorCode.ILLEGAL_SASL_STATE : ErrorCode.UNSUPPORTED_SASL_MECHANISM
    }
    this.#state = 'exchanging'
    this.#mechanism = mechanism
    this.#bare = version === 0
    return ErrorCode.NONE
  }
}
