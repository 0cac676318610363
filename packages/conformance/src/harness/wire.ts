// A loopback proxy between one client process and the cluster. Faults are staged here, so the cluster needs no controls.
import {
  type Address,
  type Api,
  type ApiName,
  apiByKey,
  apis,
  type Channel,
  type ChannelEvents,
  type Draft,
  decodeRequest,
  decodeRequestHeader,
  ErrorCode,
  encodeResponse,
  formatAddress,
  type Listener,
  messageOf,
  type RequestHeader,
  type RequestOf,
  type ResponseOf,
  systemRuntime,
} from '@tidemark/shared'
import { type Connection, readable } from '../probe/connection.ts'
import type { Probe } from '../probe/probe.ts'
import { SOFTWARE } from '../probe/target.ts'
import type { Trace } from '../run/trace.ts'
import { REFUSALS, type Refusable } from './refusals.ts'

/** Answers a request, by itself or through `forward`. Throwing closes the connection. */
export type Interceptor<Name extends ApiName> = (
  request: RequestOf<Name>,
  forward: () => Promise<ResponseOf<Name>>,
) => Draft<ResponseOf<Name>> | Promise<Draft<ResponseOf<Name>>>

type AnyInterceptor = (request: unknown, forward: () => Promise<unknown>) => unknown

export interface Exchange<Name extends ApiName> {
  request: RequestOf<Name>
  isAnswered: boolean
  /** A Fetch's answer is not kept. */
  response?: Draft<ResponseOf<Name>>
}

/** Something that waits until a case lets it go on. */
export class Gate {
  /** How many have come to it. */
  reached = 0
  open: () => void = () => {}
  readonly #opened = new Promise<undefined>((resolve) => {
    this.open = () => resolve(undefined)
  })

  pass(): Promise<undefined> {
    this.reached++
    return this.#opened
  }
}

const MAX_FRAME_BYTES = 64 * 1024 * 1024
/** The others are so frequent that they would push these out of a failure's exchange. */
const TRACED = new Set<string>([
  'JoinGroup',
  'LeaveGroup',
  'OffsetCommit',
  'OffsetFetch',
  'ListOffsets',
  'OffsetForLeaderEpoch',
  'Produce',
])

export class Wire {
  readonly #probe: Probe
  readonly #trace: Trace
  readonly #label: string
  readonly #listeners = new Map<number, Listener>()
  readonly #interceptors = new Map<string, AnyInterceptor[]>()
  readonly #exchanges = new Map<string, Exchange<ApiName>[]>()

  constructor(probe: Probe, trace: Trace, label: string) {
    this.#probe = probe
    this.#trace = trace
    this.#label = label
  }

  /** Opens a port for each node, and returns their addresses. */
  async listen(): Promise<string[]> {
    for (const nodeId of this.#probe.nodeIds) {
      const address = { host: '127.0.0.1', port: 0 }
      const accept = (channel: Channel): ChannelEvents => this.#serve(channel, nodeId)
      this.#listeners.set(
        nodeId,
        await systemRuntime.transport.listen(address, { maxFrameBytes: MAX_FRAME_BYTES }, accept),
      )
    }
    return [...this.#listeners.values()].map(({ address }) => formatAddress(address))
  }

  get ports(): number[] {
    return Array.from(this.#listeners.values(), ({ address }) => address.port)
  }

  /** To the client, every broker is gone. */
  async close(): Promise<void> {
    const listeners = [...this.#listeners.values()]
    this.#listeners.clear()
    await Promise.all(listeners.map((listener) => listener.close()))
  }

  /** The client's requests of one kind so far. */
  seen<Name extends ApiName>(name: Name): Exchange<Name>[] {
    return (this.#exchanges.get(name) ?? []) as Exchange<Name>[]
  }

  /** The latest interceptor is the nearest to the client. */
  intercept<Name extends ApiName>(name: Name, interceptor: Interceptor<Name>): void {
    this.#interceptors.set(name, [interceptor as AnyInterceptor, ...(this.#interceptors.get(name) ?? [])])
  }

  /** Keeps requests from the broker until the gate opens. */
  hold<Name extends ApiName>(name: Name, matches: (request: RequestOf<Name>) => boolean = () => true): Gate {
    const gate = new Gate()
    this.intercept(name, async (request, forward) => {
      if (matches(request)) await gate.pass()
      return (await forward()) as Draft<ResponseOf<Name>>
    })
    return gate
  }

  /** Refuses the next requests without passing them on. `'disconnect'` hangs up instead. */
  refuse<Name extends Refusable>(
    name: Name,
    error: keyof typeof ErrorCode | 'disconnect',
    { times = 1, matches }: { times?: number; matches?: (request: RequestOf<Name>) => boolean } = {},
  ): { count: number } {
    const fault = { count: 0 }
    this.intercept(name, async (request, forward) => {
      if (fault.count >= times || matches?.(request) === false)
        return (await forward()) as Draft<ResponseOf<Name>>
      fault.count++
      if (error === 'disconnect') throw new Error(`staged at ${name}`)
      this.#trace.step(`${this.#label}: ${name} is refused with ${error}`)
      return REFUSALS[name](request, ErrorCode[error])
    })
    return fault
  }

  /** Like a broker, it takes one request of a connection at a time. */
  #serve(channel: Channel, nodeId: number): ChannelEvents {
    const upstream = this.#probe.connect(nodeId)
    let queue: Promise<unknown> = upstream.catch(() => channel.close())
    let isOpen = true
    return {
      onFrame: (frame) => {
        queue = queue
          .then(async () => isOpen && this.#answer(frame, channel, await upstream))
          .catch((error) => {
            if (isOpen) this.#trace.step(`${this.#label}: its connection is closed: ${messageOf(error)}`)
            isOpen = false
            channel.close()
          })
      },
      onClose: () => {
        isOpen = false
        upstream.then(
          (connection) => connection.close(),
          () => {},
        )
      },
    }
  }

  async #answer(frame: Buffer, channel: Channel, broker: Connection): Promise<void> {
    const header = decodeRequestHeader(frame)
    const api = apiByKey(header.apiKey)
    if (api === undefined) throw new Error(`API key ${header.apiKey} was not advertised`)
    if (api.name === 'ApiVersions') return void channel.write(await this.#apiVersions(header, broker))

    const request = decodeRequest(api, frame)
    if (api.name === 'Produce' && (request as RequestOf<'Produce'>).acks === 0)
      return broker.post(api, header.version, request as never)
    const exchange = { request, isAnswered: false } as Exchange<ApiName>
    const exchanges = this.#exchanges.get(api.name) ?? []
    this.#exchanges.set(api.name, exchanges)
    exchanges.push(exchange)
    const record = TRACED.has(api.name)
      ? this.#trace.step(`${this.#label}: ${api.name} v${header.version}`, readable(request))
      : undefined

    const chain = this.#interceptors.get(api.name) ?? []
    const pass = async (index: number): Promise<unknown> => {
      const interceptor = chain[index]
      return interceptor
        ? interceptor(request, () => pass(index + 1))
        : this.#forward(api, header, request, broker)
    }
    const response = (await pass(0)) as never
    record?.(readable(response))
    Object.assign(exchange, { isAnswered: true }, api.name !== 'Fetch' && { response })
    channel.write(encodeResponse(api, header, response))
  }

  /** Passes a request on, and puts this proxy's addresses in place of the brokers' own. */
  async #forward(
    api: Api<unknown, unknown>,
    header: RequestHeader,
    request: unknown,
    broker: Connection,
  ): Promise<unknown> {
    const options = { clientId: header.clientId ?? '', untraced: true }
    const response = await broker.send(api, header.version, request as never, options)
    type Node = Address & { nodeId?: number; brokerId?: number }
    const {
      brokers = [],
      coordinators = [],
      nodeEndpoints = [],
    } = response as Record<string, Node[] | undefined>
    for (const node of [response as Node, ...brokers, ...coordinators, ...nodeEndpoints]) {
      const listener = this.#listeners.get(node.nodeId ?? node.brokerId ?? -1)
      if (listener && node.host) Object.assign(node, listener.address)
    }
    return response
  }

  /** Advertises only what the proxy can decode. */
  async #apiVersions(header: RequestHeader, broker: Connection): Promise<Buffer[]> {
    const { ApiVersions } = apis
    const response = await broker.send(ApiVersions, this.#probe.version('ApiVersions'), SOFTWARE, {
      untraced: true,
    })
    const apiKeys = response.apiKeys.flatMap((range) => {
      const known = apiByKey(range.apiKey)
      return known ? { ...range, maxVersion: Math.min(range.maxVersion, known.maxVersion) } : []
    })
    if (header.version <= ApiVersions.maxVersion)
      return encodeResponse(ApiVersions, header, { ...response, apiKeys })
    return encodeResponse(
      ApiVersions,
      { ...header, version: 0 },
      { errorCode: ErrorCode.UNSUPPORTED_VERSION, apiKeys },
    )
  }
}
