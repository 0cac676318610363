// The REQUEST and REQUEST_TIMEOUT events, read off the frames that pass through one part's transport.
import { API_NAMES_BY_KEY, type ChannelEvents, type Runtime } from '@tidemark/shared'
import type { ConnectionPayloads, Emits } from './instrumentation.ts'

type Pending = ConnectionPayloads['REQUEST_TIMEOUT']

/** Size, API key, version and correlation id. */
const REQUEST_PREFIX_BYTES = 12

export function withRequestEvents(
  runtime: Runtime,
  events: Emits<ConnectionPayloads>,
  { clientId, requestTimeoutMs }: { clientId: string; requestTimeoutMs: number },
): Runtime {
  const { clock, transport } = runtime
  const connect: Runtime['transport']['connect'] = async (address, options, handlers) => {
    const broker = `${address.host}:${address.port}`
    const pending = new Map<number, Pending>()

    function sent(chunks: readonly Buffer[]): void {
      const prefix = Buffer.concat(chunks, REQUEST_PREFIX_BYTES)
      const apiKey = prefix.readInt16BE(4)
      const correlationId = prefix.readInt32BE(8)
      const now = clock.now()
      // A send with `acks: 0` is never answered, so the oldest entry expires.
      const oldest = pending.values().next().value
      if (oldest?.apiName === 'Produce' && now - oldest.sentAt > 2 * requestTimeoutMs)
        pending.delete(oldest.correlationId)
      pending.set(correlationId, {
        apiKey,
        apiName: API_NAMES_BY_KEY[apiKey] ?? String(apiKey),
        apiVersion: prefix.readInt16BE(6),
        broker,
        clientId,
        correlationId,
        createdAt: now,
        sentAt: now,
        pendingDuration: 0,
      })
    }

    const observed: ChannelEvents = {
      onFrame(frame): void {
        const request = frame.length < 4 ? undefined : pending.get(frame.readInt32BE(0))
        if (request) {
          pending.delete(request.correlationId)
          events.emit('REQUEST', { ...request, duration: clock.now() - request.sentAt, size: frame.length })
        }
        handlers.onFrame(frame)
      },
      onDrain: () => handlers.onDrain?.(),
      onClose(error): void {
        // The engine closes a connection when a request on it times out. Its timer starts a little before the write.
        const overdue = clock.now() - 0.9 * requestTimeoutMs
        for (const request of pending.values()) {
          if (request.sentAt <= overdue) events.emit('REQUEST_TIMEOUT', request)
        }
        handlers.onClose(error)
      },
    }

    const channel = await transport.connect(address, options, observed)
    return {
      remote: channel.remote,
      write(chunks): boolean {
        if (events.hears('REQUEST') || events.hears('REQUEST_TIMEOUT')) sent(chunks)
        return channel.write(chunks)
      },
      pause: () => channel.pause(),
      resume: () => channel.resume(),
      keepAlive: (keep) => channel.keepAlive(keep),
      close: () => channel.close(),
    }
  }
  return {
    ...runtime,
    transport: {
      connect,
      resolve: transport.resolve?.bind(transport),
      listen: (...given) => transport.listen(...given),
    },
  }
}
