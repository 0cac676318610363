// The remote client's HTTP requests.
import {
  abortedError,
  invalidArgument,
  KafkaError,
  type KafkaErrorCode,
  type KafkaErrorDetails,
  messageOf,
  setDeadline,
  systemClock,
} from '@tidemark/shared'
import { DEFAULT_TIMEOUT_MS, type WaitOptions } from '../inspect/wait.ts'
import { checkSendable, isObject, readTypedJson, TYPED_JSON, writePlainJson } from './control-json.ts'

/** JSON has no infinity. */
const FOREVER_MS = Number.MAX_SAFE_INTEGER
const CONNECTION_HINT = 'Check that the mock is running, and that this is its control port and not a broker'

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
    throw invalidArgument(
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
  readonly #headers: Record<string, string>
  readonly #timeoutMs: number
  /** How to end each call that is under way. */
  readonly #calls = new Set<(error: KafkaError) => void>()
  #closed = false

  constructor(origin: string, token: string | undefined, timeoutMs: number) {
    this.#origin = origin
    this.#headers = { accept: TYPED_JSON, ...(token && { authorization: `Bearer ${token}` }) }
    this.#timeoutMs = timeoutMs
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
    this.#closed = true
    for (const fail of this.#calls) fail(closedError())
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

  /**
   * undici's time-outs, socket reuse and promise API rely on globals that a test runner may have faked,
   * `queueMicrotask` among them. One connection for each call, used through `dispatch`, needs none of them.
   */
  async #send(method: string, route: string, { body, signal, waitMs }: Exchange): Promise<Reply> {
    checkSendable(body)
    const isRaw = body === undefined || ArrayBuffer.isView(body)
    const payload = isRaw ? (body as Uint8Array | undefined) : writePlainJson(body)
    const { Client } = await import('undici')
    if (signal?.aborted) throw abortedError(signal)
    if (this.#closed) throw closedError()
    const client = new Client(this.#origin, {
      pipelining: 0,
      connectTimeout: 0,
      headersTimeout: 0,
      bodyTimeout: 0,
    })
    const silence = `The control port at ${this.#origin} did not answer`
    const limitMs = this.#timeoutMs + Math.max(0, Number(waitMs) || 0)
    return new Promise((resolve, reject) => {
      const finish = (): void => {
        if (!this.#calls.delete(fail)) return
        timer.cancel()
        signal?.removeEventListener('abort', abort)
        systemClock.defer(() => client.destroy(null, () => undefined))
      }
      function fail(error: KafkaError): void {
        finish()
        reject(error)
      }
      const abort = (): void => fail(abortedError(signal as AbortSignal))
      const timer = setDeadline(systemClock, limitMs, () =>
        fail(new KafkaError('TIMED_OUT', `${silence} within ${limitMs} ms`)),
      )
      signal?.addEventListener('abort', abort)
      this.#calls.add(fail)
      let head: Omit<Reply, 'bytes'>
      const chunks: Buffer[] = []
      client.dispatch(
        { method, path: `/v1${route}`, headers: this.#headers, body: payload },
        {
          onRequestStart: () => undefined,
          onResponseStart(_controller, status, headers): void {
            head = { status, type: headers['content-type'] }
          },
          onResponseData: (_controller, chunk) => void chunks.push(chunk),
          onResponseEnd(): void {
            finish()
            resolve({ ...head, bytes: Buffer.concat(chunks) })
          },
          onResponseError: (_controller, cause) =>
            fail(
              new KafkaError('CONNECTION_FAILED', `${silence}: ${messageOf(cause)}. ${CONNECTION_HINT}`, {
                cause,
              }),
            ),
        },
      )
    })
  }
}

function closedError(): KafkaError {
  return new KafkaError('CLOSED', 'The remote client of the mock cluster is closed')
}

function parse(bytes: Buffer): unknown {
  try {
    return readTypedJson(bytes.toString())
  } catch {
    return undefined
  }
}
