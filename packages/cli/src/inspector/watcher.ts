import type { Client, GroupListing } from '@tidemark/client'
import { type Clock, formatAddress, messageOf, OFFSETS_TOPIC, type Timer } from '@tidemark/shared'
import { LogTail } from './log-tail.ts'
import { type GroupReading, readGroups, readOverview, readTopics, type Topics } from './read-cluster.ts'
import type { ClusterView, Decimal, GroupStatus, LagPoint, TopicsView, View } from './view.ts'

/** Longer than the minute to which a browser slows the timers of a hidden tab. */
export const IDLE_MS = 120_000
export const MAX_OPEN_GROUPS = 8
/** How many of the groups that no page has open are read in one turn, for their lag. */
export const GROUPS_A_TURN = 20
export const LAG_HISTORY_MS = 15 * 60_000

const NO_GROUP: GroupStatus = {
  state: 'Dead',
  protocol: 'classic',
  assignor: null,
  coordinator: -1,
  lag: null,
  members: [],
  partitions: [],
}

interface OpenGroup {
  readonly tail: LogTail
  askedAtMs: number
  reading: { status: GroupStatus | null; problem: string | null } | null
}

/** Reads a cluster in turns for as long as a page asks about it, and keeps the latest reading. */
export class Watcher {
  readonly #client: Client
  readonly #clock: Clock
  readonly #intervalMs: number
  /** The least recently asked for comes first. */
  readonly #open = new Map<string, OpenGroup>()
  readonly #lags = new Map<string, { latest: Decimal | null; history: LagPoint[] }>()
  #evicted: LogTail[] = []
  #cluster: ClusterView | null = null
  #problem: string | null = null
  #groups: GroupListing[] = []
  #rotation = 0
  #overview: TopicsView | null = null
  #overviewAskedAtMs = Number.NEGATIVE_INFINITY
  #askedAtMs = Number.NEGATIVE_INFINITY
  #running: Promise<void> = Promise.resolve()
  #queued: Promise<void> | null = null
  #timer: Timer | undefined
  #closed = false

  constructor(client: Client, clock: Clock, intervalMs: number) {
    this.#client = client
    this.#clock = clock
    this.#intervalMs = intervalMs
  }

  /** What is known now of a group, or with null of every topic. Asking is what keeps it being read. */
  view(groupId: string | null, search = ''): Omit<View, 'mock'> {
    const isNew = groupId === null ? this.#isIdle(this.#overviewAskedAtMs) : !this.#open.has(groupId)
    const wasIdle = this.#isIdle(this.#askedAtMs)
    this.#askedAtMs = this.#clock.monotonic()
    const subject = groupId === null ? this.#askOverview() : this.#askGroup(groupId, search)
    if (isNew || wasIdle) void this.refresh()
    return {
      cluster: this.#cluster,
      problem: this.#problem,
      intervalMs: this.#intervalMs,
      groups: this.#groups.map(({ groupId, state }) => ({
        groupId,
        state,
        lag: this.#lags.get(groupId)?.latest ?? null,
      })),
      subject,
    }
  }

  fields(groupId: string, offset: bigint): string | null {
    return this.#open.get(groupId)?.tail.fields(offset) ?? null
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

  readLogsAgain(): void {
    for (const { tail } of this.#open.values()) tail.readAgain()
  }

  /** Stops taking turns. Closing the client ends the one under way. */
  close(): void {
    this.#closed = true
    this.#timer?.cancel()
  }

  #isIdle(askedAtMs: number): boolean {
    return this.#clock.monotonic() - askedAtMs > IDLE_MS
  }

  #askOverview(): TopicsView | null {
    this.#overviewAskedAtMs = this.#askedAtMs
    return this.#overview
  }

  #askGroup(groupId: string, search: string): View['subject'] {
    const group = this.#open.get(groupId) ?? {
      tail: new LogTail(this.#client, this.#clock, groupId),
      askedAtMs: 0,
      reading: null,
    }
    group.askedAtMs = this.#askedAtMs
    this.#open.delete(groupId)
    this.#open.set(groupId, group)
    this.#evict()
    if (group.reading === null) return null
    const lagHistory = this.#lags.get(groupId)?.history ?? []
    return { kind: 'group', groupId, ...group.reading, lagHistory, log: group.tail.view(search) }
  }

  #evict(): void {
    for (const [groupId, { tail, askedAtMs }] of this.#open) {
      if (this.#open.size <= MAX_OPEN_GROUPS && !this.#isIdle(askedAtMs)) return
      this.#open.delete(groupId)
      // It may be reading now, so it is closed between turns.
      this.#evicted.push(tail)
    }
  }

  async #turn(): Promise<void> {
    this.#timer?.cancel()
    this.#evict()
    await Promise.all(this.#evicted.splice(0).map((tail) => tail.close()))
    if (this.#isIdle(this.#overviewAskedAtMs)) this.#overview = null
    if (this.#closed || this.#isIdle(this.#askedAtMs)) return
    const startedAtMs = this.#clock.monotonic()
    this.#problem = await this.#read().then(() => null, messageOf)
    if (this.#closed) return
    // A slow cluster is given at least as long a rest as its answers took.
    const tookMs = this.#problem === null ? this.#clock.monotonic() - startedAtMs : 0
    this.#timer = this.#clock.setTimer(Math.max(this.#intervalMs, tookMs), () => void this.refresh())
  }

  async #read(): Promise<void> {
    const { admin } = this.#client
    const { clusterId, brokers } = await admin.describeCluster()
    const [groups, topics] = await Promise.all([admin.listGroups(), readTopics(admin)])
    const open = new Map(this.#open)
    const listed = new Set(groups.map(({ groupId }) => groupId))
    const [readings, overview] = await Promise.all([
      this.#readGroups(topics, listed, [...open.keys()]),
      this.#isIdle(this.#overviewAskedAtMs) ? null : readOverview(admin, topics),
      ...Array.from(open, ([groupId, { tail }]) => tail.catchUp(topics, listed.has(groupId))),
    ])
    for (const groupId of this.#lags.keys()) {
      if (!listed.has(groupId) && !open.has(groupId)) this.#lags.delete(groupId)
    }
    this.#groups = groups
    for (const reading of readings) this.#take(reading, open.get(reading.groupId))
    this.#overview = overview
    this.#cluster = { clusterId, brokers: brokers.map(formatAddress), readAtMs: this.#clock.now() }
  }

  async #readGroups(topics: Topics, listed: ReadonlySet<string>, open: string[]): Promise<GroupReading[]> {
    if (this.#rotation >= listed.size) this.#rotation = 0
    const others = [...listed].slice(this.#rotation, this.#rotation + GROUPS_A_TURN)
    this.#rotation += GROUPS_A_TURN
    // Looking for the coordinator of a group makes a new cluster create its offsets topic.
    const [asked, absent] = listed.size > 0 || topics.has(OFFSETS_TOPIC) ? [open, []] : [[], open]
    const readings = await readGroups(this.#client.admin, topics, [...new Set([...asked, ...others])])
    return [...readings, ...absent.map((groupId) => ({ groupId, status: NO_GROUP }))]
  }

  /** A share or streams group is described as dead, so only the listing has its state. */
  #asListed(groupId: string, status: GroupStatus): GroupStatus {
    const listing = this.#groups.find((each) => each.groupId === groupId)
    if (listing === undefined || ['classic', 'consumer'].includes(listing.protocol)) return status
    return { ...status, protocol: listing.protocol, state: listing.state ?? status.state }
  }

  #take(reading: GroupReading, group: OpenGroup | undefined): void {
    if ('problem' in reading) {
      if (group) group.reading = { status: group.reading?.status ?? null, problem: reading.problem }
      const known = this.#lags.get(reading.groupId)
      if (known) known.latest = null
      return
    }
    if (group) group.reading = { status: this.#asListed(reading.groupId, reading.status), problem: null }
    const { lag } = reading.status
    const atMs = this.#clock.now()
    const history =
      this.#lags.get(reading.groupId)?.history.filter((point) => point.atMs > atMs - LAG_HISTORY_MS) ?? []
    if (lag !== null) history.push({ atMs, lag })
    this.#lags.set(reading.groupId, { latest: lag, history })
  }
}
