import type { IncomingHttpHeaders } from 'node:http'

export interface HttpRequest {
  readonly method: string
  /** As it was sent: still percent-encoded, and with any `.` and `..` segments. */
  readonly path: string
  readonly query: URLSearchParams
  readonly headers: IncomingHttpHeaders
  /** Aborts when the peer goes away. */
  readonly signal: AbortSignal
  /** Reads the body, once. Throws an `HttpError` if it is over the limit. */
  body(): Promise<Buffer>
}

export interface HttpReply {
  /** 200 by default. */
  status?: number
  /** The content type. */
  type?: string
  headers?: Readonly<Record<string, string>>
  /** A stream is pulled no faster than the peer reads, and must end when the request's signal aborts. */
  body?: string | Uint8Array | AsyncIterable<string>
}

export type HttpHandler = (request: HttpRequest) => HttpReply | Promise<HttpReply>

/** A refusal, which the server sends as `{ "error": { "code", "message" } }`. */
export class HttpError extends Error {
  readonly status: number
  readonly code: string
  readonly headers: Readonly<Record<string, string>>

  constructor(status: number, code: string, message: string, headers: Record<string, string> = {}) {
    super(message)
    this.status = status
    this.code = code
    this.headers = headers
  }

  toReply(): HttpReply {
    const { code, message, status, headers } = this
    return { ...jsonReply({ error: { code, message } }, status), headers }
  }
}

export const JSON_TYPE = 'application/json; charset=utf-8'

/** A bigint becomes a decimal string. */
export function jsonReply(value: unknown, status = 200): HttpReply {
  const text = JSON.stringify(value, (_key, item) => (typeof item === 'bigint' ? item.toString() : item))
  return { status, type: JSON_TYPE, body: `${text}\n` }
}
