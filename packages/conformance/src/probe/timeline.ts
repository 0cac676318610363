import { isDeepStrictEqual } from 'node:util'
import { sleep, systemClock } from '@tidemark/shared'
import { equal, Mismatch } from '../run/verdict.ts'
import type { BrokerControls } from './controls.ts'

const PATIENCE_MS = 45_000

/** The target's clock, which a whole run shares. */
export class TargetClock {
  readonly #controls: BrokerControls
  #jumpedMs = 0

  constructor(controls: BrokerControls) {
    this.#controls = controls
  }

  get canJump(): boolean {
    return this.#controls.advanceTime !== undefined
  }

  now(): number {
    return Math.floor(this.#controls.now?.() ?? systemClock.now() + this.#jumpedMs)
  }

  async jump(ms: number): Promise<void> {
    await this.#controls.advanceTime?.(ms)
    this.#jumpedMs += ms
  }
}

/** Waiting, in the target's time: by a jump where its clock can jump, and really otherwise. */
export class Timeline {
  readonly #clock: TargetClock
  readonly #signal: AbortSignal
  readonly #catchUp: () => Promise<void>

  /** `catchUp` resolves once the target has had the chance to read what was sent to it; no jump overtakes that. */
  constructor(clock: TargetClock, signal: AbortSignal, catchUp: () => Promise<void>) {
    this.#catchUp = catchUp
    this.#clock = clock
    this.#signal = signal
  }

  now(): number {
    return this.#clock.now()
  }

  async sleep(ms: number): Promise<void> {
    this.#signal.throwIfAborted()
    if (ms <= 0) return
    if (!this.#clock.canJump) return sleep(systemClock, ms, this.#signal)
    await this.#catchUp()
    await this.#clock.jump(Math.ceil(ms))
  }

  /** Polls until `isDone`, or until the time is up, and returns the last reading. */
  async poll<T>(read: () => Promise<T>, isDone: (value: T) => boolean, timeoutMs = PATIENCE_MS): Promise<T> {
    const deadline = this.now() + timeoutMs
    for (let pauseMs = 20; ; pauseMs = Math.min(pauseMs * 2, 500)) {
      const isLast = this.now() >= deadline
      const value = await read()
      if (isDone(value) || isLast) return value
      await this.sleep(pauseMs)
    }
  }

  /** Fails unless `read` comes to give `expected`. */
  async eventually<T>(
    check: string,
    read: () => Promise<T>,
    expected: NoInfer<T>,
    timeoutMs?: number,
  ): Promise<void> {
    equal<T>(check, await this.poll(read, (value) => isDeepStrictEqual(value, expected), timeoutMs), expected)
  }

  /** Awaits an answer that the broker gives only once some of its time has passed. */
  async outwait<T>(answer: Promise<T>): Promise<T> {
    const deadline = this.now() + PATIENCE_MS
    while (this.#clock.canJump && !(await this.#settlesWithin(answer, 1))) {
      if (this.now() > deadline)
        throw new Mismatch('a waiting request', 'an answer', `none in ${PATIENCE_MS} ms`)
      await this.sleep(500)
    }
    return answer
  }

  /** Fails if the broker answers a request that it should be holding. */
  async isHeld(check: string, answer: Promise<unknown>): Promise<void> {
    if (!(await this.#settlesWithin(answer, this.#clock.canJump ? 25 : 400))) return
    equal<unknown>(check, await answer, 'no answer yet')
  }

  #settlesWithin(answer: Promise<unknown>, realMs: number): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = systemClock.setTimer(realMs, () => systemClock.defer(() => resolve(false)))
      const settled = (): void => {
        timer.cancel()
        resolve(true)
      }
      answer.then(settled, settled)
    })
  }
}

/** Marks a request that a case awaits later or never, so that its failure is no unhandled rejection. */
export function inBackground<T>(answer: Promise<T>): Promise<T> {
  answer.catch(() => {})
  return answer
}
