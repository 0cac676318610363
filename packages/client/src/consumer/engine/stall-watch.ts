// The one place where progress is watched. An owned partition with work waiting either advances, or has a named reason.
import type { Timer } from '@tidemark/shared'
import type { Stall } from '../api/consumer.ts'
import type { ConsumerContext } from '../api/context.ts'
import type { CommitGate } from '../commit/commit-gate.ts'
import type { ByteBudget } from '../partition/byte-budget.ts'
import { type HoldUp, OUT_OF_MEMORY, seconds } from '../partition/delivery.ts'
import type { Holdings } from '../partition/holdings.ts'
import type { Lease } from '../partition/lease.ts'
import type { OwnedPartition } from '../partition/owned-partition.ts'

const LOOK_EVERY_MS = 1000
/** How long something that is known to be failing may hold a partition before that is a stall. */
const FAILING_MS = 5000
/** With the usual back-off, about `FAILING_MS` of failed fetches. */
const FAILED_FETCHES = 10
const MOST_LOGGED = 3

interface Parts {
  readonly holdings: Holdings
  readonly gate: CommitGate
  readonly budget: ByteBudget
  readonly handover: { readonly runningCallback: string | null }
}

/** What was last seen of a partition, and since when. */
interface Mark {
  watermark: bigint | null
  advancedAtMs: number
  answers: number
  answeredAtMs: number
  /** When the buffer last had room for it, or it needed none. */
  roomAtMs: number
  /** The causes that have been logged since it last was not stalled. */
  readonly logged: Set<Stall['cause']>
}

export class StallWatch {
  readonly #context: ConsumerContext
  readonly #parts: Parts
  readonly #marks = new WeakMap<OwnedPartition, Mark>()
  #timer: Timer | undefined

  constructor(context: ConsumerContext, parts: Parts) {
    this.#context = context
    this.#parts = parts
    context.closing.addEventListener('abort', () => this.#timer?.cancel())
  }

  start(): void {
    const { cluster, settings, closing } = this.#context
    if (closing.aborted) return
    this.look()
    this.#timer = cluster.clock.setTimer(Math.min(LOOK_EVERY_MS, settings.stallTimeoutMs / 4), () =>
      this.start(),
    )
  }

  /** The partitions that are stalled now. Those that are news are logged. */
  look(): Stall[] {
    const { cluster, settings } = this.#context
    const nowMs = cluster.clock.monotonic()
    const stalls: Stall[] = []
    const news: Stall[] = []
    const seen = this.#parts.holdings.all().map((owner) => {
      const mark = this.#update(owner, nowMs)
      return { owner, mark, own: this.#holdUp(owner, mark, nowMs) ?? this.#commitHoldUp(owner, nowMs) }
    })
    // A buffer that is full of moving records only makes the other partitions wait for their turn.
    const isJammed = seen.some(({ owner, own }) => own !== null && owner.lease?.buffer.empty === false)
    for (const { owner, mark, own } of seen) {
      const crowdedOut = isJammed && nowMs - mark.roomAtMs >= settings.stallTimeoutMs
      const found = own ?? (crowdedOut ? OUT_OF_MEMORY : null)
      if (found === null) mark.logged.clear()
      else {
        const { topic, partition, key } = owner
        const stall = { topic, partition, cause: found.cause, reason: `${key} is stalled: ${found.reason}` }
        stalls.push(stall)
        if (!mark.logged.has(found.cause)) news.push(stall)
        mark.logged.add(found.cause)
      }
    }
    if (news.length > 0)
      cluster.logger.warn({ groupId: settings.groupId, stalls: news.slice(0, MOST_LOGGED) }, summary(news))
    return stalls
  }

  #update(owner: OwnedPartition, nowMs: number): Mark {
    const { lease } = owner
    const watermark = lease?.tracker.watermark ?? null
    const answers = lease?.fetching.answers ?? 0
    const mark = this.#marks.get(owner) ?? {
      watermark,
      advancedAtMs: nowMs,
      answers,
      answeredAtMs: nowMs,
      roomAtMs: nowMs,
      logged: new Set(),
    }
    this.#marks.set(owner, mark)
    if (watermark !== mark.watermark || !hasWork(owner)) mark.advancedAtMs = nowMs
    const { bufferedBytes, halfBytes } = this.#parts.budget
    const needsFetch = lease !== null && wantsData(lease)
    // A full buffer puts off the next fetch, and does not excuse one that has been sent.
    const crowdedOut = needsFetch && bufferedBytes >= halfBytes && !lease.fetching.asked
    if (answers !== mark.answers || !needsFetch || crowdedOut) mark.answeredAtMs = nowMs
    if (answers !== mark.answers || !crowdedOut) mark.roomAtMs = nowMs
    return Object.assign(mark, { watermark, answers })
  }

  #holdUp(owner: OwnedPartition, mark: Mark, nowMs: number): HoldUp | null {
    const { stallTimeoutMs, fetchMaxWaitMs } = this.#context.settings
    const { lease } = owner
    const { failures = 0, lastError } = lease?.fetching ?? {}
    if (failures >= FAILED_FETCHES && lease?.paused === false)
      return { cause: 'fetch', reason: `fetching keeps failing. ${lastError?.message}` }
    const silentMs = nowMs - mark.answeredAtMs
    if (silentMs >= stallTimeoutMs + fetchMaxWaitMs)
      return { cause: 'fetch', reason: `its leader has answered no fetch for ${seconds(silentMs)}` }
    const stillMs = nowMs - mark.advancedAtMs
    if (stillMs < Math.min(FAILING_MS, stallTimeoutMs)) return null
    const found = this.#workHoldUp(owner)
    return found?.failing || stillMs >= stallTimeoutMs ? found : null
  }

  #workHoldUp(owner: OwnedPartition): HoldUp | null {
    const { runningCallback } = this.#parts.handover
    const { lease, reader, positionError } = owner
    if (runningCallback !== null && (owner.pausedFor('assigning') || owner.pausedFor('revoking')))
      return { cause: 'callback', reason: `${runningCallback} has not returned` }
    if (lease === null || reader === null || owner.pausedFor('seeking')) {
      const why = positionError?.message ?? 'The look-up has not been answered'
      return { cause: 'position', reason: `it has no position. ${why}`, failing: positionError !== null }
    }
    if (owner.pausedFor('storing'))
      return { cause: 'commit', reason: 'the offset store has not saved its new start' }
    const { endOffset, nextOffset } = lease.buffer
    if (!lease.idle || (endOffset ?? 0n) > nextOffset || !lease.fetching.behindTransaction)
      return reader.holdUp()
    return { cause: 'transaction', reason: `a producer's transaction at offset ${endOffset} is still open` }
  }

  #commitHoldUp({ store }: OwnedPartition, nowMs: number): HoldUp | null {
    const { tryingSinceMs, unsettled, unsavedStart, lastError } = store
    const stillTrying = unsettled > 0 || unsavedStart !== null || this.#parts.gate.commitsByItself
    const waitedMs = nowMs - (tryingSinceMs ?? nowMs)
    if (!stillTrying || waitedMs < this.#context.settings.stallTimeoutMs) return null
    const why = lastError?.message ?? 'The last one has not been answered'
    return { cause: 'commit', reason: `no commit has been stored for ${seconds(waitedMs)}. ${why}` }
  }
}

function wantsData({ fetchable, buffer, fetching, idle }: Lease): boolean {
  return fetchable && buffer.empty && (fetching.state !== 'suspect' || idle)
}

function hasWork(owner: OwnedPartition): boolean {
  const { lease } = owner
  if (lease === null || owner.reader === null || owner.pausedFor('seeking') || owner.pausedFor('revoking'))
    return true
  if (owner.pausedFor('storing')) return true
  if (owner.pausedFor('user')) return false
  const { endOffset, nextOffset } = lease.buffer
  // A program that keeps going back to one record makes a new lease each time, whose end is not known at first.
  return !lease.idle || endOffset === null || endOffset > nextOffset || lease.fetching.behindTransaction
}

export function summary(stalls: readonly Stall[]): string {
  const others = stalls.length - 1
  return `${stalls[0]?.reason}${others > 0 ? ` (${others} more ${others === 1 ? 'partition is' : 'partitions are'} stalled)` : ''}`
}
