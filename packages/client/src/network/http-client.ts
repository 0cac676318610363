// HTTP for the services beside Kafka: token endpoints and schema registries.

import type { ConnectionOptions } from 'node:tls'
import { type Clock, loadLibrary, messageOf } from '@tidemark/shared'
import type * as Undici from 'undici'
import { abortable } from '../async/signals.ts'
import undici from '../libraries/undici.cjs'

export interface HttpRequest {
  origin: string
  path: string
  headers: Record<string, string>
  /** With a body the method is POST, and otherwise GET. */
  body?: string
  /** Whether to follow a redirect to another origin, which gets none of the headers that may be secret. */
  mayLeaveOrigin: boolean
  signal: AbortSignal
}

export interface HttpReply {
  status: number
  /** Undefined unless the body is JSON. */
  json: unknown
  /** What `Retry-After` asks for, or 0. */
  retryAfterMs: number
  /** The other origin that answered, after a redirect. */
  redirectedTo?: string
}

/** A redirect that was not followed, because credentials would have gone with it. */
export class RedirectRefusal extends Error {}

const MAX_REDIRECTS = 5
const MAX_CONNECTIONS = 8
/** A wrong `Retry-After` must not stop a program for days. */
const MAX_RETRY_AFTER_MS = 300_000

/** Whether a status says that the service is busy or down, and nothing about the request. */
export function isOutage(status: number): boolean {
  return status >= 500 || status === 408 || status === 429
}

/** Honours `HTTP_PROXY`, `HTTPS_PROXY`, `NO_PROXY` and redirects. Idle connections keep no process alive. */
export class HttpClient {
  readonly #clock: Clock
  readonly #maxResponseBytes: number
  readonly #tls: ConnectionOptions | undefined
  #agent: Undici.Dispatcher | null = null

  constructor(clock: Clock, maxResponseBytes: number, tls?: ConnectionOptions) {
    this.#clock = clock
    this.#maxResponseBytes = maxResponseBytes
    this.#tls = tls
  }

  async request(request: HttpRequest): Promise<HttpReply> {
    const { EnvHttpProxyAgent, interceptors } = loadLibrary(undici, 'An HTTP request')
    this.#agent ??= new EnvHttpProxyAgent({
      connect: { ...this.#tls } as Undici.buildConnector.BuildOptions,
      connections: MAX_CONNECTIONS,
      // Many proxies open tunnels for HTTPS only.
      proxyTunnel: false,
    })
    const agent = this.#agent
    try {
      const redirects = interceptors.redirect({ maxRedirections: MAX_REDIRECTS })
      // undici hears of an abort only once it has a connection.
      return await abortable(this.#exchange(agent, redirects, request), request.signal)
    } catch (error) {
      // A connection that is still being opened would hold its place in the pool.
      if (request.signal.aborted && agent === this.#agent) await this.disconnect()
      throw error
    }
  }

  /** Ends every connection and request. A later request connects again. */
  async disconnect(): Promise<void> {
    const agent = this.#agent
    this.#agent = null
    await agent?.destroy()
  }

  async #exchange(
    agent: Undici.Dispatcher,
    redirects: Undici.Dispatcher.DispatcherComposeInterceptor,
    { origin, path, headers, body, mayLeaveOrigin, signal }: HttpRequest,
  ): Promise<HttpReply> {
    let redirectedTo: string | undefined
    // undici drops `authorization` when it leaves an origin, but a key may be in any header.
    const guard: Undici.Dispatcher.DispatcherComposeInterceptor = (dispatch) => (hop, handler) => {
      if (redirectedTo === undefined && hop.origin === origin) return dispatch(hop, handler)
      redirectedTo = String(hop.origin)
      const { accept, 'content-type': type } = headers
      if (mayLeaveOrigin) return dispatch({ ...hop, headers: { accept, 'content-type': type } }, handler)
      const refusal = `redirects to ${redirectedTo}, and credentials are not sent to another origin`
      handler.onResponseError?.(null as never, new RedirectRefusal(refusal))
      return true
    }
    const response = await agent
      .compose(guard, redirects)
      .request({ origin, path, method: body === undefined ? 'GET' : 'POST', headers, body, signal })
    const chunks: Buffer[] = []
    let bytes = 0
    // undici's own limit does not apply behind a proxy.
    for await (const chunk of response.body) {
      bytes += chunk.length
      if (bytes > this.#maxResponseBytes)
        throw new Error(`the answer is over ${this.#maxResponseBytes} bytes`)
      chunks.push(chunk)
    }
    return {
      status: response.statusCode,
      json: parseJson(new TextDecoder().decode(Buffer.concat(chunks))),
      retryAfterMs: this.#delayMs(String(response.headers['retry-after'])),
      redirectedTo,
    }
  }

  /** `Retry-After` is a number of seconds or a date. */
  #delayMs(header: string): number {
    const delayMs = /^[\d.]+$/.test(header) ? 1000 * Number(header) : Date.parse(header) - this.#clock.now()
    return delayMs > 0 ? Math.min(delayMs, MAX_RETRY_AFTER_MS) : 0
  }
}

/** Why a request got no answer. A proxy that the environment names is easily forgotten. */
export function whyUnanswered(error: unknown): string {
  const variables = Object.keys(process.env).filter(
    (name) => /^https?_proxy$/i.test(name) && process.env[name],
  )
  const hint = variables.length > 0 ? `; the environment sets a proxy in ${variables.join(' and ')}` : ''
  return messageOf(error) + hint
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
