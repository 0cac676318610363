// Repeats a member's standing order on a timer and a connection of its own, and says the member's goodbye.
//
// | State            | On      | Becomes                                          |
// | ---------------- | ------- | ------------------------------------------------ |
// | resting          | `order` | beating                                          |
// | beating          | `rest`  | resting                                          |
// | resting, beating | `leave` | leaving, until it reports `left`                 |
// | any              | `close` | closed, with no further report                   |
import { type KafkaError, sleep } from '@tidemark/shared'
import { asKafkaError, isPassing } from '../../../cluster/broker-error.ts'
import type { Cluster } from '../../../cluster/cluster.ts'
import { backoffMs } from '../../../cluster/retry.ts'
import { CoordinatorLink } from '../coordinator-link.ts'
import type { Beat } from './beat.ts'
import { classicBeat } from './classic-beat.ts'
import { ConsumerBeat } from './consumer-beat.ts'
import { HeartbeatTimer } from './heartbeat-timer.ts'
import {
  type Command,
  type HeartbeatSettings,
  type Order,
  type Protocol,
  plainError,
  type Report,
} from './messages.ts'

/** Under the consumer protocol, until the coordinator names its interval. */
const JOINING_INTERVAL_MS = 1000
/** A first failure is usually a coordinator that has moved, and the new one can be asked at once. */
const GOODBYES_WITHOUT_PAUSE = 2

/** Starts a heartbeat on this thread. Returns the function that takes its commands. */
export function startHeartbeat<P extends Protocol>(
  cluster: Cluster,
  settings: HeartbeatSettings & { protocol: P },
  report: (report: Report<P>) => void,
): (command: Command<P>) => void {
  const heartbeat = new Heartbeat(cluster, settings, report)
  return (command) => heartbeat.obey(command)
}

class Heartbeat<P extends Protocol> {
  readonly #cluster: Cluster
  readonly #report: (report: Report<P>) => void
  readonly #link: CoordinatorLink
  readonly #timer: HeartbeatTimer
  readonly #beat: Beat<P>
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
  }

  obey(command: Command<P>): void {
    if (command.kind === 'order') this.#standing = command
    else if (command.kind === 'rest') this.#standing = null
    else if (command.kind === 'beat') command.when === 'now' ? this.#timer.now() : this.#timer.quicken()
    else {
      this.#timer.stop()
      this.#beating.abort()
      if (command.kind === 'leave') return void this.#leave(command.memberId)
      this.#lifetime.abort()
      this.#link.close()
    }
  }

  async #beatOnce(): Promise<void> {
    if (this.#standing === null) return
    const { order, tag } = this.#standing
    const { signal } = this.#beating
    let report: Report<P>
    try {
      report = { kind: 'answer', tag, ...(await this.#beat.send(order, signal)) }
    } catch (thrown) {
      report = { kind: 'failure', tag, error: plainError(asKafkaError(thrown)) }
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
      if (!isPassing(error) || (alone && wasAlone))
        return this.#report({ kind: 'left', error: plainError(error) })
      wasAlone = alone
      this.#report({ kind: 'leaving', error: plainError(error) })
      if (attempts < GOODBYES_WITHOUT_PAUSE || alone) continue
      await sleep(clock, backoffMs(runtime.random, attempts), signal).catch(() => undefined)
    }
  }
}
