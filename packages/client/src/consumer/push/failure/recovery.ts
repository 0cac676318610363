import { messageOf } from '@tidemark/shared'
import type { CopySender } from '../../../retry/copies.ts'
import { DeserializationError } from '../../api/deserialize.ts'
import type { HoldUp } from '../../partition/delivery.ts'
import type { Lease } from '../../partition/lease.ts'
import type { Outcome } from '../call.ts'
import type { LeaseTimers } from '../progress/lease-timers.ts'
import type { Task } from '../progress/task.ts'
import type { FailureRouter } from './failure-route.ts'

const MAX_COPY_BACKOFF_MS = 10_000

/** What a recovery needs of its partition. */
export interface RecoveryHost {
  readonly lease: Lease
  readonly timers: LeaseTimers
  /** Set if copies travel in the transaction that commits their record. */
  readonly shipping: { copy(task: Task, ...copy: Parameters<CopySender>): Promise<void> } | null
  finish(task: Task): void
  /** Lets later records of the task's key or partition start. */
  release(task: Task): void
  /** The next attempt of these is due. */
  repeat(tasks: Task[]): void
  wake(): void
}

/** Takes one lease's failed records to their next attempt, to a copy, or past the handler. */
export class Recovery {
  /** Writes to retry and dead-letter topics that are in flight. */
  copying = 0
  /** Why each record that has failed is still unfinished. */
  readonly troubles: Map<Task, HoldUp> = new Map()
  /** Ends each task's wait for its next attempt. */
  readonly #hurries = new Map<Task, () => void>()
  readonly #host: RecoveryHost
  readonly #router: FailureRouter

  constructor(host: RecoveryHost, router: FailureRouter) {
    this.#host = host
    this.#router = router
  }

  /** Keys stay held until their records are finished, so nothing overtakes a retry, an unsent copy or `straggler`. */
  async run(outcome: Outcome, startedAtMs: number, straggler: Promise<void> | null): Promise<void> {
    const { finished, failed, untried, error } = outcome
    const host = this.#host
    const excused = failed[0] !== undefined && this.#router.excuses(failed[0], error, startedAtMs)
    const again: Task[] = []
    const leaving: Task[] = []
    const waits: Promise<void>[] = []
    let delayMs: number | null = null
    for (const task of failed.concat(untried)) task.restore()
    for (const task of failed) {
      const route = this.#router.route(task, error, excused)
      if (route.to === 'stop' || host.lease.ended) return
      if (route.to === 'wait') {
        delayMs = Math.max(delayMs ?? 0, route.delayMs)
        this.troubles.set(task, waitingAfter(task, error))
        again.push(task)
        continue
      }
      if (route.to === 'copy') waits.push(this.#copy(task, route.write))
      else host.finish(task)
      leaving.push(task)
    }
    const hurried = new Promise<void>((resolve) => {
      for (const task of again) this.#hurries.set(task, resolve)
    })
    if (delayMs !== null) waits.push(Promise.race([host.timers.sleep(delayMs), hurried]))
    if (straggler !== null) await Promise.race([straggler, hurried])
    for (const task of finished) host.release(task)
    if (waits.length > 0) {
      if (straggler !== null) host.wake()
      await Promise.all(waits)
    }
    for (const task of again) this.#hurries.delete(task)
    for (const task of leaving) host.release(task)
    if (again.length + untried.length > 0) host.repeat(again.concat(untried))
    host.wake()
  }

  /** Has a task that waits for its next attempt go to the dead letters instead, without further delay. */
  reject(isIt: (task: Task) => boolean, error: Error): void {
    for (const [task, { cause }] of this.troubles) {
      if (!isIt(task) || cause === 'copy') continue
      // The attempt that it waits for will not be made.
      if (cause === 'retry' && task.rejection === null) task.attempt--
      task.rejection = error
      this.#hurries.get(task)?.()
    }
  }

  /** A record is finished only once its copy is acknowledged, so the write is repeated until then. */
  async #copy(task: Task, write: (send?: CopySender) => Promise<unknown>): Promise<void> {
    const { lease, timers, shipping } = this.#host
    const send: CopySender | undefined = shipping ? (...copy) => shipping.copy(task, ...copy) : undefined
    const what = `the record at offset ${task.chunk.offsetAt(task.index)} has failed, and its copy`
    this.troubles.set(task, { cause: 'copy', reason: `${what} has not been acknowledged` })
    for (let backoffMs = 100; ; backoffMs = Math.min(backoffMs * 2, MAX_COPY_BACKOFF_MS)) {
      this.copying++
      const problem = await write(send)
      this.copying--
      if (problem !== null)
        this.troubles.set(task, {
          cause: 'copy',
          reason: `${what} cannot be written. ${messageOf(problem)}`,
          failing: true,
        })
      else if (!lease.ended) this.#host.finish(task)
      this.#host.wake()
      if (problem === null) return
      do await timers.sleep(backoffMs)
      while (lease.pausedFor('revoking'))
    }
  }
}

function waitingAfter({ chunk, index }: Task, error: unknown): HoldUp {
  const what = `the record at offset ${chunk.offsetAt(index)}`
  return error instanceof DeserializationError
    ? {
        cause: 'decoding',
        reason: `${what} cannot be decoded for now. ${messageOf(error.cause)}`,
        failing: true,
      }
    : { cause: 'retry', reason: `${what} waits for its next attempt. ${messageOf(error)}` }
}
