import type { Client, GroupListing } from '@tidemark/client'
import { type Clock, formatAddress, mapBounded, messageOf, OFFSETS_TOPIC, type Timer } from '@tidemark/shared'
import { BackgroundReading } from './background-reading.ts'
import { LagBoard } from './lag-board.ts'
import { sweepLags } from './lag-sweep.ts'
import type { LogTail } from './log-tail.ts'
import { MAX_KEPT_TIMELINES, type OpenGroup, OpenGroups } from './open-groups.ts'
import {
  type GroupReading,
  NO_GROUP,
  readGroup,
  readOverview,
  readTopics,
  type Topics,
} from './read-cluster.ts'
import type { ClusterView, GroupStatus, TopicsView, View } from './view.ts'
import { withWork } from './work-view.ts'

/** Longer than the minute to which a browser slows the timers of a hidden tab. */
export const IDLE_MS = 120_000
/** A reading that is this much older than the interval is no longer called live. */
export const LATE_MS = 3000
/** How long a turn waits for the background readings that it starts. On a small cluster they end within it. */
const GRACE_MS = 250

/** Reads a cluster in turns for as long as a page asks about it, and keeps the latest reading. */
export class Watcher {
  readonly #client: Client
  readonly #clock: Clock
  readonly #intervalMs: number
  readonly #open: OpenGroups
  #lags: LagBoard
  #sweep: BackgroundReading
  #cluster: ClusterView | null = null
  #offsetsTopicId: string | null = null
  #problem: string | null = null
  #groups: GroupListing[] = []
  #overview: { view: TopicsView; readAtMs: number } | null = null
  #overviewAskedAtMs = Number.NEGATIVE_INFINITY
  #askedAtMs = Number.NEGATIVE_INFINITY
  #everyTimelineWanted = false
  #running: Promise<void> = Promise.resolve()
  #queued: Promise<void> | null = null
  #timer: Timer | undefined
  #closed = false

  constructor(client: Client, clock: Clock, intervalMs: number) {
    this.#client = client
    this.#clock = clock
    this.#intervalMs = intervalMs
    this.#open = new OpenGroups(client, clock)
    this.#lags = this.#newBoard()
    this.#sweep = new BackgroundReading(clock)
  }

  /** What is known now of a group, or with null of every topic. Asking is what keeps it being read. */
  view(groupId: string | null, search = ''): Omit<View, 'mock'> {
    const isNew = groupId === null ? this.#isIdle(this.#overviewAskedAtMs) : !this.#open.all.has(groupId)
    const wasIdle = this.#isIdle(this.#askedAtMs)
    this.#askedAtMs = this.#clock.monotonic()
    const { subject, readAtMs } = groupId === null ? this.#askOverview() : this.#askGroup(groupId, search)
    if (wasIdle) this.#lags.expire()
    if (isNew || wasIdle) void this.refresh()
    const ageMs = readAtMs === null ? 0 : this.#askedAtMs - readAtMs
    return {
      cluster: this.#cluster,
      problem: this.#problem,
      lateSinceMs: ageMs > this.#intervalMs + LATE_MS ? Math.round(this.#clock.now() - ageMs) : null,
      intervalMs: this.#intervalMs,
      groups: this.#groups.map(({ groupId, state }) => ({ groupId, state, ...this.#lags.latest(groupId) })),
      unreadGroups: this.#groups.filter(({ groupId }) => !this.#lags.has(groupId)).length,
      subject,
    }
  }

  /** The part of `__consumer_offsets` that is kept for an open group. */
  log(groupId: string): Pick<LogTail, 'fields' | 'parts'> | undefined {
    return this.#open.all.get(groupId)?.tail
  }

  /** Resolves after a turn that starts later than this call. Turns never overlap. */
  refresh(): Promise<void> {
    this.#queued ??= this.#running.then(() => {
      this.#queued = null
      this.#running = this.#turn()
      return this.#running
    })
    return this.#queued
  }

  /** Finds out what compaction has removed. Resolves with the reason if that failed. */
  async readLogsAgain(): Promise<string | null> {
    const tails = Array.from(this.#open.all.values(), ({ tail }) => tail)
    for (const tail of tails) tail.readAgain()
    this.#askedAtMs = this.#clock.monotonic()
    await this.refresh()
    return this.#problem ?? tails.find(({ problem }) => problem !== null)?.problem ?? null
  }

  /** Brings the timelines up to date, also of groups that are not open, before their records are compacted. */
  readEveryTimeline(): Promise<void> {
    this.#everyTimelineWanted = true
    this.#askedAtMs = this.#clock.monotonic()
    return this.refresh()
  }

  /** Stops taking turns. Closing the client ends the one under way. */
  close(): void {
    this.#closed = true
    this.#timer?.cancel()
  }

  #newBoard(): LagBoard {
    return new LagBoard(2 * (this.#intervalMs + LATE_MS))
  }

  #isIdle(askedAtMs: number): boolean {
    return this.#clock.monotonic() - askedAtMs > IDLE_MS
  }

  #askOverview(): { subject: View['subject']; readAtMs: number | null } {
    this.#overviewAskedAtMs = this.#askedAtMs
    return { subject: this.#overview?.view ?? null, readAtMs: this.#overview?.readAtMs ?? null }
  }

  #askGroup(groupId: string, search: string): { subject: View['subject']; readAtMs: number | null } {
    const { reading, readAtMs, tail, work } = this.#open.ask(groupId)
    if (reading === null) return { subject: null, readAtMs }
    const { problem } = reading
    const status = reading.status && withWork(reading.status, work)
    const lagHistory = this.#lags.history(groupId)
    return {
      subject: { kind: 'group', groupId, status, problem, lagHistory, log: tail.view(search) },
      readAtMs,
    }
  }

  async #turn(): Promise<void> {
    this.#timer?.cancel()
    this.#open.closeThoseBefore(this.#clock.monotonic() - IDLE_MS)
    await this.#open.restClosedTails()
    if (this.#isIdle(this.#overviewAskedAtMs)) this.#overview = null
    if (this.#closed || this.#isIdle(this.#askedAtMs)) return
    const startedAtMs = this.#clock.monotonic()
    this.#problem = await this.#read().then(() => null, messageOf)
    if (this.#problem !== null) this.#lags.interrupt()
    if (this.#closed) return
    // A slow cluster is given at least as long a rest as its answers took.
    const tookMs = this.#problem === null ? this.#clock.monotonic() - startedAtMs : 0
    this.#timer = this.#clock.setTimer(Math.max(this.#intervalMs, tookMs), () => void this.refresh())
  }

  async #read(): Promise<void> {
    const { admin } = this.#client
    const { clusterId, brokers } = await admin.describeCluster()
    const [groups, topics] = await Promise.all([admin.listGroups(), readTopics(admin)])
    await this.#forgetIfReplaced(clusterId, topics.get(OFFSETS_TOPIC)?.topicId ?? null)
    const listed = new Map(groups.map((listing) => [listing.groupId, listing]))
    const open = [...this.#open.all]
    this.#groups = groups
    this.#cluster = { clusterId, brokers: brokers.map(formatAddress), readAtMs: this.#clock.now() }
    this.#lags.keepOnly((groupId) => listed.has(groupId) || this.#open.all.has(groupId))
    // Looking for the coordinator of a group makes a new cluster create its offsets topic.
    const mayAsk = listed.size > 0 || topics.has(OFFSETS_TOPIC)
    await Promise.all([
      ...open.map(async ([groupId, group]) => {
        const startedAtMs = this.#clock.monotonic()
        const [reading] = await Promise.all([
          mayAsk ? readGroup(admin, topics, groupId) : NO_GROUP,
          group.tail.catchUp(topics, listed.has(groupId)),
          listed.has(groupId) && this.#briefly(this.#readWork(groupId, group)),
        ])
        this.#take(groupId, group, reading, listed.get(groupId))
        if ('status' in reading) group.readAtMs = startedAtMs
      }),
      this.#isIdle(this.#overviewAskedAtMs) || this.#readOverview(topics),
      this.#briefly(this.#sweep.offer(() => this.#sweepLags(topics))),
    ])
    if (!this.#everyTimelineWanted) return
    this.#everyTimelineWanted = false
    const groupIds = [...listed.keys()].slice(0, MAX_KEPT_TIMELINES)
    await mapBounded(groupIds, {}, (groupId) => this.#open.tailOf(groupId).catchUp(topics, true))
  }

  /** A cluster that is made again may be given the same id, but its topics get new ones. */
  async #forgetIfReplaced(clusterId: string | null, offsetsTopicId: string | null): Promise<void> {
    const known = this.#offsetsTopicId
    this.#offsetsTopicId = offsetsTopicId
    const sameId = this.#cluster === null || this.#cluster.clusterId === clusterId
    if (sameId && (known === null || known === offsetsTopicId)) return
    this.#lags = this.#newBoard()
    this.#sweep = new BackgroundReading(this.#clock)
    this.#overview = null
    await this.#open.forget()
  }

  async #briefly(reading: Promise<void>): Promise<void> {
    let timer: Timer | undefined
    await Promise.race([
      reading,
      new Promise<void>((resolve) => (timer = this.#clock.setTimer(GRACE_MS, resolve))),
    ])
    timer?.cancel()
  }

  async #readOverview(topics: Topics): Promise<void> {
    const readAtMs = this.#clock.monotonic()
    this.#overview = { view: await readOverview(this.#client.admin, topics), readAtMs }
  }

  #readWork(groupId: string, group: OpenGroup): Promise<void> {
    return group.workReading.offer(async () => {
      group.work = await this.#client.admin.lag(groupId, { readRecords: true }).catch(() => null)
    })
  }

  #sweepLags(topics: Topics): Promise<void> {
    const lags = this.#lags
    const isClosed = (groupId: string): boolean => !this.#open.all.has(groupId)
    const groupIds = this.#groups.map(({ groupId }) => groupId).filter(isClosed)
    return sweepLags(this.#client.admin, topics, groupIds, {
      isWanted: () => !this.#closed && lags === this.#lags && !this.#isIdle(this.#askedAtMs),
      take: (groupId, lag) => isClosed(groupId) && lags.note(groupId, lag, this.#clock.now(), false),
    })
  }

  #take(groupId: string, group: OpenGroup, reading: GroupReading, listing: GroupListing | undefined): void {
    const failed = 'problem' in reading
    group.reading = failed
      ? { status: group.reading?.status ?? null, problem: reading.problem }
      : { status: asListed(reading.status, listing), problem: null }
    if (listing === undefined) group.work = null
    this.#lags.note(groupId, failed ? null : reading.total, this.#clock.now(), true)
  }
}

/** A streams group is described as dead, so only the listing has its state. */
function asListed(status: GroupStatus, listing: GroupListing | undefined): GroupStatus {
  if (listing === undefined || ['classic', 'consumer', 'share'].includes(listing.protocol)) return status
  return { ...status, protocol: listing.protocol, state: listing.state ?? status.state }
}
