import type { ScramName } from '@tidemark/shared'

export const DEFAULT_SCRAM_ITERATIONS = 4096

/** What a server keeps of a password. */
export interface ScramCredential {
  readonly salt: Buffer
  readonly iterations: number
  readonly storedKey: Buffer
  readonly serverKey: Buffer
}

/** A credential that a request set, or deleted if it is null. */
export interface ScramChange {
  readonly user: string
  readonly mechanism: ScramName
  readonly credential: ScramCredential | null
}

/** Who has a SCRAM credential. A change that a request made holds on every listener, over the users of the options. */
export class ScramStore {
  readonly #changes = new Map<string, ScramChange>()
  readonly #configured = new Map<string, Omit<ScramChange, 'credential'>>()

  /** Takes note of a user whose password is in a listener's options. */
  addConfigured(user: string, mechanism: ScramName): void {
    this.#configured.set(`${mechanism} ${user}`, { user, mechanism })
  }

  apply(change: ScramChange): void {
    const key = `${change.mechanism} ${change.user}`
    this.#changes.set(key, change)
  }

  changeOf(user: string, mechanism: ScramName): ScramChange | undefined {
    return this.#changes.get(`${mechanism} ${user}`)
  }

  changes(): ScramChange[] {
    return [...this.#changes.values()]
  }

  /** Null if the user has no such credential. */
  iterationsOf(user: string, mechanism: ScramName): number | null {
    const change = this.changeOf(user, mechanism)
    if (change !== undefined) return change.credential?.iterations ?? null
    return this.#configured.has(`${mechanism} ${user}`) ? DEFAULT_SCRAM_ITERATIONS : null
  }

  users(): string[] {
    const all = [...this.#configured.values(), ...this.#changes.values()]
    const present = all.filter(({ user, mechanism }) => this.iterationsOf(user, mechanism) !== null)
    return [...new Set(present.map(({ user }) => user))]
  }
}
