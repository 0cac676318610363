import type { ConnectionOptions, TlsOptions } from 'node:tls'

export interface Address {
  host: string
  port: number
}

/** A connection that carries size-prefixed frames. */
export interface Channel {
  readonly remote: Address
  /** On an accepted connection, the subject of a client certificate that was verified, as RFC 2253 writes it. */
  readonly peerName?: string
  /** Sends whole frames, sizes included. False means the peer is behind: wait for `onDrain`. */
  write(chunks: readonly Buffer[]): boolean
  /** Stops reading. Frames that were already read still arrive. */
  pause(): void
  resume(): void
  /** Whether this connection keeps the process alive; at first it does. */
  keepAlive(keep: boolean): void
  /** Closes at once. Bytes that the operating system has not yet taken are dropped. */
  close(): void
}

export interface ChannelEvents {
  /** A frame without its size. The transport never reuses its memory, so views into it stay valid. */
  onFrame(frame: Buffer): void
  onDrain?(): void
  /** Called once, never from inside `close()`, whichever side closed. No frame follows a close. */
  onClose(error?: Error): void
}

export interface ConnectOptions {
  maxFrameBytes: number
  /** Gives the memory for each frame. By default it is new. */
  allocateFrame?(size: number): Buffer
  tls?: ConnectionOptions
  /** Which of the host's addresses to use. TLS still checks the host's name. */
  ip?: string
  /** Abandons the attempt. It has no effect once connected. */
  signal?: AbortSignal
}

export interface ListenOptions {
  maxFrameBytes: number
  tls?: TlsOptions
}

export interface Listener {
  readonly address: Address
  /** Stops listening and closes every accepted connection. */
  close(): Promise<void>
}

export interface Transport {
  /** The addresses of a host, best first. A transport that has no names leaves this out. */
  resolve?(host: string, tls?: ConnectionOptions): Promise<string[]>
  connect(address: Address, options: ConnectOptions, events: ChannelEvents): Promise<Channel>
  /** Port 0 picks a free one. */
  listen(
    address: Address,
    options: ListenOptions,
    accept: (channel: Channel) => ChannelEvents,
  ): Promise<Listener>
}
