// Keeps a local HTTP server from being driven by a web page, whether directly or through DNS rebinding,
// and by anyone without its token.
import type { IncomingHttpHeaders } from 'node:http'
import { HttpError } from './http-message.ts'

export interface GuardOptions {
  /** For messages, such as `the control port`. */
  name: string
  /** Host names that requests may use, besides loopback and the address that they arrive at. */
  allowedHosts: readonly string[]
  /** Paths that anyone may GET without the token, and follow a link to: a page and its static files. */
  publicPaths: readonly string[]
  /** Null if there is no token. */
  isToken: ((given: string) => boolean) | null
}

export interface GuardedRequest {
  method: string
  path: string
  headers: IncomingHttpHeaders
  localAddress: string | undefined
}

/** Only `localhost` and literal addresses count, since any other name can resolve anywhere. */
export function isLoopbackHost(host: string): boolean {
  return /^(localhost|::1|127(\.\d{1,3}){3})$/.test(plainHost(host))
}

/** Compares digests, so that the time taken tells neither the token's length nor a prefix of it. */
export async function tokenCheck(token: string): Promise<(given: string) => boolean> {
  const { createHash, timingSafeEqual } = await import('node:crypto')
  const digest = (text: string): Buffer => createHash('sha256').update(text).digest()
  const expected = digest(token)
  return (given) => timingSafeEqual(digest(given), expected)
}

/** Throws the `HttpError` that refuses the request, if it must be refused. */
export function guardRequest(options: GuardOptions, request: GuardedRequest): void {
  const { name, allowedHosts, publicPaths, isToken } = options
  const { host = '', origin, authorization = '', 'sec-fetch-site': site = 'none' } = request.headers
  const hostName = plainHost(/^(\[[\da-f:.]+\]|[\w.-]+)(:\d+)?$/i.exec(host)?.[1] ?? '')
  const known = [...allowedHosts, request.localAddress ?? ''].map(plainHost)
  if (hostName === '' || !(isLoopbackHost(hostName) || known.includes(hostName))) {
    throw forbidden(`The Host header is not a name of ${name}. Add the name to its allowed hosts`)
  }
  const isPublic = request.method === 'GET' && publicPaths.includes(request.path)
  const foreignOrigin = origin !== undefined && origin.toLowerCase() !== `http://${host.toLowerCase()}`
  if (foreignOrigin || !(isPublic || site === 'none' || site === 'same-origin')) {
    throw forbidden(`A page of another origin may not use ${name}`)
  }
  if (isToken === null || isPublic || isToken(/^Bearer +(.+)$/i.exec(authorization)?.[1] ?? '')) return
  throw new HttpError(
    401,
    'ACCESS_DENIED',
    `The token for ${name} is missing or wrong. Send it as "Authorization: Bearer TOKEN"`,
    { 'www-authenticate': 'Bearer' },
  )
}

function forbidden(message: string): HttpError {
  return new HttpError(403, 'ACCESS_DENIED', message)
}

/** Without case, brackets, or the prefix under which an IPv6 socket reports an IPv4 address. */
function plainHost(host: string): string {
  return host
    .toLowerCase()
    .replace(/^\[(.*)\]$/, '$1')
    .replace(/^::ffff:(?=\d+\.)/, '')
}
