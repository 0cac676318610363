import { once } from 'node:events'
import type { IncomingMessage, Server, ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { KafkaError, messageOf } from '../errors/kafka-error.ts'
import { formatAddress, reachableHost } from '../runtime/address.ts'
import { systemClock } from '../runtime/clock.ts'
import type { Logger } from '../runtime/logger.ts'
import { HttpError, type HttpHandler, type HttpReply } from './http-message.ts'
import { type GuardOptions, guardRequest, isLoopbackHost, tokenCheck } from './request-guard.ts'

const MAX_CONNECTIONS = 1024
const DEFAULT_MAX_BODY_BYTES = 1024 * 1024
const SAFETY_HEADERS = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' }

export interface HttpServerOptions extends Partial<Pick<GuardOptions, 'allowedHosts' | 'publicPaths'>> {
  /** For messages, such as `the control port`. */
  name: string
  /** `127.0.0.1` by default. Any host but loopback needs a token. */
  host?: string
  /** A free one by default. */
  port?: number
  token?: string
  /** 1 MiB by default. */
  maxBodyBytes?: number
  logger: Logger
}

export interface HttpServer {
  /** With no trailing slash. */
  readonly url: string
  /** Lets replies that are ready go out, then drops every connection. */
  close(): Promise<void>
}

/** Serves `handler` behind the host, origin and token guard. */
export async function serveHttp(options: HttpServerOptions, handler: HttpHandler): Promise<HttpServer> {
  const { name, host = '127.0.0.1', port = 0, token, allowedHosts = [], publicPaths = [] } = options
  if (token === undefined && !isLoopbackHost(host)) {
    throw new KafkaError('INVALID_OPTION', `Host ${host} is not loopback, so ${name} needs a token`)
  }
  if (token !== undefined && !isUsableToken(token)) {
    throw new KafkaError('INVALID_OPTION', `The token for ${name} ${TOKEN_RULE}`)
  }
  const isToken = token === undefined ? null : await tokenCheck(token)
  const guard = { name, allowedHosts: [host, ...allowedHosts], publicPaths, isToken }
  const { createServer } = await import('node:http')
  const server = createServer((incoming, outgoing) => {
    answer({ ...options, guard, handler }, incoming, outgoing).catch(() => outgoing.destroy())
  })
  server.maxConnections = MAX_CONNECTIONS
  try {
    await once(server.listen(port, host), 'listening')
  } catch (cause) {
    const inUse = (cause as { code?: string }).code === 'EADDRINUSE'
    const reason = inUse ? 'the port is in use; port 0 picks a free one' : messageOf(cause)
    const message = `Cannot open ${name} on ${formatAddress({ host, port })}: ${reason}`
    throw new KafkaError('LISTEN_FAILED', message, { cause })
  }
  server.on('error', (err) =>
    options.logger.error({ err }, `A connection to ${name} failed: ${messageOf(err)}`),
  )
  const address = { host: reachableHost(host), port: (server.address() as AddressInfo).port }
  let closing: Promise<void> | undefined
  return { url: `http://${formatAddress(address)}`, close: () => (closing ??= close(server)) }
}

export const TOKEN_RULE = 'must be 1 to 1024 printable ASCII characters, without spaces'

/** Whether a token can travel in a header unchanged. */
export function isUsableToken(token: string): boolean {
  return /^[\x21-\x7e]{1,1024}$/.test(token)
}

async function close(server: Server): Promise<void> {
  await new Promise<void>((resolve) => systemClock.defer(resolve))
  const closed = new Promise((resolve) => server.close(resolve))
  server.closeAllConnections()
  await closed
}

async function answer(
  site: HttpServerOptions & { guard: GuardOptions; handler: HttpHandler },
  incoming: IncomingMessage,
  outgoing: ServerResponse,
): Promise<void> {
  const { name, guard, handler, logger, maxBodyBytes = DEFAULT_MAX_BODY_BYTES } = site
  const { method = 'GET', url = '/', headers, socket } = incoming
  const [path = '/'] = url.split('?', 1)
  const departure = new AbortController()
  const { signal } = departure
  outgoing.once('close', () => departure.abort())
  try {
    guardRequest(guard, { method, path, headers, localAddress: socket.localAddress })
    const query = new URLSearchParams(url.slice(path.length + 1))
    const body = (): Promise<Buffer> => readBody(incoming, maxBodyBytes)
    await send(outgoing, await handler({ method, path, query, headers, signal, body }), signal)
  } catch (err) {
    if (signal.aborted) return
    if (err instanceof HttpError) return send(outgoing, err.toReply(), signal)
    logger.error({ err }, `A request to ${name} failed: ${messageOf(err)}`)
    const failure = new HttpError(
      500,
      'UNKNOWN_SERVER_ERROR',
      'The request failed; see the log of the server',
    )
    await send(outgoing, failure.toReply(), signal)
  }
}

async function send(outgoing: ServerResponse, reply: HttpReply, signal: AbortSignal): Promise<void> {
  const { status = 200, type, headers, body } = reply
  outgoing.statusCode = status
  for (const [name, value] of Object.entries({ ...SAFETY_HEADERS, 'content-type': type, ...headers })) {
    if (value !== undefined) outgoing.setHeader(name, value)
  }
  if (typeof body !== 'object' || !(Symbol.asyncIterator in body)) return void outgoing.end(body)
  outgoing.flushHeaders()
  for await (const chunk of body) {
    if (signal.aborted) return
    if (!outgoing.write(chunk)) await once(outgoing, 'drain', { signal })
  }
  outgoing.end()
}

/** The rest of a refused body is read and dropped, so that a peer that is still sending gets the refusal. */
function readBody(incoming: IncomingMessage, maxBytes: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const tooLarge = (): HttpError =>
      new HttpError(413, 'LIMIT_EXCEEDED', `The request's body is over the limit of ${maxBytes} bytes`)
    if (Number(incoming.headers['content-length']) > maxBytes) throw tooLarge()
    const chunks: Buffer[] = []
    let sizeBytes = 0
    incoming.on('data', function keep(chunk: Buffer): void {
      chunks.push(chunk)
      sizeBytes += chunk.length
      if (sizeBytes <= maxBytes) return
      incoming.off('data', keep)
      chunks.length = 0
      reject(tooLarge())
    })
    incoming.once('end', () => resolve(Buffer.concat(chunks)))
    incoming.once('error', reject)
  })
}
