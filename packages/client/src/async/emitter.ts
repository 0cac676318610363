import { KafkaError, type Logger, messageOf } from '@tidemark/shared'

type Listener = (event: never) => unknown

/** Typed events. A listener that throws or rejects is logged, and disturbs neither the others nor the emitter. */
export class Emitter<Events> {
  readonly #listeners = new Map<string, readonly Listener[]>()
  readonly #logger: Logger

  constructor(logger: Logger, names: readonly (keyof Events & string)[]) {
    this.#logger = logger
    for (const name of names) this.#listeners.set(name, [])
  }

  /** The same emitter, with more events. */
  widen<More extends Events>(names: readonly (keyof More & string)[]): Emitter<More> {
    for (const name of names) this.#listeners.set(name, this.#listeners.get(name) ?? [])
    return this as unknown as Emitter<More>
  }

  has(name: string): boolean {
    return this.#listeners.has(name)
  }

  isHeard(name: keyof Events & string): boolean {
    return Boolean(this.#listeners.get(name)?.length)
  }

  on<Name extends keyof Events & string>(name: Name, listener: (event: Events[Name]) => unknown): () => void {
    const listeners = this.#listeners.get(name)
    if (listeners === undefined) {
      const known = [...this.#listeners.keys()].join(', ')
      throw new KafkaError('INVALID_ARGUMENT', `There is no event "${name}"; the events are ${known}`)
    }
    if (typeof listener !== 'function') {
      throw new KafkaError('INVALID_ARGUMENT', `The listener for "${name}" must be a function`)
    }
    const entry: Listener = (event) => listener(event)
    this.#listeners.set(name, [...listeners, entry])
    return () => {
      this.#listeners.set(name, this.#listeners.get(name)?.filter((other) => other !== entry) ?? [])
    }
  }

  emit<Name extends keyof Events & string>(name: Name, event: Events[Name]): void {
    for (const listener of this.#listeners.get(name) ?? []) {
      this.call(`A listener for "${name}"`, () => listener(event as never))
    }
  }

  /** Calls the program's code, logging what it throws or rejects with. */
  call(who: string, callback: () => unknown): void {
    const report = (err: unknown): void => this.#logger.error({ err }, `${who} failed: ${messageOf(err)}`)
    try {
      const result = callback()
      if (result !== undefined) Promise.resolve(result).catch(report)
    } catch (error) {
      report(error)
    }
  }
}
