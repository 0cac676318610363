// The member's end of its stand-in. A blocked event loop sends no pulse, and that is how the stand-in knows.
import { MessageChannel, type MessagePort, receiveMessageOnPort } from 'node:worker_threads'
import { messageOf, type SaslMechanism, systemRuntime, type Timer } from '@tidemark/shared'
import type { Cluster } from '../../../../cluster/cluster.ts'
import type { HeartbeatSettings } from '../messages.ts'
import { type Duty, type FromStandIn, type News, processTimeMs, type ToStandIn } from './messages.ts'
import { serveMechanism } from './sasl-relay.ts'
import { appoint } from './thread.ts'

/** The longest that a new member waits for its stand-in to authenticate. */
const CONNECT_WAIT_MS = 2000
const PULSE_WHILE_CONNECTING_MS = 100

export class StandIn {
  /** Whether it can take over. With a token or a custom mechanism, that needs a connection made beforehand. */
  ready: boolean
  readonly #cluster: Cluster
  readonly #port: MessagePort
  readonly #hear: (news: News) => void
  readonly #onReady: () => void
  readonly #readyByMs: number
  #release = (): void => undefined
  #intervalMs: number
  #timer: Timer | undefined

  /** Null in a simulation, which has to stay on one thread. */
  static start(
    cluster: Cluster,
    settings: HeartbeatSettings,
    hear: (news: News) => void,
    onReady: () => void,
  ): StandIn | null {
    return cluster.runtime === systemRuntime ? new StandIn(cluster, settings, hear, onReady) : null
  }

  private constructor(
    cluster: Cluster,
    settings: HeartbeatSettings,
    hear: (news: News) => void,
    onReady: () => void,
  ) {
    const { groupId, sessionTimeoutMs, maxPollIntervalMs } = settings
    const { clientId, connectTimeoutMs } = cluster.settings
    const { tls, login, mechanism } = cluster.security()
    const { port1, port2: port } = new MessageChannel()
    const sasl = login ?? mechanism?.mechanism
    this.ready = typeof sasl !== 'string'
    this.#cluster = cluster
    this.#port = port1
    this.#hear = hear
    this.#onReady = onReady
    this.#readyByMs = processTimeMs() + CONNECT_WAIT_MS
    this.#intervalMs = settings.heartbeatIntervalMs
    port1.on('message', (message: FromStandIn) => this.catchUp(message))
    port1.unref()
    const failed = (error: unknown): void => {
      const message = `Heartbeats to group "${groupId}" will stop while the event loop is blocked, since no thread can send them`
      // A clone's error quotes the function that it could not copy.
      const why =
        (error as Error).name === 'DataCloneError'
          ? 'Option "tls" holds a function or a secureContext'
          : messageOf(error)
      cluster.logger.info({ groupId }, `${message}. ${why}`)
      this.close()
    }
    this.#pulse()
    try {
      this.#release = appoint(
        { port, groupId, clientId, connectTimeoutMs, tls, sasl, sessionTimeoutMs, maxPollIntervalMs },
        failed,
      )
    } catch (error) {
      failed(error)
    }
  }

  assign(duty: Duty | null): void {
    this.#post({ kind: 'duty', duty })
    if (duty === null || duty.intervalMs === this.#intervalMs) return
    this.#intervalMs = duty.intervalMs
    this.#pulse()
  }

  /** Takes in all that the stand-in has said. Only its last news counts: earlier ones may vouch for a session that is over. */
  catchUp(first?: FromStandIn): void {
    const next = (): FromStandIn | undefined => receiveMessageOnPort(this.#port)?.message
    let last: News | undefined
    for (let message = first ?? next(); message !== undefined; message = next()) {
      if (message.kind === 'connected') this.#becomeReady()
      else if (message.kind !== 'authenticate') last = message
      else
        void serveMechanism(
          this.#cluster.security().mechanism as SaslMechanism,
          message.address,
          message.port,
        )
    }
    if (last?.kind === 'beaten') last.sentAtMs += this.#cluster.clock.monotonic() - processTimeMs()
    if (last !== undefined) this.#hear(last)
  }

  close(): void {
    this.#timer?.cancel()
    this.#port.close()
    this.#release()
    this.#becomeReady()
  }

  #pulse(): void {
    const { clock, metadata } = this.#cluster
    if (processTimeMs() > this.#readyByMs) this.#becomeReady()
    this.#post({ kind: 'pulse', brokers: metadata.brokers().map(({ host, port }) => ({ host, port })) })
    this.#timer?.cancel()
    this.#timer = clock.setTimer(this.ready ? this.#intervalMs / 2 : PULSE_WHILE_CONNECTING_MS, () =>
      this.#pulse(),
    )
    this.#timer.unref()
  }

  #becomeReady(): void {
    if (this.ready) return
    this.ready = true
    this.#onReady()
  }

  #post(message: ToStandIn): void {
    this.#port.postMessage(message)
  }
}
