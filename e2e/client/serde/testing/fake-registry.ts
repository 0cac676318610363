// The part of Confluent's documented REST API that serdes use, with its status and error codes.
// It compares schemas as text and checks no compatibility.
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { text } from 'node:stream/consumers'

interface Schema {
  schema: string
  schemaType?: string
  references?: { name: string; subject: string; version: number }[]
}

type Answer = [status: number, body: unknown, headers?: Record<string, string>]

export class FakeRegistry {
  url = ''
  /** Each request so far, as `METHOD path`. */
  readonly requests: string[] = []
  /** Runs first. An answer replaces the registry's own, and `'hang'` sends none. */
  intercept: (request: IncomingMessage) => Answer | 'hang' | undefined = () => undefined
  readonly #schemas: string[] = []
  readonly #subjects = new Map<string, number[]>()
  readonly #server = createServer((request, response) => void this.#handle(request, response))

  static async start(): Promise<FakeRegistry> {
    const registry = new FakeRegistry()
    await once(registry.#server.listen(0, '127.0.0.1'), 'listening')
    registry.url = `http://127.0.0.1:${(registry.#server.address() as AddressInfo).port}`
    return registry
  }

  close(): void {
    this.#server.close()
    this.#server.closeAllConnections()
  }

  register(subject: string, schema: Schema): number {
    const key = keyOf(schema)
    const id = this.#schemas.indexOf(key) + 1 || this.#schemas.push(key)
    const ids = this.#subjects.get(subject) ?? []
    this.#subjects.set(subject, ids.includes(id) ? ids : [...ids, id])
    return id
  }

  async #handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    this.requests.push(`${request.method} ${request.url}`)
    const body = await text(request)
    const answer = this.intercept(request) ?? this.#route(request, body)
    if (answer === 'hang') return
    response.writeHead(answer[0], { 'content-type': 'application/vnd.schemaregistry.v1+json', ...answer[2] })
    response.end(typeof answer[1] === 'string' ? answer[1] : JSON.stringify(answer[1]))
  }

  #route({ method, url = '', headers }: IncomingMessage, body: string): Answer {
    const [, root, subject = '', ...rest] = url
      .replace(/^\/registry|\?.*/g, '')
      .split('/')
      .map(decodeURIComponent)
    if (body !== '' && !/json/.test(headers['content-type'] ?? ''))
      return failure(415, 'Unsupported Media Type')
    if (root === 'config') return method === 'PUT' ? [200, body] : failure(40401, 'Subject not found')
    if (root === 'schemas') {
      const schema = this.#schemas[Number(rest[0]) - 1]
      return schema ? [200, schema] : failure(40403, 'Schema not found')
    }
    if (root !== 'subjects') return failure(404, 'HTTP 404 Not Found')
    if (method === 'POST' && rest[0] === 'versions')
      return [200, { id: this.register(subject, JSON.parse(body)) }]
    const ids = this.#subjects.get(subject)
    if (!ids) return failure(40401, `Subject '${subject}' not found.`)
    const named = rest[1] === 'latest' ? ids.length : Number(rest[1])
    const version =
      method === 'POST' ? ids.indexOf(this.#schemas.indexOf(keyOf(JSON.parse(body))) + 1) + 1 : named
    const id = ids[version - 1]
    if (id !== undefined)
      return [200, { subject, id, version, ...JSON.parse(this.#schemas[id - 1] as string) }]
    return method === 'POST' ? failure(40403, 'Schema not found') : failure(40402, 'Version not found')
  }
}

/** The registry leaves out the type of an Avro schema, and an empty list of references. */
function keyOf({ schema, schemaType, references }: Schema): string {
  return JSON.stringify({
    schema,
    schemaType: schemaType === 'AVRO' ? undefined : schemaType,
    references: references?.length ? references : undefined,
  })
}

function failure(code: number, message: string): Answer {
  return [Number(String(code).slice(0, 3)), { error_code: code, message }]
}
