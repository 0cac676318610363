import {
  apis,
  type Channel,
  type ChannelEvents,
  decodeRequest,
  decodeRequestHeader,
  ErrorCode,
  encodeResponse,
  formatAddress,
  KafkaError,
  messageOf,
  NO_BYTES,
  type RequestHeader,
  type Timer,
  Writer,
} from '@tidemark/shared'
import type { Handler } from '../handlers/handler.ts'
import type { BrokerServices } from './broker-services.ts'
import { exchange, type Reply } from './exchange.ts'
import type { ClusterListener } from './listener.ts'
import { Authentication } from './sasl/authentication.ts'

/** Past either limit on requests waiting their turn, the socket is not read. Below them, a close is noticed. */
export const MAX_WAITING_REQUESTS = 64
const MAX_WAITING_BYTES = 1024 * 1024
/** Time for a client to read why its authentication failed. */
const FAILED_AUTHENTICATION_DELAY_MS = 100

/** Where a client came in. */
export interface Entrance {
  readonly nodeId: number
  readonly listener: ClusterListener
}

/** Serves one client connection, one request at a time, so that responses keep their order. */
export class ServerConnection implements ChannelEvents {
  readonly #services: BrokerServices
  readonly #channel: Channel
  readonly #nodeId: number
  readonly #listener: ClusterListener
  readonly #onClosed: () => void
  readonly #authentication: Authentication
  readonly #closed = new AbortController()
  readonly #waiting: Buffer[] = []
  #waitingBytes = 0
  /** A request is being served, or has left the connection unfit for more. */
  #busy = false
  /** The client has not yet read the last response. */
  #congested = false
  /** Runs while the client is over a quota, and is not served. */
  #throttle: Timer | null = null
  #paused = false

  constructor(
    services: BrokerServices,
    channel: Channel,
    { nodeId, listener }: Entrance,
    onClosed: () => void,
  ) {
    this.#services = services
    this.#channel = channel
    this.#nodeId = nodeId
    this.#listener = listener
    this.#onClosed = onClosed
    this.#authentication = new Authentication(services.cluster, listener.sasl)
  }

  onFrame(frame: Buffer): void {
    this.#waiting.push(frame)
    this.#waitingBytes += frame.length
    this.#serveWaiting()
  }

  onDrain(): void {
    this.#congested = false
    this.#serveWaiting()
  }

  onClose(error?: Error): void {
    // The transport reports a bad frame as a KafkaError. A reset by the peer is nothing to warn of.
    if (error instanceof KafkaError) this.#drop(error.message)
    else this.close()
  }

  close(): void {
    if (this.#closed.signal.aborted) return
    this.#waiting.length = 0
    this.#throttle?.cancel()
    this.#channel.close()
    this.#closed.abort('closed')
    this.#onClosed()
  }

  #serveWaiting(): void {
    while (!this.#busy && !this.#congested && this.#throttle === null && this.#waiting.length > 0) {
      const frame = this.#waiting.shift() as Buffer
      this.#waitingBytes -= frame.length
      this.#busy = true
      try {
        const pending = this.#serve(frame)
        if (pending === undefined) this.#finish()
        else void this.#finishAfter(pending)
      } catch (error) {
        this.#drop(messageOf(error))
      }
    }
    const full = this.#waiting.length >= MAX_WAITING_REQUESTS || this.#waitingBytes >= MAX_WAITING_BYTES
    if (full === this.#paused || this.#closed.signal.aborted) return
    this.#paused = full
    if (full) this.#channel.pause()
    else this.#channel.resume()
  }

  async #finishAfter(pending: Promise<void>): Promise<void> {
    try {
      await pending
    } catch (error) {
      this.#drop(messageOf(error))
    }
    this.#finish()
    this.#serveWaiting()
  }

  #finish(): void {
    this.#busy = this.#authentication.hasFailed
    if (this.#busy) this.#services.cluster.clock.setTimer(FAILED_AUTHENTICATION_DELAY_MS, () => this.close())
  }

  /** Throws for a request that costs the client its connection. */
  #serve(frame: Buffer): Promise<void> | undefined {
    if (this.#authentication.expectsBareMessage) return this.#serveBareSasl(frame)
    const header = decodeRequestHeader(frame)
    const { apiKey, version } = header
    const handler = this.#services.handlers.get(apiKey) ?? this.#authentication.handlerFor(apiKey)
    if (handler === undefined)
      throw new Error(`it asked for API key ${apiKey}, which the mock broker does not serve`)
    const obstacle = this.#authentication.obstacleTo(apiKey)
    if (obstacle !== null) throw new Error(`it sent ${handler.api.name}, but ${obstacle}`)
    const [min, max] = handler.versions
    if (version < min || version > max) {
      if (apiKey !== apis.ApiVersions.key) {
        throw new Error(
          `it sent version ${version} of ${handler.api.name}, and the mock broker serves ${min} to ${max}`,
        )
      }
      // Every client can read version 0, and learns from it which version to try next.
      const response = handler.errorResponse(null, ErrorCode.UNSUPPORTED_VERSION, 0)
      this.#deliver(handler, { ...header, version: 0 }, { delivery: 'reply', response })
      return undefined
    }
    const request = decodeRequest(handler.api, frame)
    const context = {
      nodeId: this.#nodeId,
      version,
      clientId: header.clientId ?? '',
      remote: this.#channel.remote,
      listener: this.#listener.name,
      principal: this.#principal(),
      trusted: this.#listener.trusted,
      closed: this.#closed.signal,
    }
    const reply = exchange({ services: this.#services, handler, request, context })
    if (reply instanceof Promise) return reply.then((late) => this.#deliver(handler, header, late))
    this.#deliver(handler, header, reply)
    return undefined
  }

  /** As in Kafka, a certificate names the client only on a listener without SASL. */
  #principal(): string {
    const { peerName } = this.#channel
    if (this.#listener.sasl !== null || peerName === undefined)
      return `User:${this.#authentication.user ?? 'ANONYMOUS'}`
    const user = this.#listener.userOf(peerName)
    if (user === null)
      throw new Error(`no rule of "ssl.principal.mapping.rules" fits its certificate, ${peerName}`)
    return `User:${user}`
  }

  async #serveBareSasl(message: Buffer): Promise<void> {
    const { errorCode, authBytes = NO_BYTES } = await this.#authentication.step(message)
    if (errorCode) return
    const writer = new Writer()
    writer.bytes(authBytes)
    this.#write(writer.toChunks())
  }

  #deliver(handler: Handler, header: RequestHeader, { delivery, response = {} }: Reply): void {
    if (delivery === 'disconnect') this.close()
    if (this.#closed.signal.aborted) return
    if (delivery === 'reply') this.#write(encodeResponse(handler.api, header, response))
    const { throttleTimeMs } = response as { throttleTimeMs?: number }
    if (!throttleTimeMs) return
    this.#throttle = this.#services.cluster.clock.setTimer(throttleTimeMs, () => {
      this.#throttle = null
      this.#serveWaiting()
    })
  }

  #write(chunks: readonly Buffer[]): void {
    this.#congested = !this.#channel.write(chunks)
  }

  #drop(reason: string): void {
    if (this.#closed.signal.aborted) return
    const client = formatAddress(this.#channel.remote)
    const fields = { node: this.#nodeId, client }
    this.#services.cluster.logger.warn(
      fields,
      `Node ${this.#nodeId} closed the connection from ${client}: ${reason}`,
    )
    this.close()
  }
}
