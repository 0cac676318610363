import type { TopicPartition } from '@tidemark/shared'
import type { Membership, MembershipListener, MembershipStatus } from './membership.ts'
import { without } from './subscription.ts'

/** Stands in for a group when the consumer chooses its own partitions: by hand, or all of them in broadcast. */
export class SelfAssignment implements Membership {
  readonly identity = null
  readonly acceptsCommits = true
  readonly handoverMs = 0
  readonly #wanted: () => readonly TopicPartition[]
  readonly #listener: MembershipListener
  #assigning = Promise.resolve()
  #state: MembershipStatus['state'] = 'joining'

  constructor(wanted: () => readonly TopicPartition[], listener: MembershipListener) {
    this.#wanted = wanted
    this.#listener = listener
  }

  start(): void {
    this.metadataChanged()
  }

  status(): MembershipStatus {
    return { state: this.#state, sinceHeartbeatMs: null, lastError: null }
  }

  isLive(): boolean {
    return true
  }

  /** Partitions are only added. One that metadata omits may come back, and must not lose its place. */
  metadataChanged(): void {
    this.#assigning = this.#assigning.then(async () => {
      await this.#listener.assign(without(this.#wanted(), this.#listener.owned()))
      this.#state = 'stable'
      this.#listener.changed()
    })
  }

  commitRefused(): boolean {
    return false
  }

  retire(): void {
    this.#state = 'joining'
  }

  leave(): Promise<void> {
    return Promise.resolve()
  }
}
