import type { KafkaError } from '@tidemark/shared'
import { within } from '../../async/signals.ts'
import { joinsGroup } from '../api/consumer-options.ts'
import { ClassicMembership } from '../group/classic-membership.ts'
import { ConsumerMembership } from '../group/consumer-membership.ts'
import type { Membership, MembershipListener } from '../group/membership.ts'
import { SelfAssignment } from '../group/self-assignment.ts'
import type { Subscription } from '../group/subscription.ts'
import type { Lifecycle } from './lifecycle.ts'

const LEAVE_TIMEOUT_MS = 5000

/** The consumer's place in its group. One that stands down for a while gets a new membership afterwards. */
export class Member {
  current: Membership
  readonly #lifecycle: Lifecycle
  readonly #subscription: Subscription
  readonly #listener: MembershipListener
  #standingDown: Promise<unknown> | null = null

  constructor(lifecycle: Lifecycle, subscription: Subscription, listener: MembershipListener) {
    this.#lifecycle = lifecycle
    this.#subscription = subscription
    this.#listener = listener
    this.current = this.#newMembership()
  }

  get standingDown(): boolean {
    return this.#standingDown !== null
  }

  /** Leaves the group, losing every partition, until `rejoin`. */
  standDown(error: KafkaError): void {
    const { closing, settings } = this.#lifecycle
    if (closing.aborted || this.standingDown || !joinsGroup(settings)) return
    this.#standingDown = Promise.all([this.leave(), this.#listener.lose(error)])
  }

  async rejoin(): Promise<void> {
    await this.#standingDown
    if (this.#lifecycle.closing.aborted || !this.standingDown) return
    this.#standingDown = null
    this.current = this.#newMembership()
    this.current.start()
  }

  leave(): Promise<unknown> {
    const { cluster, hurry } = this.#lifecycle
    return (
      this.#standingDown ??
      within(cluster.clock, LEAVE_TIMEOUT_MS, [hurry], (signal) => this.current.leave(signal))
    )
  }

  #newMembership(): Membership {
    const { cluster, settings } = this.#lifecycle
    if (!joinsGroup(settings))
      return new SelfAssignment(
        cluster.clock,
        () => settings.partitions ?? this.#subscription.partitions(),
        this.#listener,
      )
    const Protocol = settings.protocol === 'consumer' ? ConsumerMembership : ClassicMembership
    return new Protocol(cluster, settings, this.#subscription, this.#listener)
  }
}
