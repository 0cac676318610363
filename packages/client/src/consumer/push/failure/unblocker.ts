// Obeys an operator who asks for a record to be dead-lettered. A consumer looks for such requests only while one
// of its partitions is stalled, so a healthy one sends nothing and needs no permission.
import { KafkaError, messageOf, partitionKey } from '@tidemark/shared'
import type { UnblockRequest, UnblockRequests } from '../../../retry/unblock-requests.ts'
import type { EnginePort } from '../../engine/port.ts'
import type { HoldUp } from '../../partition/delivery.ts'
import type { Lease } from '../../partition/lease.ts'

/** A program that has raised `stallTimeoutMs` for its slowest work can still be helped this soon. */
const MOST_PATIENCE_MS = 60_000
const ASK_EVERY_MS = 2000
/** A broker logs each request that it denies. */
const ASK_AFTER_FAILURE_MS = 15_000

/** What the unblocker needs of a partition. */
export interface Blockable {
  readonly lease: Lease
  holdUp(): HoldUp | null
  /** Does nothing unless the record is in a call or waits for its next attempt. */
  unblock(offset: bigint, error: KafkaError): void
}

export class Unblocker {
  readonly #port: EnginePort
  readonly #requests: UnblockRequests
  readonly #runs: ReadonlyMap<Lease, Blockable>
  /** Each lease's lowest unfinished record, and since when it has been that. */
  readonly #marks = new WeakMap<Lease, { offset: bigint; sinceMs: number }>()
  #askAtMs = 0
  #warned = false

  constructor(port: EnginePort, requests: UnblockRequests, runs: ReadonlyMap<Lease, Blockable>) {
    this.#port = port
    this.#requests = requests
    this.#runs = runs
  }

  /** Called now and then while any record of the consumer is unfinished. */
  look(nowMs: number): void {
    let stalled = false
    for (const run of this.#runs.values()) if (this.#isStalled(run, nowMs)) stalled = true
    if (stalled && nowMs >= this.#askAtMs) void this.#ask()
  }

  #isStalled(run: Blockable, nowMs: number): boolean {
    const offset = run.lease.tracker.lowestUnfinished
    if (offset === null) return false
    const mark = this.#marks.get(run.lease)
    if (mark?.offset !== offset) {
      this.#marks.set(run.lease, { offset, sinceMs: nowMs })
      return false
    }
    const patienceMs = Math.min(this.#port.settings.stallTimeoutMs, MOST_PATIENCE_MS)
    return nowMs - mark.sinceMs >= patienceMs && run.holdUp() !== null
  }

  async #ask(): Promise<void> {
    const { clock, logger, settings, closing } = this.#port
    this.#askAtMs = Infinity
    let requests: UnblockRequest[]
    try {
      requests = await this.#requests.read({ signal: closing })
    } catch (err) {
      this.#askAtMs = clock.monotonic() + ASK_AFTER_FAILURE_MS
      const isNews = !this.#warned && err instanceof KafkaError && err.code === 'TOPIC_AUTHORIZATION_FAILED'
      this.#warned ||= isNews
      const message = `A partition is stalled, and this member cannot see requests to unblock it. ${messageOf(err)}`
      logger[isNews ? 'warn' : 'debug']({ groupId: settings.groupId, err }, message)
      return
    }
    this.#askAtMs = clock.monotonic() + ASK_EVERY_MS
    if (!closing.aborted) for (const request of requests) this.#obey(request)
  }

  #obey(request: UnblockRequest): void {
    const { topic, topicId, partition, offset, reason } = request
    const run = [...this.#runs.values()].find(({ lease }) => lease.key === partitionKey(request))
    if (run === undefined || run.lease.topicId !== topicId) return
    const message = `An operator gave up on offset ${offset} of ${topic}-${partition}${reason && `: ${reason}`}`
    run.unblock(offset, new KafkaError('UNBLOCKED', message, { topic, partition, offset }))
  }
}
