import { messageOf } from '@tidemark/shared'
import { UsageError } from '../terminal/exit-status.ts'

export type Environment = Readonly<Record<string, string | undefined>>

/** Variables for the JVM and its logging, and those that Kubernetes makes for a service named kafka. */
const NOT_SETTINGS =
  /^KAFKA_(VERSION|HOME|(.*_)?OPTS|(TOOLS_)?LOG4J_.*|JMX_.*|(.*_)?SERVICE_(HOST|PORT.*)|(.*_)?PORT(_\d+_(TCP|UDP).*)?)$/

/** The broker settings that `KAFKA_*` variables stand for. It remembers which were asked for. */
export class ImageSettings {
  readonly env: Environment
  readonly #variables = new Map<string, string>()
  readonly #read = new Set<string>()

  constructor(env: Environment) {
    this.env = env
    for (const [variable, value] of Object.entries(env)) {
      if (!variable.startsWith('KAFKA_') || NOT_SETTINGS.test(variable) || !value?.trim()) continue
      const name = variable.slice('KAFKA_'.length).toLowerCase()
      this.#variables.set(
        name.replace(/_{1,3}/g, (run) => '._-'.charAt(run.length - 1)),
        variable,
      )
    }
  }

  get(name: string): string | undefined {
    this.#read.add(name)
    const variable = this.#variables.get(name)
    return variable && this.env[variable]?.trim()
  }

  list(name: string): string[] {
    return (this.get(name) ?? '').split(/\s*,\s*/).filter((item) => item !== '')
  }

  /** The name under which a listener finds a setting: its own if that is given, or else the broker's. */
  nameFor(listener: string, name: string): string {
    const own = `listener.name.${listener.toLowerCase()}.${name}`
    return this.#variables.has(own) ? own : name
  }

  /** Reads a setting that is there, and names its variable in any failure. */
  async read<T>(name: string, use: (value: string) => T | Promise<T>): Promise<T | undefined> {
    const value = this.get(name)
    try {
      return value === undefined ? undefined : await use(value)
    } catch (error) {
      throw this.error(name, messageOf(error))
    }
  }

  unread(): string[] {
    return [...this.#variables.keys()].filter((name) => !this.#read.has(name))
  }

  variableOf(name: string): string {
    return (
      this.#variables.get(name) ??
      `KAFKA_${name.toUpperCase().replaceAll('_', '__').replaceAll('-', '___').replaceAll('.', '_')}`
    )
  }

  error(name: string, problem: string): UsageError {
    return new UsageError(`${this.variableOf(name)}: ${problem}`)
  }
}
