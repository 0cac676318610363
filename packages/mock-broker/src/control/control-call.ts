// One request to the control port, as a route sees it.

import { isUtf8 } from 'node:buffer'
import { type HttpRequest, invalidArgument, messageOf } from '@tidemark/shared'
import type { WaitOptions } from '../inspect/wait.ts'
import { isObject } from './control-json.ts'

/** Returns the reply's body: bytes, a value for JSON, or nothing. */
export type Route = (call: ControlCall) => unknown

/** By method and path, such as `GET /topics/:topic`. What follows a `?` lists the query's parameters. */
export type Routes = Record<string, Route>

export class ControlCall {
  readonly #request: HttpRequest
  readonly #parameters: ReadonlyMap<string, string>
  readonly #body: Buffer

  /** `parameters` holds those of the path and the query. */
  constructor(request: HttpRequest, parameters: ReadonlyMap<string, string>, body: Buffer) {
    this.#request = request
    this.#parameters = parameters
    this.#body = body
  }

  get bytes(): Buffer {
    return this.#body
  }

  optional(name: string): string | undefined {
    return this.#parameters.get(name)
  }

  text(name: string): string {
    return this.optional(name) ?? ''
  }

  number(name: string): number {
    const text = this.text(name)
    if (/^\d{1,15}$/.test(text)) return Number(text)
    throw invalidArgument(`"${name}" in the URL must be a whole number`)
  }

  optionalNumber(name: string): number | undefined {
    return this.#parameters.has(name) ? this.number(name) : undefined
  }

  /** The JSON body. Only its field names are checked: the cluster's own methods check the values. */
  json<T extends object>(...fields: (keyof T & string)[]): T {
    const body = this.#parse()
    const known: string[] = fields
    const unknown = Object.keys(body).find((field) => !known.includes(field))
    if (unknown === undefined) return body as T
    throw invalidArgument(
      `The body's field "${unknown.slice(0, 100)}" is not known. This route takes: ${fields.join(', ') || 'none'}`,
    )
  }

  /** The body of a wait, with a signal that ends the wait when the caller goes away. */
  wait<T extends object>(...fields: (keyof T & string)[]): T & WaitOptions {
    return { ...this.json<T & WaitOptions>(...fields, 'timeoutMs'), signal: this.#request.signal }
  }

  /** The content type is ignored, so that `curl -d` needs no header. */
  #parse(): Record<string, unknown> {
    if (!isUtf8(this.#body)) throw invalidArgument('The body must be JSON in UTF-8')
    // Trimming also drops a byte order mark.
    const text = this.#body.toString().trim()
    let body: unknown
    try {
      body = text === '' ? {} : JSON.parse(text)
    } catch (error) {
      throw invalidArgument(`The body is not JSON: ${messageOf(error)}`)
    }
    if (isObject(body)) return body
    throw invalidArgument('The body must be a JSON object')
  }
}

/** Returns a field of the body that has to be there, with the given type. */
export function required<T>(field: string, type: 'string' | 'number', value: T): T {
  if (typeof value === type) return value
  throw invalidArgument(`The body needs the field "${field}", a ${type}`)
}
