// One member's stand-in, on the heartbeat thread.
//
// | State       | When                                     | Becomes     |
// | ----------- | ---------------------------------------- | ----------- |
// | watching    | no pulse has come for a whole interval   | standing in |
// | standing in | a pulse comes                            | watching    |
// | standing in | none has come for `maxPollIntervalMs`    | off duty, with a goodbye |
import {
  type Address,
  apis,
  type ConsumerGroupHeartbeatResponse,
  ErrorCode,
  type KafkaError,
  passwordMechanism,
} from '@tidemark/shared'
import { Coordinators } from '../../../../cluster/coordinators.ts'
import { ConnectionPool } from '../../../../network/connection-pool.ts'
import { CoordinatorLink } from '../../coordinator-link.ts'
import { type Appointment, type Duty, type FromStandIn, processTimeMs, type ToStandIn } from './messages.ts'
import { relayedMechanism } from './sasl-relay.ts'

/** A request this often keeps a connection open, and renews its authentication while that is possible. */
const KEEP_WARM_MS = 10_000
const MAX_IDLE_MS = 60_000
const LEAVE_EPOCH = -1

export class Watchman {
  readonly #appointment: Appointment
  readonly #coordinators: Coordinators
  readonly #link: CoordinatorLink
  #brokers: Address[] = []
  #turn = 0
  #duty: Duty | null = null
  #pulsedAtMs = processTimeMs()
  #warmedAtMs = Number.NEGATIVE_INFINITY
  #timer: NodeJS.Timeout | undefined
  #beating = false

  constructor(appointment: Appointment) {
    const { port, groupId, clientId, connectTimeoutMs, tls, sasl: login } = appointment
    const sasl =
      typeof login === 'string'
        ? relayedMechanism(login, (address, relay) =>
            port.postMessage({ kind: 'authenticate', address, port: relay }, [relay]),
          )
        : login && passwordMechanism(login)
    const options = { clientId, connectTimeoutMs, tls, sasl, connectionMaxIdleMs: MAX_IDLE_MS }
    const pool = new ConnectionPool(options, () => undefined)
    this.#appointment = appointment
    this.#coordinators = new Coordinators({
      requestAny: (api, body, call) => {
        const broker = this.#brokers[this.#turn++ % this.#brokers.length] as Address
        return pool.request(broker, api, body, { ...call, timeoutMs: this.#timeoutMs })
      },
    })
    this.#link = new CoordinatorLink({ coordinators: this.#coordinators, openPool: () => pool }, groupId)
    port.on('message', (message: ToStandIn) => this.#hear(message))
    port.once('close', () => {
      this.#duty = null
      clearTimeout(this.#timer)
      pool.close()
    })
  }

  get #timeoutMs(): number {
    return Math.ceil(this.#appointment.sessionTimeoutMs / 3)
  }

  #hear(message: ToStandIn): void {
    this.#pulsedAtMs = processTimeMs()
    if (message.kind === 'duty') this.#duty = message.duty
    else {
      this.#brokers = message.brokers
      if (typeof this.#appointment.sasl === 'string' && this.#pulsedAtMs - this.#warmedAtMs >= KEEP_WARM_MS)
        void this.#warm()
    }
    if (this.#duty !== null) this.#beatIn(this.#duty.intervalMs)
  }

  async #warm(): Promise<void> {
    const { groupId } = this.#appointment
    this.#warmedAtMs = processTimeMs()
    this.#coordinators.forget('group', groupId)
    try {
      await this.#link.call('reach', apis.ApiVersions, {}, { maxVersion: 2, timeoutMs: this.#timeoutMs })
      this.#tell({ kind: 'connected' })
    } catch {
      this.#warmedAtMs = Number.NEGATIVE_INFINITY
    }
  }

  #beatIn(delayMs: number): void {
    clearTimeout(this.#timer)
    this.#timer = setTimeout(() => void this.#standIn(), delayMs)
  }

  async #standIn(): Promise<void> {
    const duty = this.#duty
    if (duty === null || this.#beating) return
    const leftMs = (): number => this.#pulsedAtMs + this.#appointment.maxPollIntervalMs - processTimeMs()
    if (leftMs() <= 0) return this.#giveUp(duty)
    this.#beating = true
    const failure = await this.#beat(duty).then(
      () => null,
      (error: KafkaError) => error,
    )
    this.#beating = false
    // The member finds out for itself what a refusal means.
    if (this.#duty !== null) this.#beatIn(Math.min(duty.intervalMs / (failure?.retriable ? 8 : 1), leftMs()))
  }

  async #beat(duty: Duty): Promise<void> {
    const sentAtMs = processTimeMs()
    const options = { timeoutMs: this.#timeoutMs, tolerated: ErrorCode.REBALANCE_IN_PROGRESS }
    const response =
      duty.protocol === 'classic'
        ? await this.#link.call('reach', apis.Heartbeat, duty.request, { ...options, maxVersion: 4 })
        : await this.#link.call('reach', apis.ConsumerGroupHeartbeat, duty.request, {
            ...options,
            maxVersion: 1,
          })
    if (duty.protocol === 'consumer') {
      // What is granted is claimed at once, and nothing is released: only the member can do that.
      const { memberEpoch, assignment } = response as ConsumerGroupHeartbeatResponse
      const claims = new Map<string | undefined, Set<number>>()
      for (const { topicId, partitions = [] } of [
        ...(duty.request.topicPartitions ?? []),
        ...(assignment?.topicPartitions ?? []),
      ])
        claims.set(topicId, new Set([...(claims.get(topicId) ?? []), ...partitions]))
      const topicPartitions = [...claims].map(([topicId, partitions]) => ({
        topicId,
        partitions: [...partitions],
      }))
      duty.request = { ...duty.request, memberEpoch, topicPartitions }
    }
    this.#tell({ kind: 'beaten', tag: duty.tag, sentAtMs, response })
  }

  /** A static member only falls silent, so that its partitions wait for it until its session ends. */
  async #giveUp(duty: Duty): Promise<void> {
    const { groupId } = this.#appointment
    const { memberId } = duty.request
    const options = { timeoutMs: this.#timeoutMs }
    this.#duty = null
    this.#tell({ kind: 'gave-up', tag: duty.tag })
    if (duty.protocol === 'classic' ? duty.request.groupInstanceId : duty.request.instanceId) return
    const goodbye =
      duty.protocol === 'classic'
        ? this.#link.call(
            'leave',
            apis.LeaveGroup,
            { groupId, members: [{ memberId }] },
            { ...options, minVersion: 3, maxVersion: 5 },
          )
        : this.#link.call(
            'leave',
            apis.ConsumerGroupHeartbeat,
            { groupId, memberId, memberEpoch: LEAVE_EPOCH },
            { ...options, maxVersion: 1 },
          )
    await goodbye.catch(() => undefined)
  }

  #tell(message: FromStandIn): void {
    this.#appointment.port.postMessage(message)
  }
}
