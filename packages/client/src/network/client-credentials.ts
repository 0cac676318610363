import { KafkaError, type SaslSession } from '@tidemark/shared'
import { HttpClient, type HttpReply, isOutage, RedirectRefusal, whyUnanswered } from './http-client.ts'

/** OAuth 2.0's client credentials grant. */
export interface ClientCredentials {
  tokenEndpoint: string
  clientId: string
  clientSecret: string
  scope?: string
  /** More form fields for the token request, such as `audience`. */
  parameters?: Record<string, string>
  /** URL-encodes the id and the secret, as RFC 6749 asks. `false` by default, as in the Java client. */
  urlEncodeCredentials?: boolean
}

interface Grant {
  token: string
  renewAt: number
  expiresAt: number
}

const MAX_RESPONSE_BYTES = 1024 * 1024
const UNSTATED_LIFETIME_SECONDS = 60

/** The token that all connections share. It is renewed halfway through its life, or once it is refused. */
export class ClientCredentialsTokens {
  readonly #credentials: ClientCredentials
  readonly #url: URL
  #grant: Grant | undefined
  #asking: Promise<Grant> | undefined
  /** The endpoint's last `Retry-After`. */
  #pause: { until: number; error: KafkaError } | undefined

  constructor(credentials: ClientCredentials) {
    this.#credentials = credentials
    this.#url = new URL(credentials.tokenEndpoint)
  }

  async get(session: SaslSession): Promise<string> {
    const { clock } = session.runtime
    if (this.#grant !== undefined && clock.monotonic() < this.#grant.renewAt) return this.#grant.token
    this.#asking ??= this.#ask(session).finally(() => {
      this.#asking = undefined
    })
    try {
      return (await this.#asking).token
    } catch (error) {
      const grant = this.#grant
      if (grant === undefined || clock.monotonic() >= grant.expiresAt) throw error
      // The old token still works. Asking again at once would hold up every connection while the endpoint hangs.
      grant.renewAt = (clock.monotonic() + grant.expiresAt) / 2
      return grant.token
    }
  }

  forget(token: string): void {
    if (this.#grant?.token === token) this.#grant = undefined
  }

  async #ask(session: SaslSession): Promise<Grant> {
    const { clock } = session.runtime
    const askedAt = clock.monotonic()
    if (this.#pause !== undefined && askedAt < this.#pause.until) throw this.#pause.error
    const { status, json, retryAfterMs } = await this.#post(session)
    const { access_token: token, expires_in: seconds, error: name } = Object(json) as Record<string, unknown>
    if (status !== 200) {
      // Only the standard error name is shown: a description could quote the secret.
      const shown = typeof name === 'string' && /^[a-z]+_[a-z_]+$/.test(name) ? ` (${name})` : ''
      const error = this.#failure(`answered ${status}${shown}${this.#encodingHint(status)}`, isOutage(status))
      this.#pause = { until: clock.monotonic() + retryAfterMs, error }
      throw error
    }
    // A page in place of JSON is a gateway's, and passes.
    if (typeof token !== 'string') throw this.#failure('answered without an access_token', json === undefined)
    const lifetimeMs = 1000 * (Number(seconds) > 0 ? Number(seconds) : UNSTATED_LIFETIME_SECONDS)
    this.#grant = { token, renewAt: askedAt + lifetimeMs / 2, expiresAt: askedAt + lifetimeMs }
    return this.#grant
  }

  async #post({ runtime, signal }: SaslSession): Promise<HttpReply> {
    const { clientId, clientSecret, scope, parameters, urlEncodeCredentials } = this.#credentials
    const pair = [clientId, clientSecret].map((part) => (urlEncodeCredentials ? formEncoded(part) : part))
    const form = { ...parameters, ...(scope && { scope }), grant_type: 'client_credentials' }
    const http = new HttpClient(runtime.clock, MAX_RESPONSE_BYTES)
    try {
      return await http.request({
        origin: this.#url.origin,
        path: this.#url.pathname + this.#url.search,
        headers: {
          accept: 'application/json',
          authorization: `Basic ${Buffer.from(pair.join(':')).toString('base64')}`,
          'content-type': 'application/x-www-form-urlencoded',
        },
        body: String(new URLSearchParams(form)),
        mayLeaveOrigin: false,
        signal,
      })
    } catch (cause) {
      if (cause instanceof RedirectRefusal) throw this.#failure(cause.message, false)
      throw this.#failure(`cannot be reached: ${whyUnanswered(cause)}`, true)
    } finally {
      await http.disconnect()
    }
  }

  #encodingHint(status: number): string {
    const { clientId, clientSecret, urlEncodeCredentials } = this.#credentials
    const both = clientId + clientSecret
    if ((status !== 400 && status !== 401) || formEncoded(both) === both) return ''
    return `. If the id and the secret are right, set "urlEncodeCredentials" to ${!urlEncodeCredentials}`
  }

  #failure(problem: string, retriable: boolean): KafkaError {
    const message = `the token endpoint ${this.#url.origin}${this.#url.pathname} ${problem}`
    return new KafkaError('SASL_AUTHENTICATION_FAILED', message, { retriable })
  }
}

function formEncoded(text: string): string {
  return String(new URLSearchParams({ '': text })).slice(1)
}
