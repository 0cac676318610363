import type { Socket } from 'node:net'
import type { ConnectionOptions } from 'node:tls'
import { abortedError, type Channel, FrameAssembler, inMicrotask, type Runtime } from '@tidemark/shared'

/** What a `socketFactory` is given. */
export interface ISocketFactoryArgs {
  host: string
  port: number
  /** The option `ssl` as it was given, or null. */
  ssl: ConnectionOptions
  /** Call it once the socket can be written to. */
  onConnect: () => void
}

/** Opens each connection to a broker, and secures it if need be. */
export type ISocketFactory = (args: ISocketFactoryArgs) => Socket

/** The factory looks the host up itself, as a proxy must, and its socket's settings are left alone. */
export function withSocketFactory(runtime: Runtime, factory: ISocketFactory, ssl: unknown): Runtime {
  const connect: Runtime['transport']['connect'] = ({ host, port }, options, events) =>
    new Promise((resolve, reject) => {
      const { signal } = options
      if (signal?.aborted) throw abortedError(signal)
      let connected = false
      let failure: Error | undefined
      // A factory may call it before it has returned the socket.
      const onConnect = (): void =>
        inMicrotask(() => {
          signal?.removeEventListener('abort', abort)
          if (socket.destroyed) return
          connected = true
          resolve(channelOf(socket, host, port))
        })
      const socket = factory({ host, port, ssl: (ssl ?? null) as ConnectionOptions, onConnect })
      const abort = (): void => void socket.destroy(abortedError(signal as AbortSignal))
      const frames = new FrameAssembler(
        options.maxFrameBytes,
        (frame) => socket.destroyed || events.onFrame(frame),
      )
      socket.on('data', (chunk: Buffer) => {
        const error = frames.push(chunk)
        if (error !== null) socket.destroy(error)
      })
      socket.on('drain', () => events.onDrain?.())
      socket.on('end', () => socket.destroy())
      socket.on('timeout', () =>
        socket.destroy(Object.assign(new Error('The socket timed out'), { code: 'ETIMEDOUT' })),
      )
      socket.on('error', (error) => {
        failure ??= error
      })
      socket.once('close', () => {
        signal?.removeEventListener('abort', abort)
        if (connected) events.onClose(failure)
        else
          reject(
            failure ??
              Object.assign(new Error('The socket closed before it connected'), { code: 'ECONNRESET' }),
          )
      })
      signal?.addEventListener('abort', abort, { once: true })
    })
  return { ...runtime, transport: { connect, listen: (...given) => runtime.transport.listen(...given) } }
}

/** A tunnel's stream may lack what only a real socket has. */
function channelOf(socket: Socket, host: string, port: number): Channel {
  return {
    remote: { host, port },
    write(chunks): boolean {
      if (!socket.writable) return true
      socket.cork()
      for (const chunk of chunks) socket.write(chunk)
      socket.uncork()
      return socket.writableLength === 0 || !socket.writableNeedDrain
    },
    pause: () => void socket.pause(),
    resume: () => void socket.resume(),
    keepAlive: (keep) => void (keep ? socket.ref?.() : socket.unref?.()),
    close: () => void socket.destroy(),
  }
}
