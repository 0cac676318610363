import { type Clock, partitionKey, type Timer, type TopicPartition } from '@tidemark/shared'
import type { Membership, MembershipListener, MembershipStatus } from './membership.ts'
import { without } from './subscription.ts'

/** A broker that lags, as just after its start, may omit a topic that exists. */
const GRACE_MS = 5000

/** Stands in for a group when the consumer chooses its own partitions: by hand, or all of them in broadcast. */
export class SelfAssignment implements Membership {
  readonly identity = null
  readonly acceptsCommits = true
  readonly handoverMs = 0
  readonly #clock: Clock
  readonly #wanted: () => readonly TopicPartition[]
  readonly #listener: MembershipListener
  /** When metadata began to omit each owned partition, by `partitionKey`. */
  #missingSince = new Map<string, number>()
  #graceTimer: Timer | undefined
  #steps = Promise.resolve()
  #retired = false
  #state: MembershipStatus['state'] = 'joining'

  constructor(clock: Clock, wanted: () => readonly TopicPartition[], listener: MembershipListener) {
    this.#clock = clock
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

  metadataChanged(): void {
    this.#steps = this.#steps.then(async () => {
      if (this.#retired) return
      const gone = this.#gone()
      if (gone.length > 0) await this.#listener.revoke(gone)
      await this.#listener.assign(without(this.#wanted(), this.#listener.owned()))
      if (!this.#retired) this.#state = 'stable'
      this.#listener.changed()
    })
  }

  commitRefused(): boolean {
    return false
  }

  retire(): void {
    this.#state = 'joining'
    this.#retired = true
    this.#graceTimer?.cancel()
  }

  leave(): Promise<void> {
    this.retire()
    return Promise.resolve()
  }

  /** The owned partitions that have been missing for the whole grace. It looks again when the next one's ends. */
  #gone(): TopicPartition[] {
    const now = this.#clock.monotonic()
    const missingSince = new Map<string, number>()
    const gone: TopicPartition[] = []
    let earliest = now
    for (const place of without(this.#listener.owned(), this.#wanted())) {
      const since = this.#missingSince.get(partitionKey(place)) ?? now
      if (now >= since + GRACE_MS) gone.push(place)
      else {
        missingSince.set(partitionKey(place), since)
        earliest = Math.min(earliest, since)
      }
    }
    this.#missingSince = missingSince
    this.#graceTimer?.cancel()
    if (missingSince.size > 0)
      this.#graceTimer = this.#clock.setTimer(Math.ceil(earliest + GRACE_MS - now), () =>
        this.metadataChanged(),
      )
    return gone
  }
}
