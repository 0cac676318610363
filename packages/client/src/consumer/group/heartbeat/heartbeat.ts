// Repeats a member's standing order on a timer and a connection of its own, and says the member's goodbye.
// While the event loop is blocked, a stand-in on another thread repeats it.
//
// | State            | On      | Becomes                                          |
// | ---------------- | ------- | ------------------------------------------------ |
// | resting          | `order` | beating                                          |
// | beating          | `rest`  | resting                                          |
// | resting, beating | `leave` | leaving, until it reports `left`                 |
// | any              | `close` | closed, with no further report                   |
import { inMicrotask, KafkaError, sleep } from '@tidemark/shared'
import { asKafkaError, isPassing } from '../../../cluster/broker-error.ts'
import type { Cluster } from '../../../cluster/cluster.ts'
import { backoffMs } from '../../../cluster/retry.ts'
import { CoordinatorLink } from '../coordinator-link.ts'
import type { Beat } from './beat.ts'
import { classicBeat } from './classic-beat.ts'
import { ConsumerBeat } from './consumer-beat.ts'
import { HeartbeatTimer } from './heartbeat-timer.ts'
import type { Command, HeartbeatSettings, Order, Protocol, Report } from './messages.ts'
import type { News } from './stand-in/messages.ts'
import { StandIn } from './stand-in/stand-in.ts'

/** Under the consumer protocol, until the coordinator names its interval. */
const JOINING_INTERVAL_MS = 1000
/** The first failures are usually a coordinator that has moved or connections that were dead, and need no pause. */
const GOODBYES_WITHOUT_PAUSE = 3

export class Heartbeat<P extends Protocol> {
  readonly #cluster: Cluster
  readonly #report: (report: Report<P>) => void
  readonly #link: CoordinatorLink
  readonly #timer: HeartbeatTimer
  readonly #beat: Beat<P>
  readonly #standIn: StandIn | null
  readonly #settings: HeartbeatSettings
  readonly #beating = new AbortController()
  readonly #lifetime = new AbortController()
  #standing: { order: Order<P>; tag: number } | null = null
  #lastBeat: Promise<void> = Promise.resolve()
  #failing = false

  constructor(cluster: Cluster, settings: HeartbeatSettings, report: (report: Report<P>) => void) {
    const { clock } = cluster
    const classic = settings.protocol === 'classic'
    this.#cluster = cluster
    this.#report = report
    this.#link = new CoordinatorLink(cluster, settings.groupId)
    this.#timer = new HeartbeatTimer(
      clock,
      classic ? settings.heartbeatIntervalMs : JOINING_INTERVAL_MS,
      () => {
        this.#lastBeat = this.#beatOnce()
        return this.#lastBeat
      },
    )
    this.#beat = (
      classic
        ? classicBeat(clock, this.#link, settings)
        : new ConsumerBeat(clock, this.#link, settings, this.#timer)
    ) as Beat<P>
    this.#settings = settings
    const onReady = (): void => inMicrotask(() => report({ kind: 'standing-by' }))
    this.#standIn = StandIn.start(cluster, settings, (news) => this.#heard(news), onReady)
  }

  get standsIn(): boolean {
    return this.#standIn?.ready ?? true
  }

  obey(command: Command<P>): void {
    if (command.kind === 'order' || command.kind === 'rest') {
      this.#standing = command.kind === 'order' ? command : null
      this.#brief()
    } else if (command.kind === 'beat') command.when === 'now' ? this.#timer.now() : this.#timer.quicken()
    else {
      this.#standIn?.close()
      this.#timer.stop()
      this.#beating.abort()
      if (command.kind === 'leave') return void this.#leave(command.memberId)
      this.#lifetime.abort()
      this.#link.close()
    }
  }

  #brief(): void {
    if (this.#standIn === null) return
    const standing = this.#standing
    const next = standing && this.#beat.next(standing.order)
    this.#standIn.assign(next && { ...next, tag: standing.tag, intervalMs: this.#timer.intervalMs })
  }

  #heard(news: News): void {
    const { groupId, maxPollIntervalMs } = this.#settings
    const { tag } = news
    if (tag !== this.#standing?.tag || this.#beating.signal.aborted) return
    if (news.kind === 'beaten') {
      const { sentAtMs, response } = news
      this.#report({ kind: 'answer', tag, sentAtMs, answer: this.#beat.adopt(response, sentAtMs) })
      return
    }
    const message = `The event loop was blocked for ${maxPollIntervalMs} ms (maxPollIntervalMs), so the consumer left group "${groupId}"`
    this.#report({ kind: 'failure', tag, error: new KafkaError('UNKNOWN_MEMBER_ID', message, { groupId }) })
  }

  async #beatOnce(): Promise<void> {
    this.#standIn?.catchUp()
    if (this.#standing === null) return
    const { order, tag } = this.#standing
    const { signal } = this.#beating
    let report: Report<P>
    try {
      report = { kind: 'answer', tag, ...(await this.#beat.send(order, signal)) }
    } catch (thrown) {
      report = { kind: 'failure', tag, error: asKafkaError(thrown) }
      if (!this.#failing) this.#timer.quicken()
    }
    this.#failing = report.kind === 'failure'
    if (!signal.aborted) this.#report(report)
  }

  /** The goodbye follows the last beat on its connection, so it cannot overtake a join. */
  async #leave(memberId: string): Promise<void> {
    const { clock, runtime } = this.#cluster
    const { signal } = this.#lifetime
    await this.#lastBeat
    let wasAlone = false
    for (let attempts = 1; !signal.aborted; attempts++) {
      const error: KafkaError | null = await this.#beat
        .sayGoodbye(memberId, signal)
        .then(() => null, asKafkaError)
      if (signal.aborted) return
      if (error === null) return this.#report({ kind: 'left', error })
      // One round without an answer may only have used up connections that were dead already.
      const alone = this.#link.failedToFind(error) && error.code === 'CONNECTION_FAILED'
      if (!isPassing(error) || (alone && wasAlone)) return this.#report({ kind: 'left', error })
      wasAlone = alone
      this.#report({ kind: 'leaving', error })
      if (attempts < GOODBYES_WITHOUT_PAUSE || alone) continue
      await sleep(clock, backoffMs(runtime.random, attempts), signal).catch(() => undefined)
    }
  }
}
