// The remote client's HTTP requests.
import {
  abortedError,
  KafkaError,
  type KafkaErrorCode,
  type KafkaErrorDetails,
  messageOf,
  setDeadline,
  systemClock,
} from '@tidemark/shared'
import type { Pool } from 'undici'
import { DEFAULT_TIMEOUT_MS, type WaitOptions } from '../inspect/wait.ts'
import { badRequest } from './control-call.ts'
import { isObject, readTypedJson, TYPED_JSON, writePlainJson } from './control-json.ts'

/** JSON has no infinity. */
const FOREVER_MS = Number.MAX_SAFE_INTEGER

interface Exchange {
  body?: object | Uint8Array
  signal?: AbortSignal
  /** How long the server may wait on purpose. */
  waitMs?: number
}

interface Reply {
  status: number
  type: unknown
  bytes: Buffer
}

/** Builds a path in which every value is one segment, whatever characters it has. */
export function path(parts: TemplateStringsArray, ...values: (string | number)[]): string {
  const segments = values.map((value) => {
    if (typeof value === 'string' || typeof value === 'number')
      return encodeURIComponent(Buffer.from(String(value)).toString())
    throw badRequest(
      `A topic, group or number is missing from the call: got ${value === null ? null : typeof value}`,
    )
  })
  return String.raw({ raw: parts }, ...segments)
}

export function query(parameters: object): string {
  const given = Object.entries(parameters).filter(([, value]) => value !== undefined)
  return given.length === 0
    ? ''
    : `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)] as [string, string]))}`
}

export class ControlLink {
  readonly #origin: string
  readonly #pool: Pool
  readonly #headers: Record<string, string>
  readonly #timeoutMs: number
  #closed = false

  private constructor(origin: string, pool: Pool, token: string | undefined, timeoutMs: number) {
    this.#origin = origin
    this.#pool = pool
    this.#headers = { accept: TYPED_JSON, ...(token && { authorization: `Bearer ${token}` }) }
    this.#timeoutMs = timeoutMs
  }

  static async open(origin: string, token: string | undefined, timeoutMs: number): Promise<ControlLink> {
    const { Pool } = await import('undici')
    // undici's time-outs and its reuse of idle sockets run on the global timers, which a test may have faked.
    const pool = new Pool(origin, { pipelining: 0, connectTimeout: 0, headersTimeout: 0, bodyTimeout: 0 })
    return new ControlLink(origin, pool, token, timeoutMs)
  }

  get<T>(route: string): Promise<T> {
    return this.#call('GET', route, {})
  }

  post<T = void>(route: string, body: object | Uint8Array = {}): Promise<T> {
    return this.#call('POST', route, { body })
  }

  delete(route: string): Promise<void> {
    return this.#call('DELETE', route, {})
  }

  async wait<T = void, Options extends WaitOptions = WaitOptions>(
    route: string,
    options: Options,
  ): Promise<T> {
    const { signal, timeoutMs = DEFAULT_TIMEOUT_MS, ...fields } = options
    const waitMs = timeoutMs === Number.POSITIVE_INFINITY ? FOREVER_MS : timeoutMs
    return this.#call('POST', route, { body: { ...fields, timeoutMs: waitMs }, signal, waitMs })
  }

  async close(): Promise<void> {
    if (this.#closed) return
    this.#closed = true
    await this.#pool.destroy()
  }

  async #call<T>(method: string, route: string, exchange: Exchange): Promise<T> {
    const { status, type, bytes } = await this.#send(method, route, exchange)
    if (status === 204) return undefined as T
    if (status === 200 && type === 'application/octet-stream') return bytes as T
    const value = parse(bytes)
    if (status === 200 && type === TYPED_JSON && value !== undefined) return value as T
    if (isObject(value) && isObject(value.error) && typeof value.error.code === 'string') {
      const { code, message, ...details } = value.error
      throw new KafkaError(code as KafkaErrorCode, String(message), details as KafkaErrorDetails)
    }
    throw new KafkaError(
      'MALFORMED_MESSAGE',
      `${this.#origin} is not the control port of a mock broker: its reply (HTTP ${status}) is not understood`,
    )
  }

  async #send(method: string, route: string, { body, signal, waitMs }: Exchange): Promise<Reply> {
    if (signal?.aborted) throw abortedError(signal)
    const payload =
      body === undefined || ArrayBuffer.isView(body) ? (body as Uint8Array | undefined) : writePlainJson(body)
    const ending = new AbortController()
    const end = (): void => ending.abort()
    const limitMs = this.#timeoutMs + Math.max(0, Number(waitMs) || 0)
    const timer = setDeadline(systemClock, limitMs, end)
    signal?.addEventListener('abort', end)
    try {
      const request = {
        method,
        path: `/v1${route}`,
        headers: this.#headers,
        body: payload,
        signal: ending.signal,
      }
      const reply = await this.#pool.request(request)
      const bytes = Buffer.from(await reply.body.arrayBuffer())
      return { status: reply.statusCode, type: reply.headers['content-type'], bytes }
    } catch (cause) {
      if (signal?.aborted) throw abortedError(signal)
      if (this.#closed) throw new KafkaError('CLOSED', 'The connection to the mock cluster is closed')
      const subject = `The control port at ${this.#origin}`
      if (ending.signal.aborted)
        throw new KafkaError('TIMED_OUT', `${subject} did not answer within ${limitMs} ms`)
      const hint = 'Check that the mock is running, and that this is its control port and not a broker'
      throw new KafkaError('CONNECTION_FAILED', `${subject} did not answer: ${messageOf(cause)}. ${hint}`, {
        cause,
      })
    } finally {
      timer.cancel()
      signal?.removeEventListener('abort', end)
    }
  }
}

function parse(bytes: Buffer): unknown {
  try {
    return readTypedJson(bytes.toString())
  } catch {
    return undefined
  }
}
