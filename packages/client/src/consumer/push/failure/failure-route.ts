import { type ConsumerRecord, KafkaError, messageOf, type TopicPartition } from '@tidemark/shared'
import type { Emitter } from '../../../async/emitter.ts'
import type { CopySender, Failure } from '../../../retry/copies.ts'
import { HandlerVerdict } from '../../../retry/handler-verdict.ts'
import { type NextStep, nextStep, type RetryPolicy } from '../../../retry/retry-policy.ts'
import type { RetryTopics } from '../../../retry/retry-topics.ts'
import { DeserializationError } from '../../api/deserialize.ts'
import { withBytesCopied } from '../../api/record-access.ts'
import type { EnginePort } from '../../engine/port.ts'
import type { Task } from '../progress/task.ts'
import type { HandlerCounts, PushConsumerEvents } from '../push-consumer.ts'
import type { Outage } from './outage.ts'

export const FAILURE_EVENTS = ['recordFailed', 'deadLettered', 'copyFailed'] as const
const DECODE_AGAIN_MS = 1000
/** Thousands of records can wait for one outage, so it is a warning only this often. */
const OUTAGE_WARNING_MS = 10_000

/** What the partition does with a failed task. */
export type Route =
  | { readonly to: 'wait'; readonly delayMs: number }
  /** `write` resolves to null once the broker has acknowledged the copy, or else to the error. */
  | { readonly to: 'copy'; write(send?: CopySender): Promise<unknown> }
  | { readonly to: 'skip' | 'stop' }

interface RouterParts {
  readonly port: EnginePort
  readonly settings: { readonly retry: RetryPolicy }
  readonly retryTopics: RetryTopics | null
  readonly counts: HandlerCounts
  readonly outage: Outage
}

/** Applies the failure policy to a task, and tells the program: by event, log and count. */
export class FailureRouter {
  readonly #port: EnginePort
  readonly #events: Emitter<PushConsumerEvents>
  readonly #policy: RetryPolicy
  readonly #topics: RetryTopics | null
  readonly #counts: HandlerCounts
  readonly #outage: Outage
  #outageWarnedAtMs = -Infinity

  constructor({ port, settings, retryTopics, counts, outage }: RouterParts) {
    this.#outage = outage
    this.#port = port
    this.#events = port.events.widen<PushConsumerEvents>(FAILURE_EVENTS)
    this.#policy = settings.retry
    this.#topics = retryTopics
    this.#counts = counts
  }

  /** Whether an outage is to blame for a failed call. Ask once for each. */
  excuses({ attempt, rejection }: Task, error: unknown, startedAtMs: number): boolean {
    const isRecordsFault =
      rejection !== null ||
      error instanceof DeserializationError ||
      (error instanceof HandlerVerdict && error.delayMs === null)
    if (isRecordsFault || this.#policy.delaysMs.length === 0) return false
    return this.#outage.excuses(startedAtMs, attempt, error)
  }

  route(task: Task, error: unknown, excused: boolean): Route {
    if (excused) {
      const delayMs = error instanceof HandlerVerdict ? (error.delayMs ?? 0) : 0
      this.#report(task, error, { action: 'retry', delayMs }, 'debug')
      task.attempt++
      task.excused++
      return { to: 'wait', delayMs }
    }
    // An outage of the schema registry says nothing about the record, so it uses up no attempt.
    if (error instanceof DeserializationError && error.retriable) {
      const nowMs = this.#port.clock.monotonic()
      const isNews = nowMs - this.#outageWarnedAtMs >= OUTAGE_WARNING_MS
      if (isNews) this.#outageWarnedAtMs = nowMs
      this.#report(task, error, { action: 'retry', delayMs: DECODE_AGAIN_MS }, isNews ? 'warn' : 'debug')
      return { to: 'wait', delayMs: DECODE_AGAIN_MS }
    }
    const unblocked = error instanceof KafkaError && error.code === 'UNBLOCKED'
    const stray = task.rejection === null || unblocked ? null : this.#routeStray(task)
    if (stray !== null) return stray
    // Bytes that cannot be decoded stay so, however often they are tried.
    const attempt = error instanceof DeserializationError ? Infinity : task.attempt - task.excused
    const step: NextStep =
      task.rejection === null ? nextStep(this.#policy, attempt, error) : { action: 'dead-letter' }
    const timedOut = error instanceof KafkaError && error.code === 'HANDLER_TIMED_OUT'
    this.#report(
      task,
      error,
      step,
      step.action === 'stop' || (step.action === 'retry' && !timedOut) ? 'info' : 'warn',
    )
    switch (step.action) {
      case 'retry':
        if (this.#policy.via === 'topic')
          return { to: 'copy', write: (send) => this.#copy(task, error, step.delayMs, send) }
        task.attempt++
        return { to: 'wait', delayMs: step.delayMs }
      case 'dead-letter':
        return { to: 'copy', write: (send) => this.#copy(task, error, null, send) }
      case 'skip':
        this.#counts.skipped++
        return { to: 'skip' }
      case 'stop':
        this.#port.fail(this.#fatal(task, error))
        return { to: 'stop' }
    }
  }

  /** A handler threw with every record reported as finished or committed by a transaction, so there is nothing to retry. */
  afterSuccess({ record }: Task, error: unknown): void {
    const message = `The handler failed after finishing its work at ${place(record)}: ${messageOf(error)}`
    this.#port.logger.warn({ ...this.#fields(record), err: error }, message)
  }

  #report({ record, attempt }: Task, error: unknown, step: NextStep, level: 'debug' | 'info' | 'warn'): void {
    const delayMs = step.action === 'retry' ? step.delayMs : null
    const { action } = step
    this.#counts.failed++
    if (action === 'retry') this.#counts.retried++
    const next = delayMs === null ? action : `retry in ${delayMs} ms`
    this.#port.logger[level](
      { ...this.#fields(record), err: error, attempt, action },
      `Attempt ${attempt} at ${place(record)} failed (next: ${next}): ${messageOf(error)}`,
    )
    this.#events.emit('recordFailed', { record: withBytesCopied(record), error, attempt, action, delayMs })
  }

  /** A sound copy from a topic that this member does not consume has not failed. Null if no member can take it. */
  #routeStray({ record, attempt }: Task): Route | null {
    const topics = this.#topics as RetryTopics
    // A malformed copy was not restored to its record, so it still names the retry topic.
    if (topics.has(record.topic)) return null
    const step = topics.strays.next(record)
    if (step.action === 'dead-letter') return null
    if (step.action === 'wait') return { to: 'wait', delayMs: step.delayMs }
    const failure = { attempts: attempt - 1, delayMs: 0, error: '' }
    return { to: 'copy', write: (send) => this.#write(record, failure, send, step.to) }
  }

  async #copy(
    { record, attempt, excused }: Task,
    error: unknown,
    delayMs: number | null,
    send: CopySender | undefined,
  ): Promise<unknown> {
    const attempts = delayMs === null ? attempt : attempt - excused
    const problem = await this.#write(record, { attempts, delayMs, error: messageOf(error) }, send)
    if (problem !== null || delayMs !== null) return problem
    this.#counts.deadLettered++
    const deadLetterTopic = (this.#topics as RetryTopics).topicFor(null)
    this.#events.emit('deadLettered', { record, error, attempt, deadLetterTopic })
    return null
  }

  async #write(
    record: ConsumerRecord,
    failure: Failure,
    send: CopySender | undefined,
    to?: TopicPartition,
  ): Promise<unknown> {
    // Whatever can lead to a copy comes with its topics.
    const topics = this.#topics as RetryTopics
    try {
      await topics.write(record, failure, to, send)
      return null
    } catch (cause) {
      const topic = to?.topic ?? topics.topicFor(failure.delayMs)
      const message = `Cannot copy the record at ${place(record)} to "${topic}", so it stays unfinished`
      this.#port.logger.error({ ...this.#fields(record), err: cause }, `${message}: ${messageOf(cause)}`)
      this.#events.emit('copyFailed', { record: withBytesCopied(record), topic, error: cause as KafkaError })
      return cause
    }
  }

  #fatal({ record, attempt }: Task, error: unknown): KafkaError {
    if (error instanceof DeserializationError) return error
    const { topic, partition, offset } = record
    const { groupId } = this.#port.settings
    return new KafkaError(
      'HANDLER_FAILED',
      `The handler of group "${groupId}" failed at ${place(record)} on attempt ${attempt}: ${messageOf(error)}. ` +
        `The consumer stops before that record; retry.whenExhausted can skip or dead-letter it instead`,
      { cause: error, groupId, topic, partition, offset },
    )
  }

  #fields({ topic, partition, offset }: ConsumerRecord): object {
    return { groupId: this.#port.settings.groupId, topic, partition, offset: String(offset) }
  }
}

export function place({ topic, partition, offset }: ConsumerRecord): string {
  return `offset ${offset} of ${topic}-${partition}`
}
