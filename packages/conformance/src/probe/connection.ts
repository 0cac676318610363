import type { ConnectionOptions } from 'node:tls'
import {
  type Address,
  type Api,
  authenticate,
  type Channel,
  type Draft,
  decodeCorrelationId,
  decodeResponse,
  diagnose,
  encodeRequest,
  errorName,
  formatAddress,
  type SaslMechanism,
  systemRuntime,
} from '@tidemark/shared'
import type { Trace } from '../run/trace.ts'
import { equal } from '../run/verdict.ts'

export const CLIENT_ID = 'tidemark-conformance'

const MAX_FRAME_BYTES = 64 * 1024 * 1024
const CONNECT_TIMEOUT_MS = 15_000
/** Longer than any wait that a case asks of a broker. */
const ANSWER_TIMEOUT_MS = 60_000

export class ConnectionClosed extends Error {}

export interface ConnectionSettings {
  tls: ConnectionOptions | undefined
  trace: Trace
  /** Closes the connection. */
  signal: AbortSignal
}

/** A message as an exchange shows it: error codes by name, record data by size, and no throttle times. */
export function readable(value: unknown, key = ''): unknown {
  if (typeof value === 'number' && /errorCode$/i.test(key)) return errorName(value)
  if (Buffer.isBuffer(value))
    return value.length > 24 ? `${value.length} bytes` : `0x${value.toString('hex')}`
  if (Array.isArray(value)) return value.slice(0, 21).map((item) => readable(item))
  if (typeof value !== 'object' || value === null) return value
  const fields = Object.entries(value).filter(
    ([name, field]) => field !== undefined && name !== 'throttleTimeMs',
  )
  return Object.fromEntries(fields.map(([name, field]) => [name, readable(field, name)]))
}

/** One socket to one broker. It sends exactly what it is given, and never retries. */
export class Connection {
  readonly #address: Address
  readonly #settings: ConnectionSettings
  readonly #waiting: { resolve(frame: Buffer): void; reject(error: Error): void }[] = []
  #channel: Channel | undefined
  #closedBy: Error | undefined
  #nextCorrelationId = 1

  private constructor(address: Address, settings: ConnectionSettings) {
    this.#address = address
    this.#settings = settings
  }

  static async open(address: Address, settings: ConnectionSettings): Promise<Connection> {
    const connection = new Connection(address, settings)
    const name = formatAddress(address)
    // Node 20 may collect an `AbortSignal.timeout` that only `AbortSignal.any` refers to, and then it never fires.
    const deadline = new AbortController()
    const timer = systemRuntime.clock.setTimer(CONNECT_TIMEOUT_MS, () => deadline.abort())
    const signal = AbortSignal.any([settings.signal, deadline.signal])
    try {
      connection.#channel = await systemRuntime.transport.connect(
        address,
        { maxFrameBytes: MAX_FRAME_BYTES, tls: settings.tls, signal },
        {
          onFrame: (frame) => connection.#receive(frame),
          onClose: (cause) =>
            connection.#end(new ConnectionClosed(`${name} closed the connection`, { cause })),
        },
      )
    } catch (cause) {
      const reason =
        signal.aborted && !settings.signal.aborted
          ? new Error(`no answer in ${CONNECT_TIMEOUT_MS} ms`)
          : cause
      throw diagnose(reason, { broker: name, tls: settings.tls !== undefined, sasl: false, stage: 'socket' })
    } finally {
      timer.cancel()
    }
    settings.signal.addEventListener('abort', () => connection.close(), { once: true })
    if (settings.signal.aborted) connection.close()
    return connection
  }

  get isOpen(): boolean {
    return this.#closedBy === undefined
  }

  /** Sends a request and decodes its response. An `untraced` one stays out of reports. */
  async send<Request, Response>(
    api: Api<Request, Response>,
    version: number,
    request: Draft<Request>,
    { clientId = CLIENT_ID, untraced = false }: { clientId?: string; untraced?: boolean } = {},
  ): Promise<Response> {
    const correlationId = this.#nextCorrelationId++
    const summary = `${api.name} v${version} to ${formatAddress(this.#address)}`
    const record = untraced ? undefined : this.#settings.trace.step(summary, readable(request))
    const chunks = encodeRequest(api, { version, correlationId, clientId }, request)
    const frame = await this.#exchange(chunks, summary).catch((error) => {
      if (error instanceof ConnectionClosed)
        throw new ConnectionClosed(`${summary} was answered by closing the connection`)
      throw error
    })
    equal(`the correlation id in the answer to ${api.name}`, decodeCorrelationId(frame), correlationId)
    const response = decodeResponse(api, version, frame)
    record?.(readable(response))
    return response
  }

  /** Sends a request that must get no response. */
  post<Request>(api: Api<Request, unknown>, version: number, request: Draft<Request>): void {
    this.#settings.trace.step(`${api.name} v${version} to ${formatAddress(this.#address)}`, readable(request))
    this.#channel?.write(
      encodeRequest(api, { version, correlationId: this.#nextCorrelationId++, clientId: CLIENT_ID }, request),
    )
  }

  /** Sends bytes as one frame. Resolves to the next frame, or to null if the broker hangs up instead. */
  async sendBytes(payload: Buffer): Promise<Buffer | null> {
    const summary = `raw bytes to ${formatAddress(this.#address)}`
    const record = this.#settings.trace.step(summary, payload.toString('hex'))
    const size = Buffer.alloc(4)
    size.writeInt32BE(payload.length)
    try {
      const frame = await this.#exchange([size, payload], summary)
      record(frame.toString('hex'))
      return frame
    } catch (error) {
      if (!(error instanceof ConnectionClosed)) throw error
      record(error.message)
      return null
    }
  }

  /** Authenticates. Its messages hold secrets, so they stay out of the trace. */
  async logIn(sasl: SaslMechanism): Promise<void> {
    const context = { ...this.#address, signal: this.#settings.signal, runtime: systemRuntime }
    await authenticate((api, request) => this.send(api, 1, request, { untraced: true }), sasl, context)
  }

  close(): void {
    this.#end(new Error('The case ended while a request was waiting'))
  }

  #exchange(chunks: Buffer[], summary: string): Promise<Buffer> {
    if (this.#closedBy) return Promise.reject(this.#closedBy)
    const timer = systemRuntime.clock.setTimer(ANSWER_TIMEOUT_MS, () => {
      this.#end(new Error(`${summary} got no answer in ${ANSWER_TIMEOUT_MS} ms`))
    })
    return new Promise<Buffer>((resolve, reject) => {
      this.#waiting.push({ resolve, reject })
      this.#channel?.write(chunks)
    }).finally(() => timer.cancel())
  }

  #receive(frame: Buffer): void {
    const waiter = this.#waiting.shift()
    if (waiter) waiter.resolve(frame)
    else this.#end(new Error(`${formatAddress(this.#address)} sent a response that nothing was waiting for`))
  }

  #end(reason: Error): void {
    this.#closedBy ??= reason
    this.#channel?.close()
    for (const { reject } of this.#waiting.splice(0)) reject(this.#closedBy)
  }
}
