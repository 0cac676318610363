import { invalidOption, KafkaError, loadLibrary, messageOf } from '@tidemark/shared'
import type * as Undici from 'undici'
import undici from '../../libraries/undici.cjs'
import type { SchemaRegistryOptions } from './options.ts'

interface Endpoint {
  origin: string
  basePath: string
  auth: SchemaRegistryOptions['auth']
}

interface Reply {
  status: number
  text: string
}

const CONTENT_TYPE = 'application/vnd.schemaregistry.v1+json'
const MAX_RESPONSE_BYTES = 32 << 20
const MAX_QUOTED_CHARACTERS = 500
/** A second attempt covers a kept-alive connection that the registry has just closed. */
const MIN_ATTEMPTS = 2

export function registryError(message: string, retriable = false, cause?: unknown): KafkaError {
  return new KafkaError('SCHEMA_REGISTRY_FAILED', message, { retriable, cause })
}

/** Sends requests to the first address that answers. Credentials stay in private fields and out of errors. */
export class RegistryHttp {
  readonly #options: SchemaRegistryOptions
  readonly #endpoints: Endpoint[]
  #preferred = 0
  #agent: Undici.Agent | null = null
  #closed = false

  constructor(options: SchemaRegistryOptions) {
    this.#options = options
    this.#endpoints = [options.url].flat().map((url) => parseEndpoint(url, options.auth))
  }

  /** `purpose` completes the sentence "Cannot …". */
  async request(purpose: string, path: string, body?: object): Promise<unknown> {
    const first = this.#preferred
    const failures = new Set<string>()
    for (
      let attempt = 0;
      attempt < Math.max(MIN_ATTEMPTS, this.#endpoints.length) && !this.#closed;
      attempt++
    ) {
      const index = (first + attempt) % this.#endpoints.length
      const endpoint = this.#endpoints[index] as Endpoint
      const registry = `the Schema Registry at ${endpoint.origin}`
      const { authorization, secrets } = await credentials(endpoint, purpose)
      secrets.push(...Object.values(this.#options.headers ?? {}))
      const reply = await this.#send(endpoint, path, authorization, body).catch((error) => {
        failures.add(`${registry} did not answer (${redact(messageOf(error), secrets)})`)
      })
      if (!reply) continue
      const json = parseJson(reply.text)
      const succeeded = reply.status >= 200 && reply.status < 300
      if (succeeded && json === undefined)
        throw registryError(`Cannot ${purpose}: ${registry} did not answer in JSON`)
      if (succeeded) {
        this.#preferred = index
        return json
      }
      const refusal = `${registry} answered ${reply.status}${explain(reply.status, json, secrets)}`
      if (reply.status < 500 && reply.status !== 408 && reply.status !== 429) {
        throw registryError(`Cannot ${purpose}: ${refusal}`)
      }
      failures.add(refusal)
    }
    if (this.#closed)
      throw new KafkaError('CLOSED', `Cannot ${purpose}: the Schema Registry client is closed`)
    throw registryError(`Cannot ${purpose}: ${[...failures].join('; ')}`, true)
  }

  async close(): Promise<void> {
    this.#closed = true
    await this.#agent?.destroy()
  }

  async #send(
    endpoint: Endpoint,
    path: string,
    authorization: string | undefined,
    body?: object,
  ): Promise<Reply> {
    if (this.#closed) throw new Error('closed')
    const { tls, headers, timeoutMs = 10_000 } = this.#options
    this.#agent ??= new (loadLibrary(undici, 'Schema Registry').Agent)({
      connect: { ...tls, timeout: timeoutMs } as Undici.buildConnector.BuildOptions,
      connections: 8,
      maxResponseSize: MAX_RESPONSE_BYTES,
    })
    const response = await this.#agent.request({
      origin: endpoint.origin,
      path: endpoint.basePath + path,
      method: body ? 'POST' : 'GET',
      headers: {
        accept: `${CONTENT_TYPE}, application/json`,
        ...(body && { 'content-type': CONTENT_TYPE }),
        ...headers,
        ...(authorization && { authorization }),
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(timeoutMs),
    })
    return { status: response.statusCode, text: await response.body.text() }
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
  const endpoint = { origin: url.origin, basePath: url.pathname.replace(/\/+$/, ''), auth }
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
  purpose: string,
): Promise<{ authorization?: string; secrets: string[] }> {
  if (!auth) return { secrets: [] }
  if (!('token' in auth)) {
    const encoded = Buffer.from(`${auth.username}:${auth.password}`).toString('base64')
    return { authorization: `Basic ${encoded}`, secrets: [encoded, auth.password] }
  }
  let token: unknown
  try {
    token = typeof auth.token === 'function' ? await auth.token() : auth.token
  } catch (cause) {
    throw registryError(`Cannot ${purpose}: the function in option "auth.token" failed`, true, cause)
  }
  if (typeof token !== 'string') throw registryError(`Cannot ${purpose}: option "auth.token" gave no string`)
  return { authorization: `Bearer ${token}`, secrets: [token] }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

function explain(status: number, json: unknown, secrets: readonly string[]): string {
  if (status === 401 || status === 403) return '. Check option "auth" and the rights of that account'
  const { message, error_code: code } = (json ?? {}) as { message?: unknown; error_code?: unknown }
  if (typeof message !== 'string') return ''
  return `: ${redact(message, secrets).slice(0, MAX_QUOTED_CHARACTERS)}${typeof code === 'number' ? ` (${code})` : ''}`
}

/** A proxy in front of the registry may quote the request in its error. */
function redact(text: string, secrets: readonly string[]): string {
  return secrets.reduce((clean, secret) => (secret === '' ? clean : clean.replaceAll(secret, '…')), text)
}
