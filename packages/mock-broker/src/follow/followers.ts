// Clients that follow the cluster's time. They reach it in memory and not through sockets, since a jump may go on only when
// no request or answer is on its way, and only then can that be known.
import {
  type Clock,
  invalidOption,
  type Listener,
  MemoryNetwork,
  type Runtime,
  type Transport,
} from '@tidemark/shared'
import type { ClusterClock } from '../cluster/cluster-clock.ts'
import { FollowerClock } from './follower-clock.ts'

export class Followers {
  /** For the clients. */
  readonly runtime: Runtime
  /** For the nodes, which listen for followers wherever they listen for others. */
  readonly transport: Transport
  readonly #base: Clock
  readonly #cluster: ClusterClock
  readonly #clock: FollowerClock
  #jumps: Promise<unknown> = Promise.resolve()

  constructor({ clock: base, random, transport }: Runtime, cluster: ClusterClock) {
    const clock = new FollowerClock(base, cluster)
    const network = new MemoryNetwork(withoutDelay(clock), () => 0)
    this.#base = base
    this.#cluster = cluster
    this.#clock = clock
    const connect: Transport['connect'] = async (address, options, events) => {
      if (options.tls !== undefined)
        throw invalidOption(
          'createClient',
          `the mock cluster's runtime has no sockets, so it cannot go with "tls"`,
        )
      return network.connect({ host: '', port: address.port }, options, events)
    }
    this.runtime = { clock, random, transport: { connect, listen: (...given) => transport.listen(...given) } }
    this.transport = {
      connect: (...given) => transport.connect(...given),
      async listen(address, options, accept): Promise<Listener> {
        const outer = await transport.listen(address, options, accept)
        if (options.tls !== undefined) return outer
        // Two listeners can have one port on different addresses. The first then serves the followers.
        const inner = await network
          .listen({ host: '', port: outer.address.port }, options, accept)
          .catch(() => null)
        return {
          address: outer.address,
          close: async () => void (await Promise.all([outer.close(), inner?.close()])),
        }
      },
    }
  }

  /** With no follower at work, the cluster's clock has jumped by the time that this returns. */
  advance(durationMs: number): Promise<void> {
    if (this.#clock.nextDueAt === Number.POSITIVE_INFINITY && this.#clock.deferred === 0) {
      this.#cluster.advance(durationMs)
      return Promise.resolve()
    }
    const jump = this.#jumps.then(() => this.#clock.during(() => this.#step(durationMs)))
    this.#jumps = jump.catch(() => undefined)
    return jump
  }

  /** Goes from timer to timer, and after each lets everything happen that needs no time. */
  async #step(durationMs: number): Promise<void> {
    const cluster = this.#cluster
    const clock = this.#clock
    const endsAt = cluster.monotonic() + durationMs
    for (;;) {
      do await new Promise<void>((resolve) => this.#base.defer(resolve))
      while (clock.deferred > 0)
      const dueAt = Math.min(clock.nextDueAt, cluster.nextDueAt)
      if (dueAt > endsAt || clock.nextDueAt === Number.POSITIVE_INFINITY) break
      const isFollowers = clock.nextDueAt === dueAt
      cluster.advance(Math.max(0, Math.ceil(dueAt - cluster.monotonic())))
      if (isFollowers) clock.fireNext()
    }
    cluster.advance(Math.max(0, endsAt - cluster.monotonic()))
  }
}

/** A timer of no delay takes Node a millisecond, which the network need not. */
function withoutDelay(clock: Clock): Clock {
  return {
    now: () => clock.now(),
    monotonic: () => clock.monotonic(),
    defer: (callback) => clock.defer(callback),
    setTimer(_, callback) {
      let cancelled = false
      clock.defer(() => cancelled || callback())
      return {
        cancel(): void {
          cancelled = true
        },
        unref: () => undefined,
      }
    },
  }
}
