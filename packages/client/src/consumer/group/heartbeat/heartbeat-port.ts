import type { KafkaError } from '@tidemark/shared'
import { Condition } from '../../../async/condition.ts'
import type { Cluster } from '../../../cluster/cluster.ts'
import type { GroupSettings } from '../membership.ts'
import { Heartbeat } from './heartbeat.ts'
import type { Answer, Command, Protocol, Report } from './messages.ts'

interface HeartbeatListener<P extends Protocol> {
  answered(tag: number, answer: Answer<P>, sentAtMs: number): void
  failed(tag: number, error: KafkaError): void
  changed(): void
}

/** The member's end of its heartbeat. */
export class HeartbeatPort<P extends Protocol> {
  readonly #heartbeat: Heartbeat<P>
  readonly #cluster: Cluster
  readonly #groupId: string
  readonly #listener: HeartbeatListener<P>
  readonly #changed = new Condition()
  #state: 'open' | 'leaving' | 'left' = 'open'
  #goodbyeError: KafkaError | null = null

  constructor(cluster: Cluster, protocol: P, settings: GroupSettings, listener: HeartbeatListener<P>) {
    const { groupId, sessionTimeoutMs, heartbeatIntervalMs, rebalanceTimeoutMs, maxPollIntervalMs } = settings
    const { instanceId = null, rack = null, serverAssignor = null } = settings
    const timing = { sessionTimeoutMs, heartbeatIntervalMs, rebalanceTimeoutMs, maxPollIntervalMs }
    this.#cluster = cluster
    this.#groupId = groupId
    this.#listener = listener
    this.#heartbeat = new Heartbeat(
      cluster,
      { protocol, groupId, instanceId, rack, serverAssignor, ...timing },
      (report) => this.#receive(report),
    )
  }

  get standsIn(): boolean {
    return this.#heartbeat.standsIn
  }

  post(command: Command<P>): void {
    this.#heartbeat.obey(command)
  }

  /** Says goodbye as `memberId`, if there is one, until `signal` aborts. It warns if that failed, and closes. */
  async leave(memberId: string | null, signal: AbortSignal): Promise<void> {
    if (this.#state !== 'open') return
    this.#state = 'leaving'
    if (memberId === null) return this.post({ kind: 'close' })
    const hasLeft = (): boolean => this.#state === 'left'
    this.post({ kind: 'leave', memberId })
    await this.#changed.until(hasLeft, signal)
    this.post({ kind: 'close' })
    const err = this.#goodbyeError
    if (hasLeft() && err === null) return
    const groupId = this.#groupId
    const why = err?.message ?? 'The coordinator did not answer in time'
    this.#cluster.logger.warn(
      { err, groupId },
      `Could not leave group "${groupId}", so its other members may wait until this one's session times out. ${why}`,
    )
  }

  #receive(report: Report<P>): void {
    if (report.kind === 'leaving' || report.kind === 'left') {
      this.#state = report.kind
      this.#goodbyeError = report.error
      this.#changed.notify()
    } else if (this.#state !== 'open') return
    else if (report.kind === 'standing-by') this.#listener.changed()
    else if (report.kind === 'answer') this.#listener.answered(report.tag, report.answer, report.sentAtMs)
    else this.#listener.failed(report.tag, report.error)
  }
}
