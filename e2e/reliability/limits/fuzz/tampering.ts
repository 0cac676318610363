import {
  type Api,
  apis,
  type ChannelEvents,
  decodeRequestHeader,
  type RequestHeader,
  type Runtime,
} from '@tidemark/shared'

export type AnyApi = Api<unknown, unknown>

export const API_BY_KEY: ReadonlyMap<number, AnyApi> = new Map(
  Object.values(apis).map((api) => [api.key, api as AnyApi]),
)

interface Tamperer {
  /** Sees each request frame, without its size. */
  request?(frame: Buffer): void
  /** Returns the frame that the client gets in place of this one. */
  response?(frame: Buffer, request: RequestHeader): Buffer
}

/** A runtime for clients whose traffic passes through `tamperer`. */
export function tamperedRuntime(runtime: Runtime, tamperer: Tamperer): Runtime {
  const connect: Runtime['transport']['connect'] = async (address, options, events) => {
    const asked = new Map<number, RequestHeader>()
    const tampered: ChannelEvents = {
      ...events,
      onFrame(frame) {
        const request = asked.get(frame.readInt32BE()) as RequestHeader
        events.onFrame(tamperer.response?.(frame, request) ?? frame)
      },
    }
    const channel = await runtime.transport.connect(address, options, tampered)
    const write = channel.write.bind(channel)
    channel.write = (chunks): boolean => {
      const frame = Buffer.concat(chunks).subarray(4)
      const header = decodeRequestHeader(frame)
      asked.set(header.correlationId, header)
      tamperer.request?.(frame)
      return write(chunks)
    }
    return channel
  }
  return { ...runtime, transport: { connect, listen: runtime.transport.listen.bind(runtime.transport) } }
}
