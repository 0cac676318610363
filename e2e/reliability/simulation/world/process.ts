import {
  apis,
  type Channel,
  type ChannelEvents,
  type Clock,
  type Random,
  type Runtime,
  type Timer,
  type Transport,
  type VirtualRuntime,
} from '@tidemark/shared'

type Callback = () => void

/** The order in which Node's event loop serves what fell due while it was blocked. */
const PHASES = ['timers', 'sockets', 'immediates'] as const
type Phase = (typeof PHASES)[number]

const RENEWALS = new Set([apis.Heartbeat.key, apis.SyncGroup.key, apis.ConsumerGroupHeartbeat.key])

/** One operating-system process: a runtime that can be stalled, cut off from the network, or killed. */
export class SimulatedProcess {
  readonly name: string
  readonly runtime: Runtime
  alive = true
  /** The client's timers and connections. The program's own sleeps are not among them. */
  readonly timers = new Set<Timer>()
  readonly channels = new Set<Channel>()
  /** When the latest answered request that can renew a group session was sent. */
  renewalSentAtMs = Number.NEGATIVE_INFINITY
  /** Hears each request as it is written, without its length. */
  onRequest: ((frame: Buffer) => void) | null = null
  readonly #world: VirtualRuntime
  #stalled: Record<Phase, Callback[]> | null = null
  /** While the network is split: what TCP delivers, in either direction, once it heals. */
  #undelivered: Callback[] | null = null

  constructor(name: string, world: VirtualRuntime, random: Random) {
    this.name = name
    this.#world = world
    this.runtime = { clock: this.#clock(), random, transport: this.#transport() }
  }

  get running(): boolean {
    return this.alive && this.#stalled === null
  }

  /** Never resolves if the process dies first. */
  sleep(delayMs: number): Promise<void> {
    return new Promise((resolve) => this.#world.clock.setTimer(delayMs, () => this.#run('timers', resolve)))
  }

  /** Has the program do something, as a signal handler would. */
  interrupt(callback: Callback): void {
    this.#run('sockets', callback)
  }

  /** No more of its code runs. Its peers see the connections close after `closeAfterMs`. */
  kill(closeAfterMs: number): void {
    this.alive = false
    for (const timer of this.timers) timer.cancel()
    this.#world.clock.setTimer(closeAfterMs, () => {
      for (const channel of this.channels) channel.close()
    })
  }

  stall(durationMs: number): void {
    const held = { timers: [], sockets: [], immediates: [] }
    this.#stalled = held
    this.#world.clock.setTimer(durationMs, () => {
      this.#stalled = null
      for (const phase of PHASES)
        for (const callback of held[phase]) this.#world.clock.defer(() => this.#run(phase, callback))
    })
  }

  /** False if the network is already split. */
  split(durationMs: number): boolean {
    if (this.#undelivered !== null) return false
    const held: Callback[] = []
    this.#undelivered = held
    this.#world.clock.setTimer(durationMs, () => {
      this.#undelivered = null
      for (const callback of held) callback()
    })
    return true
  }

  #run(phase: Phase, callback: Callback): void {
    if (!this.alive) return
    if (this.#stalled === null) callback()
    else this.#stalled[phase].push(callback)
  }

  #overNetwork(callback: Callback): void {
    if (this.#undelivered === null) callback()
    else this.#undelivered.push(callback)
  }

  #receive(callback: Callback): void {
    this.#overNetwork(() => this.#run('sockets', callback))
  }

  #clock(): Clock {
    const { clock } = this.#world
    return {
      now: () => clock.now(),
      monotonic: () => clock.monotonic(),
      defer: (callback) => clock.defer(() => this.#run('immediates', callback)),
      setTimer: (delayMs, callback) => {
        const fire = (): void => void (this.timers.delete(timer) && callback())
        const inner = clock.setTimer(delayMs, () => this.#run('timers', fire))
        const timer: Timer = {
          cancel: () => {
            this.timers.delete(timer)
            inner.cancel()
          },
          unref: () => undefined,
        }
        // A process that dies in its own code still runs to the end of that code.
        if (this.alive) this.timers.add(timer)
        else inner.cancel()
        return timer
      },
    }
  }

  #transport(): Transport {
    return {
      listen: () => Promise.reject(new Error('A client does not listen')),
      connect: (address, options, events) =>
        new Promise((resolve, reject) => {
          const renewals: (number | null)[] = []
          let channel: Channel
          let closed = false
          const watched: ChannelEvents = {
            onFrame: (frame) =>
              this.#receive(() => {
                if (closed) return
                this.renewalSentAtMs = Math.max(this.renewalSentAtMs, renewals.shift() ?? -Infinity)
                events.onFrame(frame)
              }),
            onClose: (error) =>
              this.#receive(() => {
                this.channels.delete(channel)
                events.onClose(error)
              }),
          }
          const opened = (inner: Channel): void => {
            channel = inner
            this.channels.add(inner)
            if (!this.alive) inner.close()
            const outer: Channel = {
              remote: inner.remote,
              pause: () => inner.pause(),
              resume: () => inner.resume(),
              keepAlive: () => undefined,
              write: (chunks) => {
                const bytes = Buffer.concat(chunks)
                for (let at = 0; at < bytes.length; at += 4 + bytes.readInt32BE(at)) {
                  renewals.push(
                    RENEWALS.has(bytes.readInt16BE(at + 4)) ? this.#world.clock.monotonic() : null,
                  )
                  if (this.alive) this.onRequest?.(bytes.subarray(at + 4, at + 4 + bytes.readInt32BE(at)))
                }
                this.#overNetwork(() => closed || !this.alive || inner.write([bytes]))
                return true
              },
              close: () => {
                closed = true
                this.channels.delete(inner)
                inner.close()
              },
            }
            // While the network is split the attempt is still open, so the client can abandon it.
            const abandon = (): void => {
              outer.close()
              reject(options.signal?.reason)
            }
            options.signal?.addEventListener('abort', abandon)
            this.#receive(() => {
              options.signal?.removeEventListener('abort', abandon)
              resolve(outer)
            })
          }
          this.#world.transport
            .connect(address, options, watched)
            .then(opened, (error) => this.#receive(() => reject(error)))
        }),
    }
  }
}
