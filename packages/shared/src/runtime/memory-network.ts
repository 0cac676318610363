import { formatAddress } from './address.ts'
import { type Clock, sleep } from './clock.ts'
import { FrameAssembler } from './frame-assembler.ts'
import type {
  Address,
  Channel,
  ChannelEvents,
  ConnectOptions,
  Listener,
  ListenOptions,
  Transport,
} from './transport.ts'

interface Endpoint {
  options: ListenOptions
  accept(channel: Channel): ChannelEvents
  accepted: Set<MemoryChannel>
}

interface Link {
  clock: Clock
  latencyMs(): number
}

/** One end of a connection. What it writes reaches the other end late, but whole and in order. */
class MemoryChannel implements Channel {
  readonly remote: Address
  readonly #link: Link
  readonly #registries: Set<MemoryChannel>[]
  readonly #frames: FrameAssembler
  /** Null stands for the peer's close. */
  readonly #inbox: (Buffer | null)[] = []
  #peer: MemoryChannel | undefined
  #events: ChannelEvents | undefined
  readonly #inFlight: (Buffer | null)[] = []
  #paused = false
  #closed = false

  constructor(
    link: Link,
    remote: Address,
    { maxFrameBytes, allocateFrame }: ConnectOptions,
    registries: Set<MemoryChannel>[],
  ) {
    this.#link = link
    this.remote = remote
    this.#registries = registries
    this.#frames = new FrameAssembler(
      maxFrameBytes,
      (frame) => this.#closed || this.#events?.onFrame(frame),
      allocateFrame,
    )
    for (const registry of registries) registry.add(this)
  }

  attach(peer: MemoryChannel, events: ChannelEvents): void {
    this.#peer = peer
    this.#events = events
  }

  write(chunks: readonly Buffer[]): boolean {
    if (!this.#closed) this.#send(Buffer.concat(chunks))
    return true
  }

  pause(): void {
    this.#paused = true
  }

  resume(): void {
    this.#paused = false
    if (this.#inbox.length > 0) this.#link.clock.defer(() => this.#read())
  }

  keepAlive(): void {}

  close(error?: Error): void {
    if (this.#closed) return
    this.#closed = true
    for (const registry of this.#registries) registry.delete(this)
    this.#send(null)
    this.#link.clock.defer(() => this.#events?.onClose(error))
  }

  #send(data: Buffer | null): void {
    this.#inFlight.push(data)
    // Whichever timer fires takes the oldest write, so uneven latency cannot reorder them.
    this.#link.clock.setTimer(this.#link.latencyMs(), () => {
      const peer = this.#peer as MemoryChannel
      peer.#inbox.push(this.#inFlight.shift() ?? null)
      peer.#read()
    })
  }

  #read(): void {
    while (!this.#paused && !this.#closed && this.#inbox.length > 0) {
      const data = this.#inbox.shift() ?? null
      const error = data === null ? undefined : this.#frames.push(data)
      if (error !== null) this.close(error)
    }
  }
}

/** A transport without sockets. On a virtual clock it is deterministic. It ignores TLS options. */
export class MemoryNetwork implements Transport {
  readonly #link: Link
  readonly #endpoints = new Map<string, Endpoint>()
  readonly #open = new Set<MemoryChannel>()
  #nextPort = 30_000

  /** `latencyMs` is asked once for each write. */
  constructor(clock: Clock, latencyMs: () => number = () => 1) {
    this.#link = { clock, latencyMs }
  }

  /** Counts both ends of each connection. */
  get openChannels(): number {
    return this.#open.size
  }

  async connect(address: Address, options: ConnectOptions, events: ChannelEvents): Promise<Channel> {
    await sleep(this.#link.clock, this.#link.latencyMs(), options.signal)
    const endpoint = this.#endpoints.get(formatAddress(address))
    if (endpoint === undefined) throw socketError('connect', 'ECONNREFUSED', address)
    const origin = { host: '127.0.0.1', port: this.#nextPort++ }
    const near = new MemoryChannel(this.#link, address, options, [this.#open])
    const far = new MemoryChannel(this.#link, origin, { maxFrameBytes: endpoint.options.maxFrameBytes }, [
      this.#open,
      endpoint.accepted,
    ])
    near.attach(far, events)
    far.attach(near, endpoint.accept(far))
    return near
  }

  async listen(wanted: Address, options: ListenOptions, accept: Endpoint['accept']): Promise<Listener> {
    const address = { host: wanted.host, port: wanted.port || this.#nextPort++ }
    const name = formatAddress(address)
    if (this.#endpoints.has(name)) throw socketError('listen', 'EADDRINUSE', address)
    const endpoint: Endpoint = { options, accept, accepted: new Set() }
    this.#endpoints.set(name, endpoint)
    return {
      address,
      close: async (): Promise<void> => {
        if (this.#endpoints.get(name) === endpoint) this.#endpoints.delete(name)
        for (const channel of endpoint.accepted) channel.close()
      },
    }
  }
}

function socketError(call: string, code: string, address: Address): Error {
  return Object.assign(new Error(`${call} ${code} ${formatAddress(address)}`), { code })
}
