import { nameOnly } from '@tidemark/shared'
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser'
import { lineError } from './text.ts'

/** JSON that remembers where each value stands, for exact numbers and for messages. */
export class JsonTree {
  readonly root: Node
  readonly #source: string
  readonly #text: string
  readonly #firstLine: number

  /** `relaxed` allows comments and trailing commas. */
  constructor(source: string, text: string, { firstLine = 1, relaxed = false } = {}) {
    this.#source = source
    this.#text = text
    this.#firstLine = firstLine
    const errors: ParseError[] = []
    this.root = parseTree(text, errors, { allowTrailingComma: relaxed, disallowComments: !relaxed }) as Node
    const [first] = errors
    if (first === undefined) return
    const cause = printParseErrorCode(first.error)
      .replace(/\B[A-Z]/g, ' $&')
      .toLowerCase()
    const column = first.offset - text.slice(0, first.offset).lastIndexOf('\n')
    throw this.error(first, `this is not JSON: ${cause} at column ${column}`)
  }

  error({ offset }: { offset: number }, problem: string): Error {
    const line = this.#firstLine + this.#text.slice(0, offset).split('\n').length - 1
    return lineError(this.#source, line, problem)
  }

  /** An object's values by name. With `known`, any other name is an error. */
  fields(node: Node, what: string, known?: readonly string[]): Map<string, Node> {
    if (node.type !== 'object') throw this.error(node, `${what} must be a JSON object`)
    const fields = new Map<string, Node>()
    for (const property of node.children ?? []) {
      const [{ value: name }, value] = property.children as [Node, Node]
      if (fields.has(name)) throw this.error(property, `${what} has "${nameOnly(name)}" twice`)
      if (known !== undefined && !known.includes(name))
        throw this.error(
          property,
          `${what} has no field "${nameOnly(name)}"; its fields are ${known.join(', ')}`,
        )
      fields.set(name, value)
    }
    return fields
  }

  string(node: Node, name: string): string {
    if (node.type === 'string') return node.value
    throw this.error(node, `"${name}" must be a string`)
  }

  /** A whole number, which may be in quotes. */
  whole(node: Node, name: string, max: number): number {
    const digits = node.type === 'string' || node.type === 'number' ? String(node.value).trim() : ''
    if (/^\d+$/.test(digits) && Number(digits) <= max) return Number(digits)
    throw this.error(node, `"${name}" must be a whole number from 0 to ${max}`)
  }

  /** A string's own text, or any other value as it was written, less the space between its parts. */
  text(node: Node): string {
    if (node.type === 'string') return node.value
    const written = this.#text.slice(node.offset, node.offset + node.length)
    return written.replace(/("[^"\\]*(?:\\.[^"\\]*)*")|\s+/g, '$1')
  }
}
