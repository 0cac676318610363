// Gives partitions their positions: at assignment, on a seek, and when the log no longer holds one.
import {
  invalidArgument,
  isOffset,
  KafkaError,
  type Position,
  partitionKey,
  sleep,
  type TopicPartition,
} from '@tidemark/shared'
import { within } from '../../async/signals.ts'
import { asKafkaError } from '../../cluster/broker-error.ts'
import { type LogPoint, listOffsets } from '../../cluster/list-offsets.ts'
import type { StoredPosition } from '../../stores/offset-store.ts'
import type { ConsumerEvents, SeekTarget } from '../api/consumer.ts'
import type { EngineContext } from '../api/context.ts'
import type { Committer } from '../commit/committer.ts'
import { partitionProblem } from '../commit/position-checks.ts'
import type { PositionStore } from '../commit/position-store.ts'
import type { Displacement } from '../fetch/lease-progress.ts'
import type { Subscription } from '../group/subscription.ts'
import type { PartitionLease } from '../partition/partition-lease.ts'
import { type Holdings, moved, notAssigned, type Tenure } from './holdings.ts'

const PAUSE_BETWEEN_ROUNDS_MS = 1000

type Reset = Omit<ConsumerEvents['offsetReset'], keyof TopicPartition>

export class Positioner {
  /** How many look-ups are under way, and why the last one failed. */
  pending = 0
  lastError: KafkaError | null = null
  readonly #context: EngineContext
  readonly #holdings: Holdings
  readonly #store: PositionStore
  readonly #committer: Committer
  readonly #subscription: Subscription
  /** Starts that depend on when they are looked up. Looking again after a rebalance would skip records. */
  readonly #firstStarts = new Map<string, bigint>()
  readonly #lastHeld = new Map<string, { tenure: Tenure; topicId: string | null }>()

  constructor(
    context: EngineContext,
    holdings: Holdings,
    store: PositionStore,
    committer: Committer,
    subscription: Subscription,
  ) {
    this.#context = context
    this.#holdings = holdings
    this.#store = store
    this.#committer = committer
    this.#subscription = subscription
  }

  /** Positions, in the background, those of `tenures` that no seek has positioned. */
  start(tenures: readonly Tenure[]): void {
    void this.#persist(tenures, async (open) => {
      const stored = await this.#load(open)
      const unknown: Tenure[] = []
      const recreated = new Set<Tenure>()
      for (const tenure of open.filter((each) => this.#isOpen(each))) {
        const position = stored.get(tenure.key)
        if (this.#wasRecreated(tenure, position)) recreated.add(tenure)
        if (position === undefined || recreated.has(tenure)) unknown.push(tenure)
        else this.#resume(tenure, position)
      }
      await this.#startAfresh(unknown, recreated)
    })
  }

  async seek(place: TopicPartition, to: SeekTarget, signal?: AbortSignal): Promise<void> {
    const problem = partitionProblem(place) ?? targetProblem(to)
    if (problem !== null) throw invalidArgument(`Cannot seek: ${problem}`)
    const tenure = this.#holdings.require('seek', place)
    const turn = ++tenure.seeks
    this.#holdings.hold(tenure, 'seeking')
    try {
      const [offset] = typeof to === 'bigint' ? [to] : await this.#lookUp([[tenure, to]], signal)
      if (!this.#holdings.holds(tenure)) throw notAssigned('seek', tenure)
      if (tenure.seeks === turn) this.#place(tenure, offset as bigint)
    } finally {
      if (tenure.seeks === turn) this.#holdings.lift(tenure, 'seeking')
    }
  }

  displaced(lease: PartitionLease, displacement: Displacement): void {
    const tenure = this.#holdings.of(lease)
    if (tenure === undefined) return
    if (displacement.reason === 'topic-recreated') this.#recreated(tenure, lease.nextOffset)
    else if (displacement.reason === 'truncated') this.#truncated(tenure, lease, displacement.endOffset)
    else this.#outOfRange(tenure, lease.nextOffset, displacement.bounds)
  }

  #recreated(tenure: Tenure, from: bigint): void {
    this.#holdings.endLease(tenure, moved(tenure))
    tenure.stored = null
    void this.#persist([tenure], async (open) => {
      // A KIP-848 coordinator revokes the old partition, and may give the new one to another member.
      const context = this.#context
      await context.changed.until(
        () => !this.#isOpen(tenure) || context.assignmentCovers(tenure),
        context.closing,
      )
      if (!this.#isOpen(tenure) || context.closing.aborted) return
      // The load tells a store of the new id. Whatever it returns belongs to the old topic.
      await this.#load(open)
      await this.#startAfresh(open, new Set(open), from)
    })
  }

  #truncated(tenure: Tenure, { nextOffset: from, fetchEpoch }: PartitionLease, endOffset: bigint): void {
    const what = `The log of ${tenure.key} was truncated to offset ${endOffset}, below the position ${from}`
    if (this.#outOfRangePolicy(tenure) === 'fail') {
      this.#refuse(tenure, 'LOG_TRUNCATED', what, { reason: 'truncated', from, to: null })
      return
    }
    // Unfinished records below the cut still exist, and a new lease must deliver them again.
    const unfinished = tenure.reader?.position('automatic')?.nextOffset ?? endOffset
    const to = unfinished < endOffset ? unfinished : endOffset
    // The epoch stays with the position, or a second truncation below it would pass unseen.
    this.#reset(tenure, what, { reason: 'truncated', from, to }, fetchEpoch)
  }

  #outOfRange(tenure: Tenure, from: bigint, { start, end }: { start: bigint; end: bigint }): void {
    const what = `Offset ${from} of ${tenure.key} is outside its log, which runs from ${start} to ${end}`
    const policy = this.#outOfRangePolicy(tenure)
    const reason = 'out-of-range'
    if (policy === 'fail') this.#refuse(tenure, 'OFFSET_OUT_OF_RANGE', what, { reason, from, to: null })
    else if (policy === 'earliest')
      this.#reset(tenure, what, { reason, from, to: start }, this.#epochFor(tenure, start))
    else {
      // Under read_committed the readable end may lie below `end`.
      this.#holdings.endLease(tenure, moved(tenure))
      void this.#persist([tenure], async () => {
        const [to = end] = await this.#lookUp([[tenure, 'latest']])
        if (this.#isOpen(tenure)) this.#reset(tenure, what, { reason, from, to }, this.#epochFor(tenure, to))
      })
    }
  }

  #outOfRangePolicy({ topic }: Tenure): 'earliest' | 'latest' | 'fail' {
    return this.#context.isOwnTopic(topic) ? 'earliest' : this.#context.settings.whenOutOfRange
  }

  #reset(
    tenure: Tenure,
    what: string,
    reset: Reset & { to: bigint },
    leaderEpoch: number | null = null,
  ): void {
    this.#place(tenure, reset.to, leaderEpoch)
    this.#announce(tenure, `${what}. Reading goes on from ${reset.to}`, reset)
    void this.#committer.automatic([tenure], { retries: true })
  }

  #refuse(tenure: Tenure, code: 'OFFSET_OUT_OF_RANGE' | 'LOG_TRUNCATED', what: string, reset: Reset): void {
    const { topic, partition } = tenure
    const { groupId } = this.#context.settings
    const message = `${what}, and whenOutOfRange is 'fail'`
    this.#announce(tenure, message, reset)
    this.#context.fail(
      new KafkaError(code, message, { groupId, topic, partition, offset: reset.from ?? undefined }),
    )
  }

  #announce({ topic, partition }: Tenure, message: string, reset: Reset): void {
    const { cluster, settings, events } = this.#context
    cluster.logger.warn({ groupId: settings.groupId, topic, partition, reason: reset.reason }, message)
    events.emit('offsetReset', { topic, partition, ...reset })
  }

  async #startAfresh(
    tenures: readonly Tenure[],
    recreated: Set<Tenure>,
    from: bigint | null = null,
  ): Promise<void> {
    const wanted: [Tenure, LogPoint][] = []
    const unrepeatable: Tenure[] = []
    for (const tenure of tenures) {
      const point = recreated.has(tenure) ? 'earliest' : this.#startPoint(tenure)
      const known = point === 'earliest' ? undefined : this.#firstStarts.get(tenure.key)
      if (known === undefined) wanted.push([tenure, point])
      else this.#place(tenure, known)
      // Another member, or this one after a restart, would start elsewhere unless the start is stored.
      if (point !== 'earliest' || this.#context.settings.startFrom !== 'earliest') unrepeatable.push(tenure)
    }
    const offsets = await this.#lookUp(wanted)
    for (const [index, [tenure, point]] of wanted.entries()) {
      const to = offsets[index] as bigint
      if (!this.#isOpen(tenure)) continue
      if (point !== 'earliest') this.#firstStarts.set(tenure.key, to)
      if (!recreated.has(tenure)) this.#place(tenure, to, this.#epochFor(tenure, to))
      else
        this.#reset(tenure, `The topic of ${tenure.key} was recreated`, {
          reason: 'topic-recreated',
          from,
          to,
        })
    }
    await this.#committer.automatic(unrepeatable, { retries: true })
  }

  #startPoint(tenure: Tenure): LogPoint {
    const { startFrom, groupId } = this.#context.settings
    if (this.#context.isOwnTopic(tenure.topic) || this.#subscription.isNew(tenure)) return 'earliest'
    if (startFrom !== 'fail') return startFrom
    const { topic, partition, key } = tenure
    const message = `Group "${groupId}" has no stored position for ${key}, and startFrom is 'fail'`
    throw new KafkaError('NO_OFFSET', message, { groupId, topic, partition })
  }

  /** A broker that commits by name can take this consumer's last commit for a topic as one for its successor. */
  #wasRecreated(tenure: Tenure, position: StoredPosition | undefined): boolean {
    const last = this.#lastHeld.get(tenure.key)
    const topicId = this.#topicId(tenure)
    const otherTopic = Boolean(last?.topicId && topicId) && last?.topicId !== topicId
    if (position === undefined) return otherTopic
    return position.topicRecreated ?? (otherTopic && last?.tenure.stored?.nextOffset === position.nextOffset)
  }

  #lease(tenure: Tenure, position: Position, stored: boolean): void {
    const topicId = this.#topicId(tenure)
    this.#lastHeld.set(tenure.key, { tenure, topicId })
    this.#holdings.position(tenure, { position, topicId, stored })
  }

  #resume(tenure: Tenure, position: Position): void {
    tenure.stored = position
    tenure.storedAtMs = this.#context.cluster.clock.monotonic()
    this.#lease(tenure, position, true)
  }

  #place(tenure: Tenure, nextOffset: bigint, leaderEpoch: number | null = null): void {
    const position: Position = { topic: tenure.topic, partition: tenure.partition, nextOffset }
    if (leaderEpoch !== null) position.leaderEpoch = leaderEpoch
    this.#lease(tenure, position, false)
    this.#context.changed.notify()
  }

  /** An offset that the leader has just given lies within its epoch, which lets a truncation below it be seen. */
  #epochFor(tenure: Tenure, offset: bigint): number | null {
    const epoch = this.#context.cluster.metadata.partition(tenure)?.leaderEpoch ?? -1
    return offset > 0n && epoch >= 0 ? epoch : null
  }

  #topicId({ topic }: Tenure): string | null {
    return this.#context.cluster.metadata.topic(topic)?.id ?? null
  }

  #isOpen(tenure: Tenure): boolean {
    return this.#holdings.holds(tenure) && tenure.lease === null && !tenure.holds.has('revoking')
  }

  async #load(tenures: readonly Tenure[]): Promise<Map<string, StoredPosition>> {
    const { cluster, closing } = this.#context
    const load = async (signal: AbortSignal): Promise<StoredPosition[]> => {
      // The group's leader may know of a topic or partition before this member does.
      const unknown = tenures.filter((tenure) => cluster.metadata.partition(tenure) === undefined)
      if (unknown.length > 0)
        await cluster.refresh(
          unknown.map(({ topic }) => topic),
          { signal },
        )
      return this.#store.load(tenures, signal)
    }
    const positions = await cluster.retry('load the stored positions', load, { signal: closing })
    return new Map(positions.map((position) => [partitionKey(position), position]))
  }

  async #lookUp(wanted: [Tenure, LogPoint][], signal?: AbortSignal): Promise<bigint[]> {
    const { cluster, settings, closing } = this.#context
    const queries = wanted.map(([{ topic, partition }, at]) => ({ topic, partition, at }))
    const listed = await within(cluster.clock, Number.POSITIVE_INFINITY, [closing, signal], (either) =>
      listOffsets(cluster, queries, { isolation: settings.isolation, signal: either }),
    )
    return listed.map(({ offset }) => offset)
  }

  /** Repeats `round` for as long as it fails in a passing way and a partition needs it. A failure is never "no offset". */
  async #persist(tenures: readonly Tenure[], round: (open: Tenure[]) => Promise<void>): Promise<void> {
    const { cluster, closing, changed } = this.#context
    const stillOpen = (): Tenure[] =>
      closing.aborted ? [] : tenures.filter((tenure) => this.#isOpen(tenure))
    this.pending++
    for (let open = stillOpen(); open.length > 0; open = stillOpen()) {
      try {
        await round(open)
      } catch (thrown) {
        if (stillOpen().length === 0) break
        const error = asKafkaError(thrown)
        this.lastError = error
        if (!error.retriable) this.#context.fail(error)
        else cluster.logger.warn({ err: error }, `Some partitions have no position yet. ${error.message}`)
        await sleep(cluster.clock, PAUSE_BETWEEN_ROUNDS_MS, closing).catch(() => undefined)
      }
    }
    this.pending--
    changed.notify()
  }
}

function targetProblem(to: SeekTarget): string | null {
  if (to === 'earliest' || to === 'latest' || isOffset(to)) return null
  const timestampMs = typeof to === 'object' ? to?.timestampMs : undefined
  if (Number.isSafeInteger(timestampMs) && (timestampMs as number) >= 0) return null
  return "the target must be a bigint from 0, 'earliest', 'latest' or { timestampMs }"
}
