// Turns what became of a delivery into an acknowledgement. A record is rejected only after its dead letter is stored, and
// the program never gets the broker's last delivery, so that there is always one left for writing that letter.
import { setMaxListeners } from 'node:events'
import { type ConsumerRecord, KafkaError, messageOf, sleep } from '@tidemark/shared'
import { type NextStep, nextStep } from '../../retry/retry-policy.ts'
import type { RetryTopics } from '../../retry/retry-topics.ts'
import { DeserializationError } from '../api/deserialize.ts'
import { withBytesCopied } from '../api/record-access.ts'
import { place } from '../push/failure/failure-route.ts'
import { newHandlerCounts } from '../push/handler-counts.ts'
import type { HandlerCounts } from '../push/push-consumer.ts'
import { ACCEPT, type HeldRecord, REJECT, RELEASE } from './lot.ts'
import type { ShareContext } from './share-context.ts'

const DECODE_AGAIN_MS = 1000
const MAX_COPY_BACKOFF_MS = 10_000

export class Verdicts {
  readonly counts: HandlerCounts = newHandlerCounts()
  /** Records whose dead letter is not yet stored. */
  readonly copying: Set<HeldRecord> = new Set()
  /** How many of them are on a spare delivery. Nothing starts meanwhile, since a handler may be what kills the process. */
  rescuing = 0
  readonly #context: ShareContext
  readonly #topics: RetryTopics
  readonly #maxAttempts: number
  readonly #onCopied: () => void
  readonly #stopped = new AbortController()
  /** Each ends a wait for a retry at once. */
  readonly #waits = new Set<() => void>()

  constructor(context: ShareContext, topics: RetryTopics, maxAttempts: number, onCopied: () => void) {
    this.#context = context
    this.#topics = topics
    this.#maxAttempts = maxAttempts
    this.#onCopied = onCopied
    setMaxListeners(0, this.#stopped.signal)
    context.closing.addEventListener('abort', () => {
      for (const end of this.#waits) end()
    })
  }

  /** Whether the record is for the program. If it is not, it is dealt with. */
  admits(hold: HeldRecord): boolean {
    if (hold.attempt <= this.#maxAttempts) return true
    const { topic, partition, offset } = hold.record
    const message = `The record was delivered ${hold.attempt - 1} times and never acknowledged. Its members may have crashed, closed or lost its lock`
    const { groupId } = this.#context.settings
    this.failed(hold, new KafkaError('DELIVERIES_EXHAUSTED', message, { groupId, topic, partition, offset }))
    return false
  }

  succeeded(hold: HeldRecord): void {
    this.counts.succeeded++
    hold.answer(ACCEPT)
  }

  failed(hold: HeldRecord, error: unknown): void {
    const { policy } = this.#context.settings
    // Bytes that cannot be decoded stay so, however often they are tried.
    const isLast = hold.attempt >= this.#maxAttempts || error instanceof DeserializationError
    const step = nextStep(policy, isLast ? Infinity : hold.attempt, error)
    this.#report(hold, error, step, step.action === 'retry' ? 'info' : 'warn')
    if (step.action === 'retry') this.#wait(hold, error, step.delayMs, () => hold.answer(RELEASE))
    else if (step.action === 'dead-letter') void this.#deadLetter(hold, error)
    else {
      this.counts.skipped++
      hold.answer(REJECT)
    }
  }

  /** The failure says nothing about the record, so it keeps its lock and uses up no delivery. */
  excused(hold: HeldRecord, error: unknown, delayMs: number, again: () => void): void {
    this.#report(hold, error, { action: 'retry', delayMs }, 'debug')
    this.#wait(hold, error, delayMs, again)
  }

  /** For a record that could not be decoded. One whose schema registry is away comes `again`. */
  undecoded(hold: HeldRecord, error: DeserializationError, again: () => void): void {
    if (error.retriable) this.excused(hold, error, DECODE_AGAIN_MS, again)
    else this.failed(hold, error)
  }

  /** Gives up the dead letters that are still unwritten. */
  stop(): void {
    this.#stopped.abort()
    for (const { record, attempt } of this.copying) {
      const message = `The consumer has closed without a dead letter for the record at ${place(record)}, after delivery ${attempt}`
      this.#context.logger.error(this.#fields(record), message)
    }
  }

  #wait(hold: HeldRecord, error: unknown, delayMs: number, then: () => void): void {
    const { clock, closing } = this.#context
    if (delayMs === 0 || closing.aborted) {
      then()
      return
    }
    const what = `the record at offset ${hold.offset}`
    hold.trouble =
      error instanceof DeserializationError
        ? {
            cause: 'decoding',
            reason: `${what} cannot be decoded for now. ${messageOf(error.cause)}`,
            failing: true,
          }
        : { cause: 'retry', reason: `${what} waits for its next attempt. ${messageOf(error)}` }
    const end = (): void => {
      timer.cancel()
      this.#waits.delete(end)
      then()
    }
    const timer = clock.setTimer(delayMs, end)
    this.#waits.add(end)
  }

  async #deadLetter(hold: HeldRecord, error: unknown): Promise<void> {
    const { clock, events, logger } = this.#context
    const { record, attempt } = hold
    const { signal } = this.#stopped
    const isSpare = attempt > this.#maxAttempts
    const failure = { attempts: isSpare ? attempt - 1 : attempt, delayMs: null, error: messageOf(error) }
    const what = `the record at offset ${hold.offset} has failed, and its dead letter`
    hold.trouble = { cause: 'copy', reason: `${what} has not been acknowledged` }
    this.copying.add(hold)
    if (isSpare) this.rescuing++
    // A spare delivery may be the last, so its letter is written even after the lock is lost.
    for (let backoffMs = 100; !signal.aborted && (isSpare || hold.state === 'open'); backoffMs *= 2) {
      try {
        await this.#topics.write(record, failure)
        hold.answer(REJECT)
        this.counts.deadLettered++
        events.emit('deadLettered', { record, error, attempt, deadLetterTopic: this.#topics.topicFor(null) })
        break
      } catch (cause) {
        if (signal.aborted) break
        const topic = this.#topics.topicFor(null)
        const message = `Cannot copy the record at ${place(record)} to "${topic}", so it stays unfinished`
        hold.trouble = {
          cause: 'copy',
          reason: `${what} cannot be written. ${messageOf(cause)}`,
          failing: true,
        }
        logger.error({ ...this.#fields(record), err: cause }, `${message}: ${messageOf(cause)}`)
        events.emit('copyFailed', { record: withBytesCopied(record), topic, error: cause as KafkaError })
        await sleep(clock, Math.min(backoffMs, MAX_COPY_BACKOFF_MS), signal).catch(() => undefined)
      }
    }
    this.copying.delete(hold)
    if (isSpare) this.rescuing--
    this.#onCopied()
  }

  #report(
    { record, attempt }: HeldRecord,
    error: unknown,
    step: NextStep,
    level: 'debug' | 'info' | 'warn',
  ): void {
    const { events, logger } = this.#context
    const delayMs = step.action === 'retry' ? step.delayMs : null
    const { action } = step
    this.counts.failed++
    if (action === 'retry') this.counts.retried++
    const next = delayMs === null ? action : `retry in ${delayMs} ms`
    logger[level](
      { ...this.#fields(record), err: error, attempt, action },
      `Attempt ${attempt} at ${place(record)} failed (next: ${next}): ${messageOf(error)}`,
    )
    events.emit('recordFailed', { record: withBytesCopied(record), error, attempt, action, delayMs })
  }

  #fields({ topic, partition, offset }: ConsumerRecord): object {
    return { groupId: this.#context.settings.groupId, topic, partition, offset: String(offset) }
  }
}
