import {
  type Api,
  type ApiName,
  apiByKey,
  decodeCorrelationId,
  decodeRequest,
  decodeRequestHeader,
  decodeResponse,
  encodeRequest,
  encodeResponse,
  type RequestHeader,
  type RequestOf,
  type ResponseOf,
  type Runtime,
  systemRuntime,
} from '@tidemark/shared'

/** Changes to messages, made in place. A response's hook sees the request as the client sent it. */
export interface Tampering {
  request?: { [Name in ApiName]?: (request: RequestOf<Name>) => unknown }
  response?: { [Name in ApiName]?: (response: ResponseOf<Name>, request: RequestOf<Name>) => unknown }
}

type Hooks = Record<string, ((...messages: unknown[]) => unknown) | undefined>

/** A runtime for the mock whose listeners rewrite what passes through them, which makes it a faulty broker. */
export function tamperingRuntime(tampering: Tampering): Runtime {
  const [requestHooks, responseHooks] = [tampering.request ?? {}, tampering.response ?? {}] as [Hooks, Hooks]
  const { transport } = systemRuntime
  return {
    ...systemRuntime,
    transport: {
      connect: transport.connect,
      listen: (address, options, accept) =>
        transport.listen(address, options, (channel) => {
          const asked = new Map<
            number,
            { api: Api<unknown, unknown>; header: RequestHeader; frame: Buffer }
          >()

          function rewriteResponse(chunks: readonly Buffer[]): readonly Buffer[] {
            const frame = Buffer.concat(chunks).subarray(4)
            const call = asked.get(decodeCorrelationId(frame))
            const hook = call && responseHooks[call.api.name]
            if (!hook) return chunks
            const response = decodeResponse(call.api, call.header.version, frame)
            hook(response, decodeRequest(call.api, call.frame))
            return encodeResponse(call.api, call.header, response as never)
          }

          function rewriteRequest(frame: Buffer): Buffer {
            const header = decodeRequestHeader(frame)
            const api = apiByKey(header.apiKey)
            if (!api) return frame
            asked.set(header.correlationId, { api, header, frame })
            const hook = requestHooks[api.name]
            if (!hook) return frame
            const request = decodeRequest(api, Buffer.from(frame))
            hook(request)
            return Buffer.concat(encodeRequest(api, header, request as never)).subarray(4)
          }

          const events = accept({
            remote: channel.remote,
            write: (chunks) => channel.write(rewriteResponse(chunks)),
            pause: () => channel.pause(),
            resume: () => channel.resume(),
            keepAlive: (keep) => channel.keepAlive(keep),
            close: () => channel.close(),
          })
          return {
            onFrame: (frame) => events.onFrame(rewriteRequest(frame)),
            onDrain: () => events.onDrain?.(),
            onClose: (error) => events.onClose(error),
          }
        }),
    },
  }
}
