import { messageOf } from '@tidemark/shared'
import type { Property } from '../files/properties.ts'
import { lineError } from '../files/text.ts'

/** Named values from a file. It remembers which were asked for, so that the rest can be reported. */
export class Settings {
  readonly unread: Set<string>
  readonly #path: string
  readonly #properties: Map<string, Property>

  constructor(path: string, properties: Map<string, Property>) {
    this.#path = path
    this.#properties = properties
    this.unread = new Set(properties.keys())
  }

  get(name: string): string | undefined {
    this.unread.delete(name)
    return this.#properties.get(name)?.value
  }

  /** Reads a setting that is there and not empty, and puts its line on any failure. */
  async read<T>(name: string, use: (value: string) => T | Promise<T>): Promise<T | undefined> {
    const value = this.get(name)
    try {
      return value ? await use(value) : undefined
    } catch (error) {
      throw this.error(
        name,
        messageOf(error) + (/^["']/.test(value ?? '') ? '. A value takes no quotes' : ''),
      )
    }
  }

  /** The settings that are written inside the value of another. */
  async inside(name: string, parse: (value: string) => [name: string, value: string][]): Promise<Settings> {
    const line = this.#lineOf(name)
    const entries = (await this.read(name, parse)) ?? []
    return new Settings(this.#path, new Map(entries.map(([key, value]) => [key, { value, line }])))
  }

  error(name: string, problem: string): Error {
    return lineError(this.#path, this.#lineOf(name), `${name}: ${problem}`)
  }

  #lineOf(name: string): number {
    return this.#properties.get(name)?.line ?? 1
  }
}
