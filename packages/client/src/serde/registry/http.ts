import { invalidOption, isTlsFailure, KafkaError } from '@tidemark/shared'
import { abortable, within } from '../../async/signals.ts'
import {
  HttpClient,
  type HttpReply,
  isOutage,
  RedirectRefusal,
  whyUnanswered,
} from '../../network/http-client.ts'
import { NotRegistered, registryError } from './errors.ts'
import type { SchemaRegistryOptions } from './options.ts'
import { fitsHeader, UNSENDABLE } from './sendable.ts'
import { closedError, pause, type Timing } from './timing.ts'

interface Endpoint {
  origin: string
  basePath: string
  auth: SchemaRegistryOptions['auth']
  /** When the last `Retry-After` ends. */
  pausedUntil: number
}

const CONTENT_TYPE = 'application/vnd.schemaregistry.v1+json'
const MAX_RESPONSE_BYTES = 32 << 20
const MAX_QUOTED_CHARACTERS = 500

/** Sends requests to the first address that answers. Credentials stay in private fields and out of errors. */
export class RegistryHttp {
  readonly #headers: Readonly<Record<string, string>>
  readonly #timeoutMs: number
  readonly #hasCertificate: boolean
  readonly #timing: Timing
  readonly #client: HttpClient
  /** The one that answered last comes first. */
  #endpoints: Endpoint[]

  constructor({ url, auth, headers = {}, tls, timeoutMs = 10_000 }: SchemaRegistryOptions, timing: Timing) {
    this.#headers = headers
    this.#timeoutMs = timeoutMs
    this.#hasCertificate = Boolean(tls?.cert ?? tls?.pfx ?? tls?.secureContext)
    this.#timing = timing
    this.#client = new HttpClient(timing.runtime.clock, MAX_RESPONSE_BYTES, tls)
    this.#endpoints = [url].flat().map((text) => parseEndpoint(text, auth))
  }

  /** Asks each address at most once. `purpose` completes the sentence "Cannot …". */
  async request(purpose: string, path: string, body?: object): Promise<unknown> {
    const failures: KafkaError[] = []
    for (const endpoint of this.#endpoints.toSorted((a, b) => this.#pauseMs(a) - this.#pauseMs(b))) {
      try {
        const json = await this.#ask(endpoint, path, body)
        this.#endpoints = [endpoint, ...this.#endpoints.filter((other) => other !== endpoint)]
        return json
      } catch (error) {
        if (this.#timing.closing.aborted) throw closedError()
        if (!(error instanceof KafkaError)) throw error
        failures.push(error)
      }
    }
    const message = `Cannot ${purpose}: ${failures.map((failure) => failure.message).join('; ')}`
    // An address that is down may know what the others lack.
    if (failures.every((failure): boolean => failure instanceof NotRegistered))
      throw new NotRegistered(message)
    throw registryError(
      message,
      failures.some((failure) => failure.retriable),
      failures[0]?.cause,
    )
  }

  disconnect(): Promise<void> {
    return this.#client.disconnect()
  }

  #pauseMs({ pausedUntil }: Endpoint): number {
    return Math.max(0, pausedUntil - this.#timing.runtime.clock.monotonic())
  }

  async #ask(endpoint: Endpoint, path: string, body?: object): Promise<unknown> {
    const { clock } = this.#timing.runtime
    const registry = `the Schema Registry at ${endpoint.origin}`
    for (let waitMs = this.#pauseMs(endpoint); waitMs > 0; waitMs = this.#pauseMs(endpoint)) {
      if (waitMs > this.#timeoutMs)
        throw registryError(
          `${registry} asked not to be called for another ${Math.ceil(waitMs / 1000)} s`,
          true,
        )
      await pause(this.#timing, waitMs)
    }
    const { authorization, secrets } = await this.#inTime((signal) => credentials(endpoint, signal))
    secrets.push(...Object.values(this.#headers))
    const reply = await this.#inTime((signal) =>
      this.#send(endpoint, path, authorization, body, signal).catch((error) => {
        if (error instanceof RedirectRefusal) throw registryError(`${registry} ${error.message}`)
        if (isTlsFailure(error))
          throw registryError(`TLS with ${registry} failed (${whyUnanswered(error)}). Check option "tls"`)
        const why = signal.aborted ? new Error(`${this.#timeoutMs} ms passed`) : error
        throw registryError(`${registry} did not answer (${redact(whyUnanswered(why), secrets)})`, true)
      }),
    )
    const { status, json, retryAfterMs } = reply
    if (status >= 200 && status < 300) {
      if (json === undefined) throw registryError(`${registry} did not answer in JSON`, true)
      return json
    }
    endpoint.pausedUntil = Math.max(endpoint.pausedUntil, clock.monotonic() + retryAfterMs)
    const refusal = `${registry} answered ${status}${explain(reply, secrets)}`
    // A gateway's 404 has no code, and the registry's for a path that it does not serve has the code 404.
    const isMissing = status === 404 && /^404\d\d$/.test(String(Object(json).error_code))
    throw isMissing ? new NotRegistered(refusal) : registryError(refusal, isOutage(status))
  }

  #inTime<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { runtime, closing } = this.#timing
    if (closing.aborted) throw closedError()
    return within(runtime.clock, this.#timeoutMs, [closing], work)
  }

  #send(
    { origin, basePath }: Endpoint,
    path: string,
    authorization: string | undefined,
    body: object | undefined,
    signal: AbortSignal,
  ): Promise<HttpReply> {
    return this.#client.request({
      origin,
      path: basePath + path,
      headers: {
        accept: `${CONTENT_TYPE}, application/json`,
        ...(body && { 'content-type': CONTENT_TYPE }),
        ...this.#headers,
        ...(authorization && { authorization }),
      },
      body: body && JSON.stringify(body),
      mayLeaveOrigin: !this.#hasCertificate,
      signal,
    })
  }
}

function parseEndpoint(text: string, auth: Endpoint['auth']): Endpoint {
  // The text is not quoted, since it may hold a password.
  const refusal = invalidOption(
    'schemaRegistry',
    'option "url" must be an http:// or https:// address with no query',
  )
  const url = URL.canParse(text) ? new URL(text) : null
  if (url === null || !/^https?:$/.test(url.protocol) || url.search || url.hash) throw refusal
  const endpoint = { origin: url.origin, basePath: url.pathname.replace(/\/+$/, ''), auth, pausedUntil: 0 }
  if (url.username === '' && url.password === '') return endpoint
  if (auth)
    throw invalidOption('schemaRegistry', 'give credentials in option "url" or in option "auth", not both')
  try {
    return {
      ...endpoint,
      auth: { username: decodeURIComponent(url.username), password: decodeURIComponent(url.password) },
    }
  } catch {
    throw refusal
  }
}

async function credentials(
  { auth }: Endpoint,
  signal: AbortSignal,
): Promise<{ authorization?: string; secrets: string[] }> {
  if (!auth) return { secrets: [] }
  if (!('token' in auth)) {
    const encoded = Buffer.from(`${auth.username}:${auth.password}`).toString('base64')
    return { authorization: `Basic ${encoded}`, secrets: [encoded, auth.password] }
  }
  let token: unknown
  try {
    token =
      typeof auth.token === 'function' ? await abortable(Promise.resolve(auth.token()), signal) : auth.token
  } catch (cause) {
    const problem = signal.aborted ? 'did not answer in time' : 'failed'
    throw registryError(`the function in option "auth.token" ${problem}`, true, cause)
  }
  if (typeof token !== 'string') throw registryError('option "auth.token" gave no string')
  if (!fitsHeader(token)) throw registryError(`option "auth.token" gave a token with ${UNSENDABLE}`)
  return { authorization: `Bearer ${token}`, secrets: [token] }
}

function explain({ status, json, redirectedTo }: HttpReply, secrets: readonly string[]): string {
  if ((status === 401 || status === 403) && redirectedTo)
    return ` after a redirect to ${redirectedTo}, which gets no credentials. Put that address in option "url"`
  if (status === 401 || status === 403) return '. Check option "auth" and the rights of that account'
  const { message, error_code: code } = (json ?? {}) as { message?: unknown; error_code?: unknown }
  if (typeof message !== 'string') return ''
  return `: ${redact(message, secrets).slice(0, MAX_QUOTED_CHARACTERS)}${typeof code === 'number' ? ` (${code})` : ''}`
}

/** A proxy in front of the registry may quote the request in its error. */
function redact(text: string, secrets: readonly string[]): string {
  return secrets.reduce((clean, secret) => (secret === '' ? clean : clean.replaceAll(secret, '…')), text)
}
