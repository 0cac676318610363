// One connection to one broker. It is never reopened: after a failure, make another.
//
// | State     | Requests             | Becomes                                                |
// | --------- | -------------------- | ------------------------------------------------------ |
// | opening   | wait                 | ready after the handshake                              |
// | ready     | are written in order | renewing, when SASL is due and nothing is in flight    |
// | renewing  | wait                 | ready after authenticating again                       |
// | closed    | fail                 | (reached from any state)                               |
import type { ConnectionOptions as TlsOptions } from 'node:tls'
import { ErrorCode } from '../errors/error-codes.ts'
import { abortedError, KafkaError, messageOf } from '../errors/kafka-error.ts'
import { ApiVersions } from '../generated/api-versions.ts'
import { formatAddress } from '../runtime/address.ts'
import { setDeadline, type Timer } from '../runtime/clock.ts'
import { type Runtime, systemRuntime } from '../runtime/runtime.ts'
import type { Address, Channel } from '../runtime/transport.ts'
import type { SaslMechanism } from '../sasl/mechanism.ts'
import type { Api, Draft } from '../wire/codec.ts'
import { decodeCorrelationId, decodeResponse, encodeRequest } from '../wire/framing.ts'
import { byteLengthOf } from '../wire/writer.ts'
import { raceAddresses } from './address-race.ts'
import { type Circumstances, diagnose } from './diagnosis.ts'
import { authenticate, negotiate, type Send } from './handshake.ts'
import { BrokerVersions, type VersionRange } from './versions.ts'

/** Time-outs stand still during a throttle, so an absurd one would be a hang of weeks. */
const MAX_THROTTLE_MS = 300_000
const CONNECT_TIMEOUT_MS = 10_000

export interface ConnectionOptions {
  runtime?: Runtime
  clientId?: string | null
  /** Covers the socket, TLS, version negotiation and SASL. */
  connectTimeoutMs?: number
  requestTimeoutMs?: number
  maxResponseBytes?: number
  /** Gives the memory for each response. By default it is new. */
  allocateFrame?(size: number): Buffer
  tls?: TlsOptions
  sasl?: SaslMechanism
  /** An address of the broker's name that has just failed, to try last. */
  failedIp?: string
  onResponse?(exchange: Exchange): void
  onClose?(reason: KafkaError): void
}

/** A request that was answered. */
export interface Exchange {
  broker: string
  api: string
  apiKey: number
  version: number
  correlationId: number
  requestBytes: number
  responseBytes: number
  durationMs: number
  throttleTimeMs: number
}

export interface RequestOptions extends VersionRange {
  /** Counts from the call. If it passes after the request was written, the connection closes. */
  timeoutMs?: number
  /** Rejects the call. A request that was written still occupies the broker until it is answered. */
  signal?: AbortSignal
}

/** A request, or a function that builds it for the version that was agreed. */
export type RequestBody<Request> = Draft<Request> | ((version: number) => Draft<Request>)

interface Call {
  readonly api: Api<unknown, unknown>
  readonly body: unknown
  readonly options: RequestOptions
  readonly expectsResponse: boolean
  /** Only the first outcome counts. */
  settle(error: unknown, response?: unknown): void
  timer?: Timer
  written?: { correlationId: number; version: number; bytes: number; at: number }
}

/**
 * Requests may be made at once and without waiting: they are written in call order. An error's
 * `outcomeUnknown` says whether the request may have reached the broker. Error codes inside a
 * response are data. An idle connection does not keep the process alive.
 */
export class Connection {
  readonly broker: string
  readonly #address: Address
  readonly #options: ConnectionOptions
  readonly #runtime: Runtime
  readonly #lifetime = new AbortController()
  readonly #opened: Promise<void>
  readonly #waiting = new Set<Call>()
  readonly #inFlight: Call[] = []
  /** Requests without a response, until the operating system has taken them. */
  readonly #draining: Call[] = []
  #state: 'opening' | 'ready' | 'renewing' | 'closed' = 'opening'
  #stage: Circumstances['stage'] = 'socket'
  #ip: string | undefined
  #channel: Channel | undefined
  /** Who hears the channel. A connection that only tried an address hands its channel on. */
  #owner: Connection = this
  #versions: BrokerVersions
  #failure: KafkaError | undefined
  #nextCorrelationId = 0
  #congested = false
  #throttledUntil = Number.NEGATIVE_INFINITY
  #throttleTimer: Timer | undefined
  #renewAt = Number.POSITIVE_INFINITY
  #usedAt = 0
  #usedAtWallMs = 0

  /** Starts connecting, to `ip` or else to whichever address of the broker's name first speaks Kafka. */
  constructor(address: Address, options: ConnectionOptions = {}, ip?: string) {
    this.#ip = ip
    this.broker = formatAddress(address)
    this.#address = { host: address.host, port: address.port }
    this.#options = options
    this.#runtime = options.runtime ?? systemRuntime
    this.#versions = new BrokerVersions(this.broker)
    this.#opened = this.#prepare(() => this.#open())
  }

  get isClosed(): boolean {
    return this.#state === 'closed'
  }

  /** The address of the broker's name that is in use, if the transport has names. */
  get ip(): string | undefined {
    return this.#ip
  }

  /** How long it has had nothing to do. The wall clock counts too, as the other stands still while a machine sleeps. */
  get idleMs(): number {
    if (this.#isBusy || this.#congested) return 0
    const { clock } = this.#runtime
    return Math.max(clock.monotonic() - this.#usedAt, clock.now() - this.#usedAtWallMs)
  }

  get #isWritable(): boolean {
    return this.#state === 'ready' && !this.#congested && this.#throttleTimer === undefined
  }

  get #isBusy(): boolean {
    return this.#state !== 'ready' || this.#inFlight.length + this.#waiting.size > 0
  }

  /** Waits for the handshake, and gives what the broker offers. */
  async ready(): Promise<BrokerVersions> {
    await this.#opened
    if (this.#failure !== undefined) throw this.#failure
    return this.#versions
  }

  request<Request, Response>(
    api: Api<Request, Response>,
    body: RequestBody<NoInfer<Request>>,
    options: RequestOptions = {},
  ): Promise<Response> {
    return this.#enqueue(api, body, options, true) as Promise<Response>
  }

  /** For Produce with `acks=0`, which has no response. Resolves once the operating system has the bytes. */
  async requestWithoutResponse<Request>(
    api: Api<Request, unknown>,
    body: RequestBody<NoInfer<Request>>,
    options: RequestOptions = {},
  ): Promise<void> {
    await this.#enqueue(api, body, options, false)
  }

  /** While it does not read, responses wait in the network and their time-outs run on. A handshake is never held up. */
  setReading(reading: boolean): void {
    if (reading) this.#channel?.resume()
    else if (this.#state === 'ready') this.#channel?.pause()
  }

  /** Fails every open request with `reason`. */
  close(reason?: KafkaError): void {
    if (this.#state === 'closed') return
    const { broker } = this
    const failure = reason ?? new KafkaError('CLOSED', `The connection to ${broker} is closed`, { broker })
    this.#state = 'closed'
    this.#failure = failure
    this.#throttleTimer?.cancel()
    this.#lifetime.abort(failure)
    this.#channel?.close()
    const written = [...this.#inFlight.splice(0), ...this.#draining.splice(0)]
    for (const call of written) call.settle(afterWriting(failure))
    for (const call of this.#waiting) call.settle(failure)
    this.#options.onClose?.(failure)
  }

  /** Runs a handshake under the connect time-out, and then lets requests through. It never rejects. */
  async #prepare(handshake: () => Promise<void>): Promise<void> {
    const { connectTimeoutMs = CONNECT_TIMEOUT_MS } = this.#options
    const { signal } = this.#lifetime
    const deadline = setDeadline(this.#runtime.clock, connectTimeoutMs, () => {
      const hint = this.#stage === 'socket' ? 'check the address' : "the port may not be Kafka's"
      const message = `Cannot connect to ${this.broker}: no answer within ${connectTimeoutMs} ms; ${hint}`
      this.close(new KafkaError('CONNECTION_FAILED', message, { broker: this.broker, retriable: true }))
    })
    let stop = (): void => undefined
    try {
      // A custom mechanism may never settle, so closing also ends the wait.
      await new Promise<void>((resolve, reject) => {
        stop = (): void => resolve()
        signal.addEventListener('abort', stop)
        handshake().then(resolve, reject)
      })
    } catch (error) {
      this.close(error instanceof KafkaError ? error : this.#diagnose(error))
    }
    signal.removeEventListener('abort', stop)
    deadline.cancel()
    if (this.#state === 'closed') return
    this.#state = 'ready'
    this.#pump()
  }

  async #open(): Promise<void> {
    const { transport } = this.#runtime
    const ips =
      this.#ip === undefined && transport.resolve
        ? await transport.resolve(this.#address.host, this.#options.tls)
        : []
    if (this.isClosed) return
    if (ips.length > 1) await this.#dialAny(ips)
    else await this.#dial(this.#ip ?? ips[0])
    if (this.isClosed) return
    await this.#authenticate()
    this.#stage = 'first-request'
  }

  /** Each address gets a connection of its own, and the first to learn the broker's versions hands over its channel. */
  async #dialAny(ips: string[]): Promise<void> {
    const { failedIp, connectTimeoutMs: timeoutMs = CONNECT_TIMEOUT_MS } = this.#options
    const options = { ...this.#options, sasl: undefined, onClose: undefined }
    const race = { clock: this.#runtime.clock, timeoutMs, failedIp, signal: this.#lifetime.signal }
    const winner = await raceAddresses(ips, (ip) => new Connection(this.#address, options, ip), race)
    if (this.isClosed) return winner.close()
    if (winner.#failure !== undefined) throw winner.#failure
    winner.#owner = this
    this.#ip = winner.#ip
    this.#channel = winner.#channel
    this.#channel?.keepAlive(true)
    this.#versions = winner.#versions
    this.#nextCorrelationId = winner.#nextCorrelationId
    this.#stage = 'handshake'
  }

  async #dial(ip: string | undefined): Promise<void> {
    this.#ip = ip
    const { tls, allocateFrame, maxResponseBytes = 256 * 1024 * 1024 } = this.#options
    const channel = await this.#runtime.transport.connect(
      this.#address,
      { maxFrameBytes: maxResponseBytes, allocateFrame, tls, ip, signal: this.#lifetime.signal },
      {
        onFrame: (frame) => this.#owner.#receive(frame),
        onDrain: () => this.#owner.#drained(),
        onClose: (error) => this.#owner.isClosed || this.#owner.close(this.#owner.#diagnose(error)),
      },
    )
    if (this.isClosed) return channel.close()
    this.#channel = channel
    this.#stage = 'handshake'
    this.#versions = await negotiate(this.#sendAhead, this.broker)
  }

  async #authenticate(): Promise<void> {
    const { sasl } = this.#options
    if (sasl === undefined) return
    const runtime = this.#runtime
    const context = { ...this.#address, runtime, signal: this.#lifetime.signal }
    const lifetimeMs = await authenticate(this.#sendAhead, sasl, context)
    // Kafka refuses two renewals within a second.
    const renewInMs = Math.max(1000, lifetimeMs * (0.7 + 0.15 * runtime.random.next()))
    this.#renewAt = lifetimeMs > 0 ? runtime.clock.monotonic() + renewInMs : Number.POSITIVE_INFINITY
  }

  readonly #sendAhead: Send = (api, body, options) =>
    new Promise((resolve, reject) => {
      if (this.#failure !== undefined) throw this.#failure
      const settle = (error: unknown, response?: unknown): void =>
        error === null ? resolve(response as never) : reject(error)
      this.#write({ api, body, options, expectsResponse: true, settle })
    })

  #enqueue(
    api: Api<unknown, unknown>,
    body: unknown,
    options: RequestOptions,
    expectsResponse: boolean,
  ): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const { signal } = options
      if (this.#failure !== undefined) throw this.#failure
      if (signal?.aborted) throw abortedError(signal)
      const abort = (): void => {
        const error = abortedError(signal as AbortSignal)
        // The deadline of a written request stays, so that a dead peer is still noticed.
        if (call.written) reject(afterWriting(error))
        else call.settle(error)
      }
      const settle = (error: unknown, response?: unknown): void => {
        this.#waiting.delete(call)
        call.timer?.cancel()
        signal?.removeEventListener('abort', abort)
        if (error === null) resolve(response)
        else reject(error)
      }
      const call: Call = { api, body, options, expectsResponse, settle }
      signal?.addEventListener('abort', abort, { once: true })
      this.#watch(call, options.timeoutMs ?? this.#options.requestTimeoutMs ?? 30_000)
      // A Set that items pass through rebuilds its table in V8's old generation, which starts full collections.
      if (this.#waiting.size === 0 && this.#isWritable && this.#runtime.clock.monotonic() < this.#renewAt)
        this.#write(call)
      else this.#waiting.add(call)
      this.#pump()
    })
  }

  #watch(call: Call, timeoutMs: number, delayMs = timeoutMs): void {
    const { clock } = this.#runtime
    call.timer = setDeadline(clock, delayMs, () => {
      // A throttled broker reads nothing, so that time does not count.
      const leftMs = this.#throttledUntil + timeoutMs - clock.monotonic()
      if (leftMs >= 1) return this.#watch(call, timeoutMs, leftMs)
      const { broker } = this
      const message = `Broker ${broker} did not answer ${call.api.name} within ${Math.round(timeoutMs)} ms`
      const error = new KafkaError('TIMED_OUT', message, { broker, retriable: true })
      if (call.written) this.close(error)
      else call.settle(error)
    })
  }

  #pump(): void {
    const { clock } = this.#runtime
    for (const call of this.#waiting) {
      if (!this.#isWritable) break
      if (clock.monotonic() >= this.#renewAt) {
        if (this.#inFlight.length > 0) break
        this.#state = 'renewing'
        void this.#prepare(() => this.#authenticate())
        break
      }
      this.#waiting.delete(call)
      this.#write(call)
    }
    this.#channel?.keepAlive(this.#isBusy)
    this.#usedAt = clock.monotonic()
    this.#usedAtWallMs = clock.now()
  }

  #write(call: Call): void {
    let chunks: Buffer[]
    try {
      const version = this.#versions.choose(call.api, call.options)
      const correlationId = this.#nextCorrelationId
      const { clientId = 'tidemark' } = this.#options
      const body = typeof call.body === 'function' ? call.body(version) : call.body
      chunks = encodeRequest(call.api, { version, correlationId, clientId }, body)
      call.written = {
        correlationId,
        version,
        bytes: byteLengthOf(chunks),
        at: this.#runtime.clock.monotonic(),
      }
    } catch (error) {
      call.settle(error instanceof KafkaError ? blameVersion(error, this.broker) : error)
      return
    }
    this.#nextCorrelationId = (this.#nextCorrelationId + 1) & 0x7fffffff
    if (call.expectsResponse) this.#inFlight.push(call)
    this.#congested = this.#channel?.write(chunks) === false
    if (call.expectsResponse) return
    if (this.#congested) this.#draining.push(call)
    else call.settle(null)
  }

  #drained(): void {
    this.#congested = false
    for (const call of this.#draining.splice(0)) call.settle(null)
    this.#pump()
  }

  #receive(frame: Buffer): void {
    const call = this.#inFlight[0]
    const written = call?.written
    let response: unknown
    try {
      if (call === undefined || written?.correlationId !== decodeCorrelationId(frame))
        throw new Error('it answers no request that is open')
      // A broker refuses a version of ApiVersions in version 0.
      const refused = call.api === ApiVersions && frame.readInt16BE(4) === ErrorCode.UNSUPPORTED_VERSION
      response = decodeResponse(call.api, refused ? 0 : written.version, frame)
    } catch (cause) {
      const { broker } = this
      const message = `Cannot read the ${call?.api.name ?? 'unexpected'} response from ${broker}: ${messageOf(cause)}`
      const error = new KafkaError('MALFORMED_MESSAGE', message, { broker, cause, retriable: true })
      this.close(this.#stage === 'handshake' ? this.#diagnose(error) : error)
      return
    }
    this.#inFlight.shift()
    if (this.#stage === 'first-request') this.#stage = 'working'
    const { throttleTimeMs = 0 } = response as { throttleTimeMs?: number }
    if (throttleTimeMs > 0) this.#throttle(Math.min(throttleTimeMs, MAX_THROTTLE_MS))
    call.settle(null, response)
    this.#options.onResponse?.({
      broker: this.broker,
      api: call.api.name,
      apiKey: call.api.key,
      version: written.version,
      correlationId: written.correlationId,
      requestBytes: written.bytes,
      responseBytes: frame.length + 4,
      durationMs: this.#runtime.clock.monotonic() - written.at,
      throttleTimeMs,
    })
    this.#pump()
  }

  #throttle(durationMs: number): void {
    const { clock } = this.#runtime
    this.#throttledUntil = Math.max(this.#throttledUntil, clock.monotonic() + durationMs)
    this.#throttleTimer?.cancel()
    this.#throttleTimer = clock.setTimer(this.#throttledUntil - clock.monotonic(), () => {
      this.#throttleTimer = undefined
      this.#pump()
    })
    this.#throttleTimer.unref()
  }

  #diagnose(cause: unknown): KafkaError {
    const { tls, sasl } = this.#options
    return diagnose(cause, {
      broker: this.broker,
      tls: tls !== undefined,
      sasl: sasl !== undefined,
      stage: this.#stage,
    })
  }
}

/** An encoder that finds a version too old for a request does not know whose version it is. */
function blameVersion(error: KafkaError, broker: string): KafkaError {
  if (error.code !== 'UNSUPPORTED_VERSION' || error.broker !== undefined) return error
  return new KafkaError(error.code, `Broker ${broker} is too old for this call: ${error.message}`, { broker })
}

function afterWriting({ code, message, cause, retriable, broker }: KafkaError): KafkaError {
  return new KafkaError(code, message, { cause, retriable, broker, outcomeUnknown: true })
}
