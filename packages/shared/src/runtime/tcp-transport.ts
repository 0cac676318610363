import dns from 'node:dns'
import net from 'node:net'
import type { ConnectionOptions, TLSSocket } from 'node:tls'
import { abortedError } from '../errors/kafka-error.ts'
import { inMicrotask } from './clock.ts'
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

/** Small frames are read here and copied out within the same callback, so one buffer serves every socket. */
const scratch = Buffer.allocUnsafeSlow(64 * 1024)

class SocketChannel implements Channel {
  readonly remote: Address
  peerName: string | undefined
  readonly #socket: net.Socket

  constructor(socket: net.Socket, remote: Address) {
    this.#socket = socket
    this.remote = remote
    socket.setNoDelay(true)
    socket.setKeepAlive(true, 60_000)
  }

  report(events: ChannelEvents): void {
    let failure: Error | undefined
    this.#socket.on('error', (error) => {
      failure ??= error
    })
    this.#socket.on('drain', () => events.onDrain?.())
    this.#socket.once('close', () => events.onClose(failure))
  }

  write(chunks: readonly Buffer[]): boolean {
    const socket = this.#socket
    if (!socket.writable) return true
    socket.cork()
    for (const chunk of chunks) socket.write(chunk)
    socket.uncork()
    return socket.writableLength === 0 || !socket.writableNeedDrain
  }

  pause(): void {
    this.#socket.pause()
  }

  resume(): void {
    this.#socket.resume()
  }

  keepAlive(keep: boolean): void {
    if (keep) this.#socket.ref()
    else this.#socket.unref()
  }

  close(): void {
    this.#socket.destroy()
  }
}

function readFrames(socket: net.Socket, frames: FrameAssembler): void {
  socket.on('data', (chunk: Buffer) => {
    const error = frames.push(chunk)
    if (error !== null) socket.destroy(error)
  })
}

/** Looks a name up as `net.connect` does, so that a `lookup` or `family` among the TLS options counts. */
async function resolve(host: string, tls?: ConnectionOptions): Promise<string[]> {
  if (net.isIP(host) !== 0) return [host]
  const { lookup = dns.lookup, family } = (tls ?? {}) as Pick<net.TcpNetConnectOpts, 'lookup' | 'family'>
  const hints = process.platform === 'win32' || family ? 0 : dns.ADDRCONFIG
  const found = await new Promise<string | dns.LookupAddress[]>((done, fail) =>
    lookup(host, { all: true, family, hints }, (error, result) => (error ? fail(error) : done(result))),
  )
  return typeof found === 'string' ? [found] : [...new Set(found.map(({ address }) => address))]
}

/** Where a socket goes: to a name, or to one of that name's addresses. */
type Target = Address & Pick<net.TcpNetConnectOpts, 'lookup'>

function targetOf({ host, port }: Address, ip: string | undefined): Target {
  if (ip === undefined) return { host, port }
  const family = net.isIP(ip)
  const lookup: net.LookupFunction = (_host, { all }, done) =>
    inMicrotask(() => done(null, all ? [{ address: ip, family }] : ip, family))
  return { host, port, lookup }
}

/** Has a socket read the body of a large frame straight into that frame. */
function straightInto(frames: FrameAssembler, socket: () => net.Socket): net.OnReadOpts {
  return {
    buffer: () => (frames.missingBytes > 4096 ? frames.vacancy() : scratch),
    callback(byteCount, buffer): boolean {
      const error = buffer === scratch ? frames.push(scratch, byteCount) : frames.advance(byteCount)
      if (error !== null) socket().destroy(error)
      return true
    },
  }
}

function connectPlain(target: Target, frames: FrameAssembler): net.Socket {
  const socket: net.Socket = net.connect({ ...target, onread: straightInto(frames, () => socket) })
  return socket
}

async function connectSecure(
  target: Target,
  options: ConnectionOptions,
  frames: FrameAssembler,
): Promise<net.Socket> {
  const tls = await import('node:tls')
  const name = options.servername ?? (net.isIP(target.host) === 0 ? target.host : undefined)
  // RFC 6066 forbids a final dot in the server's name, and a Java broker ends the handshake on one.
  const own = { servername: name?.replace(/\.$/, ''), onread: straightInto(frames, () => socket) }
  const socket: net.Socket = tls.connect({ ...options, ...target, ...own })
  // A runtime whose TLS sockets ignore `onread` emits the data instead.
  readFrames(socket, frames)
  return socket
}

async function connect(address: Address, options: ConnectOptions, events: ChannelEvents): Promise<Channel> {
  const { signal, tls } = options
  const target = targetOf(address, options.ip)
  const frames = new FrameAssembler(
    options.maxFrameBytes,
    (frame) => socket.destroyed || events.onFrame(frame),
    options.allocateFrame,
  )
  const socket: net.Socket =
    tls === undefined ? connectPlain(target, frames) : await connectSecure(target, tls, frames)
  return new Promise((resolve, reject) => {
    const abort = (): void => void socket.destroy(abortedError(signal as AbortSignal))
    socket.on('error', (error) => {
      signal?.removeEventListener('abort', abort)
      reject(error)
    })
    socket.once(tls === undefined ? 'connect' : 'secureConnect', () => {
      signal?.removeEventListener('abort', abort)
      const channel = new SocketChannel(socket, { host: address.host, port: address.port })
      channel.report(events)
      resolve(channel)
    })
    if (signal?.aborted) abort()
    else signal?.addEventListener('abort', abort, { once: true })
  })
}

async function listen(
  address: Address,
  options: ListenOptions,
  accept: (channel: Channel) => ChannelEvents,
): Promise<Listener> {
  const serve = (socket: net.Socket): void => {
    const channel = new SocketChannel(socket, {
      host: socket.remoteAddress ?? '',
      port: socket.remotePort ?? 0,
    })
    const secure = socket as TLSSocket
    if (secure.authorized)
      channel.peerName = secure.getPeerX509Certificate()?.subject?.split('\n').reverse().join(',')
    const events = accept(channel)
    channel.report(events)
    readFrames(
      socket,
      new FrameAssembler(options.maxFrameBytes, (frame) => socket.destroyed || events.onFrame(frame)),
    )
  }
  const server: net.Server =
    options.tls === undefined
      ? net.createServer(serve)
      : (await import('node:tls')).createServer(options.tls, serve)
  // Tracked below TLS, so that closing also ends handshakes that never finish.
  const sockets = new Set<net.Socket>()
  server.on('connection', (socket) => {
    sockets.add(socket)
    socket.once('close', () => sockets.delete(socket))
  })
  await new Promise<void>((resolve, reject) => {
    server.on('error', reject)
    server.listen({ host: address.host, port: address.port }, resolve)
  })
  return {
    address: { host: address.host, port: (server.address() as net.AddressInfo).port },
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve())
        for (const socket of sockets) socket.destroy()
      }),
  }
}

export const tcpTransport: Transport = { resolve, connect, listen }
