// Gives partitions their positions: at assignment, on a seek, and when the log no longer holds one.
import {
  decodeSkipMap,
  encodeSkipMap,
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
import type { ConnectionPool } from '../../network/connection-pool.ts'
import type { StoredPosition } from '../../stores/offset-store.ts'
import type { ConsumerEvents, SeekTarget } from '../api/consumer.ts'
import type { ConsumerContext } from '../api/context.ts'
import { sourceOf } from '../api/record-access.ts'
import type { CommitGate } from '../commit/commit-gate.ts'
import { partitionProblem } from '../commit/position-checks.ts'
import type { PositionStore } from '../commit/position-store.ts'
import type { Membership } from '../group/membership.ts'
import type { Displacement } from '../partition/fetch-progress.ts'
import { type Holdings, notAssigned } from '../partition/holdings.ts'
import type { Lease } from '../partition/lease.ts'
import type { OwnedPartition } from '../partition/owned-partition.ts'
import { type FoundStart, isFound, type StartPoints } from './start-points.ts'

const PAUSE_BETWEEN_ROUNDS_MS = 1000

type Reset = Omit<ConsumerEvents['offsetReset'], keyof TopicPartition>

interface Parts {
  idlePool(): ConnectionPool | undefined
  readonly holdings: Holdings
  readonly store: PositionStore
  readonly gate: CommitGate
  readonly startPoints: StartPoints
  membership(): Membership
}

export class Positioner {
  /** How many look-ups are under way. */
  pending = 0
  readonly #context: ConsumerContext
  readonly #parts: Parts
  readonly #lastHeld = new Map<string, { owner: OwnedPartition; topicId: string | null }>()

  constructor(context: ConsumerContext, parts: Parts) {
    this.#context = context
    this.#parts = parts
  }

  /** Positions, in the background, those of `owners` that no seek has positioned. */
  start(owners: readonly OwnedPartition[]): void {
    void this.#persist(owners, async (open) => {
      const stored = await this.#loadOnceHeld(open)
      if (stored === null) return
      const unknown: OwnedPartition[] = []
      const recreated = new Set<OwnedPartition>()
      for (const owner of open.filter((each) => this.#isOpen(each))) {
        const position = stored.get(owner.key)
        if (this.#wasRecreated(owner, position)) recreated.add(owner)
        if (position === undefined || recreated.has(owner)) unknown.push(owner)
        else this.#resume(owner, position)
      }
      await this.#startAfresh(unknown, recreated)
    })
  }

  /** Stops these partitions, and starts them from their stored positions once `ready` resolves. */
  reload(owners: readonly OwnedPartition[], ready: Promise<void>): void {
    for (const owner of owners) owner.endLease()
    void ready.then(() => this.start(owners))
  }

  async seek(place: TopicPartition, to: SeekTarget, signal?: AbortSignal): Promise<void> {
    const problem = partitionProblem(place) ?? targetProblem(to)
    if (problem !== null) throw invalidArgument(`Cannot seek: ${problem}`)
    const owner = this.#parts.holdings.require('seek', place)
    // A record's offset means nothing in a later topic of the same name, which is read from its start.
    if (typeof to === 'bigint' && owner.isRecreatedSince(sourceOf(place)?.topicId)) return
    const turn = ++owner.seeks
    owner.pause('seeking')
    try {
      const offset = typeof to === 'bigint' ? to : ((await this.#lookUp([[owner, to]], signal))[0] as bigint)
      if (!owner.owned) throw notAssigned('seek', owner)
      // The epoch lets a truncation below the offset be seen. A bare offset has one only where it has been read.
      const { buffer } = owner.lease ?? {}
      const readEpoch = buffer && offset <= buffer.nextOffset ? buffer.leaderEpochAt(offset) : null
      if (owner.seeks === turn && !this.#awaitsRestart(owner))
        this.#place(owner, offset, typeof to === 'bigint' ? readEpoch : this.#epochFor(owner, offset))
    } finally {
      if (owner.seeks === turn) owner.resume('seeking')
    }
  }

  displaced(lease: Lease, displacement: Displacement): void {
    const owner = this.#parts.holdings.of(lease)
    const { nextOffset } = lease.buffer
    if (owner === undefined) return
    if (displacement.reason === 'topic-recreated') this.#recreated(owner, nextOffset)
    else if (displacement.reason === 'truncated') this.#truncated(owner, lease, displacement.endOffset)
    else this.#outOfRange(owner, lease, displacement.bounds)
  }

  #recreated(owner: OwnedPartition, from: bigint): void {
    owner.endLease()
    owner.store.position = owner.store.unsavedStart = null
    void this.#persist([owner], async (open) => {
      const stored = await this.#loadOnceHeld(open)
      if (stored === null) return
      // If this member was late to hear of the new topic, an earlier owner may have got somewhere in it.
      const position = stored.get(owner.key)
      const isPresent = position?.topicId && !owner.isRecreatedSince(position.topicId)
      if (!isPresent) await this.#startAfresh(open, new Set(open), from)
      else if (this.#isOpen(owner)) this.#resume(owner, position)
    })
  }

  #truncated(owner: OwnedPartition, lease: Lease, endOffset: bigint): void {
    const { nextOffset: from, fetchEpoch } = lease.buffer
    const what = `The log of ${owner.key} was truncated to offset ${endOffset}, below the position ${from}`
    if (this.#outOfRangePolicy(owner) === 'fail') {
      this.#refuse(owner, 'LOG_TRUNCATED', what, { reason: 'truncated', from, to: null })
      return
    }
    // Unfinished records below the cut still exist, and a new lease must deliver them again.
    const unfinished =
      (this.#parts.gate.transactional ? owner.settled?.nextOffset : null) ?? lease.tracker.watermark
    const to = unfinished < endOffset ? unfinished : endOffset
    // The epoch stays with the position, or a second truncation below it would pass unseen.
    const leaderEpoch = this.#epochFor(owner, to)
    const wentBack = fetchEpoch !== null && fetchEpoch > (leaderEpoch ?? -1)
    this.#reset(owner, what, { reason: 'truncated', from, to }, wentBack ? leaderEpoch : fetchEpoch)
  }

  #outOfRange(owner: OwnedPartition, lease: Lease, { start, end }: { start: bigint; end: bigint }): void {
    const from = lease.buffer.nextOffset
    const what = `Offset ${from} of ${owner.key} is outside its log, which runs from ${start} to ${end}`
    const policy = this.#outOfRangePolicy(owner)
    const reason = 'out-of-range'
    if (policy === 'fail') this.#refuse(owner, 'OFFSET_OUT_OF_RANGE', what, { reason, from, to: null })
    else if (policy === 'earliest') {
      // Retention has not undone the work that was finished beyond its cut.
      const metadata = from < start ? skipMapFrom(start, lease.checkpoint()) : undefined
      this.#reset(owner, what, { reason, from, to: start }, this.#epochFor(owner, start), metadata)
    } else {
      // Under read_committed the readable end may lie below `end`.
      owner.endLease()
      void this.#persist([owner], async () => {
        const [to = end] = await this.#lookUp([[owner, 'latest']])
        if (!this.#isOpen(owner)) return
        // The new lease is then displaced at once, since it is one of the old topic.
        if (this.#heldOtherTopic(owner)) owner.moveTo(lease.checkpoint())
        else this.#reset(owner, what, { reason, from, to }, this.#epochFor(owner, to))
      })
    }
  }

  #outOfRangePolicy({ topic }: OwnedPartition): 'earliest' | 'latest' | 'fail' {
    return this.#parts.startPoints.isOwnTopic(topic) ? 'earliest' : this.#context.settings.whenOutOfRange
  }

  #reset(
    owner: OwnedPartition,
    what: string,
    reset: Reset & { to: bigint },
    leaderEpoch: number | null = null,
    metadata?: string,
  ): void {
    this.#place(owner, reset.to, leaderEpoch, metadata)
    this.#announce(owner, `${what}. Reading goes on from ${reset.to}`, reset)
    // Not every store keeps the ids by which a later reader could tell that its position is void.
    const { store, settled } = owner
    const isVoid = reset.reason === 'topic-recreated' || (store.position?.nextOffset ?? 0n) > reset.to
    if (this.#context.settings.offsetStore !== undefined && (isVoid || reset.reason === 'truncated')) {
      store.unsavedStart = settled
      owner.pause('storing')
    }
    void this.#parts.gate.automatic([owner], { retries: true }).then(() => owner.resume('storing'))
  }

  #refuse(
    owner: OwnedPartition,
    code: 'OFFSET_OUT_OF_RANGE' | 'LOG_TRUNCATED',
    what: string,
    reset: Reset,
  ): void {
    const { topic, partition } = owner
    const { groupId } = this.#context.settings
    const message = `${what}, and whenOutOfRange is 'fail'`
    this.#announce(owner, message, reset)
    this.#context.fail(
      new KafkaError(code, message, { groupId, topic, partition, offset: reset.from ?? undefined }),
    )
  }

  #announce({ topic, partition }: OwnedPartition, message: string, reset: Reset): void {
    const { cluster, settings, events } = this.#context
    cluster.logger.warn({ groupId: settings.groupId, topic, partition, reason: reset.reason }, message)
    events.emit('offsetReset', { topic, partition, ...reset })
  }

  async #startAfresh(
    owners: readonly OwnedPartition[],
    recreated: Set<OwnedPartition>,
    from: bigint | null = null,
  ): Promise<void> {
    const { startPoints, gate } = this.#parts
    const points = owners.map(
      (owner) => [owner, recreated.has(owner) ? 'earliest' : startPoints.of(owner)] as const,
    )
    const wanted = points.filter((entry): entry is [OwnedPartition, LogPoint] => !isFound(entry[1]))
    const topicIds = new Map(owners.map((owner) => [owner, this.#topicId(owner)]))
    const offsets = (await this.#lookUp(wanted)).values()
    // Another member, or this one after a restart, would start elsewhere unless the start is stored.
    const unrepeatable = this.#context.settings.startFrom !== 'earliest'
    for (const [owner, point] of points) {
      const { offset: to, leaderEpoch } = isFound(point)
        ? point
        : this.#found(owner, offsets.next().value as bigint)
      // An offset from a topic that has been replaced meanwhile is left for the next round.
      if (!this.#isOpen(owner) || this.#topicId(owner) !== topicIds.get(owner)) continue
      if (point !== 'earliest') startPoints.remember(owner, { offset: to, leaderEpoch })
      if (recreated.has(owner))
        this.#reset(owner, `The topic of ${owner.key} was recreated`, { reason: 'topic-recreated', from, to })
      else this.#place(owner, to, leaderEpoch)
      if (unrepeatable) owner.store.unsavedStart = owner.settled
    }
    if (unrepeatable) await gate.automatic(owners, { retries: true })
  }

  /** A broker that commits by name can take this consumer's last commit for a topic as one for its successor. */
  #wasRecreated(owner: OwnedPartition, position: StoredPosition | undefined): boolean {
    const otherTopic = this.#heldOtherTopic(owner)
    if (position === undefined) return otherTopic
    const lastStored = this.#lastHeld.get(owner.key)?.owner.store.position
    return (
      position.topicRecreated ??
      (otherTopic && !position.topicId && lastStored?.nextOffset === position.nextOffset)
    )
  }

  #heldOtherTopic(owner: OwnedPartition): boolean {
    return owner.isRecreatedSince(this.#lastHeld.get(owner.key)?.topicId)
  }

  /** Whether its topic was recreated and it has not started over yet, so that the program cannot have heard. */
  #awaitsRestart(owner: OwnedPartition): boolean {
    return this.#lastHeld.get(owner.key)?.owner === owner && this.#heldOtherTopic(owner)
  }

  #lease(owner: OwnedPartition, position: Position): Position {
    // While the topic is missing, the position stays that of the deleted one.
    const topicId = this.#topicId(owner) ?? position.topicId ?? this.#lastHeld.get(owner.key)?.topicId ?? null
    const start = { ...position, topicId: topicId ?? undefined }
    this.#lastHeld.set(owner.key, { owner, topicId })
    owner.positionError = null
    owner.moveTo(start)
    return start
  }

  #resume(owner: OwnedPartition, position: Position): void {
    owner.store.holds(this.#lease(owner, position), this.#context.cluster.clock.monotonic())
  }

  #place(
    owner: OwnedPartition,
    nextOffset: bigint,
    leaderEpoch: number | null = null,
    metadata?: string,
  ): void {
    const position: Position = { topic: owner.topic, partition: owner.partition, nextOffset }
    if (leaderEpoch !== null) position.leaderEpoch = leaderEpoch
    if (metadata) position.metadata = metadata
    this.#lease(owner, position)
    this.#context.changed.notify()
  }

  #found(owner: OwnedPartition, offset: bigint): FoundStart {
    return { offset, leaderEpoch: this.#epochFor(owner, offset) }
  }

  /** An offset that the leader has just given lies within its epoch, which lets a truncation below it be seen. */
  #epochFor(owner: OwnedPartition, offset: bigint): number | null {
    const epoch = this.#context.cluster.metadata.partition(owner)?.leaderEpoch ?? -1
    return offset > 0n && epoch >= 0 ? epoch : null
  }

  #topicId({ topic }: OwnedPartition): string | null {
    return this.#context.cluster.metadata.topic(topic)?.id ?? null
  }

  #isOpen(owner: OwnedPartition): boolean {
    return owner.owned && owner.lease === null && !owner.pausedFor('revoking')
  }

  /**
   * A KIP-848 coordinator revokes the partition of a deleted topic, and may give its successor to another member.
   * Null if the round has to begin again.
   */
  async #loadOnceHeld(owners: readonly OwnedPartition[]): Promise<Map<string, StoredPosition> | null> {
    const { changed, closing } = this.#context
    const isHeld = (owner: OwnedPartition): boolean =>
      !this.#isOpen(owner) ||
      this.#topicId(owner) === null ||
      (this.#parts.membership().holdsByPresentId?.(owner) ?? true)
    if (!owners.every(isHeld)) await changed.until(() => owners.every(isHeld), closing)
    const open = owners.filter((owner) => this.#isOpen(owner))
    if (open.length === 0 || closing.aborted) return null
    const stored = await this.#load(open)
    return owners.every(isHeld) ? stored : null
  }

  async #load(owners: readonly OwnedPartition[]): Promise<Map<string, StoredPosition>> {
    const { cluster, closing } = this.#context
    const load = async (signal: AbortSignal): Promise<StoredPosition[]> => {
      // The group's leader may know of a topic or partition before this member does.
      const unknown = owners.filter((owner) => cluster.metadata.partition(owner) === undefined)
      // Only its id can tell a position in a recreated topic from the last one in the topic before.
      const byId = owners.some((owner) => this.#heldOtherTopic(owner))
      const stale = (byId ? owners : unknown).map(({ topic }) => topic)
      if (stale.length > 0) await cluster.refresh(stale, { signal })
      const ids = new Map<string, string>()
      for (const owner of owners) {
        const topicId = this.#topicId(owner)
        if (topicId !== null) ids.set(owner.topic, topicId)
      }
      const positions = await this.#parts.store.load(owners, signal, byId ? ids : undefined)
      const overtaken = owners.find((owner) => this.#topicId(owner) !== (ids.get(owner.topic) ?? null))
      if (overtaken === undefined) return positions
      const { topic, partition } = overtaken
      const message = `The topic of ${overtaken.key} was deleted or created while its position was being read`
      throw new KafkaError('UNKNOWN_TOPIC_ID', message, { topic, partition, retriable: true })
    }
    const positions = await cluster.retry('load the stored positions', load, { signal: closing })
    return new Map(positions.map((position) => [partitionKey(position), position]))
  }

  async #lookUp(wanted: [OwnedPartition, LogPoint][], signal?: AbortSignal): Promise<bigint[]> {
    const { cluster, settings, closing } = this.#context
    const queries = wanted.map(([{ topic, partition }, at]) => ({ topic, partition, at }))
    const listed = await within(cluster.clock, Number.POSITIVE_INFINITY, [closing, signal], (either) =>
      listOffsets(cluster, queries, {
        isolation: settings.isolation,
        signal: either,
        pool: this.#parts.idlePool(),
      }),
    )
    return listed.map(({ offset }) => offset)
  }

  /** Repeats `round` for as long as it fails in a passing way and a partition needs it. A failure is never "no offset". */
  async #persist(
    owners: readonly OwnedPartition[],
    round: (open: OwnedPartition[]) => Promise<void>,
  ): Promise<void> {
    const { cluster, closing, changed } = this.#context
    const stillOpen = (): OwnedPartition[] =>
      closing.aborted ? [] : owners.filter((owner) => this.#isOpen(owner))
    this.pending++
    for (let open = stillOpen(); open.length > 0; open = stillOpen()) {
      try {
        await round(open)
      } catch (thrown) {
        if (stillOpen().length === 0) break
        const error = asKafkaError(thrown)
        for (const owner of stillOpen()) owner.positionError = error
        if (!error.retriable) this.#context.fail(error)
        else cluster.logger.warn({ err: error }, `Some partitions have no position yet. ${error.message}`)
        await sleep(cluster.clock, PAUSE_BETWEEN_ROUNDS_MS, closing).catch(() => undefined)
      }
    }
    this.pending--
    changed.notify()
  }
}

/** The part of a position's skip map that lies at or above `baseOffset`. */
function skipMapFrom(baseOffset: bigint, { metadata = '' }: Position): string | undefined {
  const map = decodeSkipMap(metadata)
  if (map === null) return undefined
  const finished = map.finished
    .filter(({ end }) => end > baseOffset)
    .map(({ start, end }) => ({ start: start < baseOffset ? baseOffset : start, end }))
  return encodeSkipMap({ ...map, baseOffset, finished })
}

function targetProblem(to: SeekTarget): string | null {
  if (to === 'earliest' || to === 'latest' || isOffset(to)) return null
  const timestampMs = typeof to === 'object' ? to?.timestampMs : undefined
  if (Number.isSafeInteger(timestampMs) && (timestampMs as number) >= 0) return null
  return "the target must be a bigint from 0, 'earliest', 'latest' or { timestampMs }"
}
