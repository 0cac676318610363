import { formatAddress, type Timer } from '@tidemark/shared'
import { lockLost } from './locks.ts'
import { keyOf, type Lot, type SharePartition } from './lot.ts'
import type { ShareContext } from './share-context.ts'
import { type SessionHost, ShareSession } from './share-session.ts'

const MOST_FETCH_BYTES = 4 * 1024 * 1024
const LEAST_WAIT_MS = 2
/** While brokers take turns, so long does each wait for records, or rest after it had none. */
const TURN_MS = 40
/** Answers for part of a lot cost the broker far more than one for all of it, so they wait this long for the rest. */
const GATHER_MS = 50

export interface SessionsHost extends Omit<SessionHost, 'wake'> {
  /** How many more records the consumer can start soon. */
  wanted(nowMs: number): number
  /** Whether records wait only because the event loop is having its turn. */
  isRacing(): boolean
}

/** Decides what to send to each broker, and when. All requests in flight together ask for no more than is wanted. */
export class Sessions {
  fetches = 0
  readonly #context: ShareContext
  readonly #host: SessionsHost & SessionHost
  /** By address. The next to be given a share of what is wanted comes first. */
  readonly #sessions = new Map<string, ShareSession>()
  #awake = false
  #ended = false
  #timer: Timer | undefined

  constructor(context: ShareContext, host: SessionsHost) {
    this.#context = context
    this.#host = { ...host, wake: this.wake }
  }

  get sizeBytes(): number {
    return this.#all.reduce((sum, { locks }) => sum + locks.sizeBytes, 0)
  }

  get lots(): Lot[] {
    return this.#all.flatMap(({ locks }) => [...locks.lots])
  }

  get isFetching(): boolean {
    return this.#all.some(({ asked }) => asked > 0)
  }

  get isIdle(): boolean {
    return this.#all.every(({ busy, locks }) => !busy && locks.lots.size === 0)
  }

  get #all(): ShareSession[] {
    return [...this.#sessions.values()]
  }

  /** Looks for something to send once the running code has finished, so that its answers travel together. */
  readonly wake = (): void => {
    if (this.#awake || this.#ended) return
    this.#awake = true
    this.#context.clock.defer(() => {
      this.#awake = false
      if (!this.#ended) this.#look()
    })
  }

  /** Gives each partition to its leader's session. Locks live in a leader's memory, and do not move with it. */
  route(assigned: readonly SharePartition[]): void {
    if (this.#ended) return
    const { metadata } = this.#context.cluster
    const routes = new Map<string, Map<string, SharePartition>>()
    for (const place of assigned) {
      const leader = metadata.leader(place)
      if (leader === null) {
        this.#context.cluster.invalidate(place.topic)
        continue
      }
      const address = formatAddress(leader)
      if (!this.#sessions.has(address))
        this.#sessions.set(address, new ShareSession(this.#context, this.#host, leader))
      routes.set(address, (routes.get(address) ?? new Map()).set(keyOf(place), place))
    }
    for (const [address, session] of this.#sessions) {
      session.partitions = routes.get(address) ?? new Map()
      for (const { place, key } of session.locks.lots) {
        const leader = metadata.leader(place)
        if (leader !== null && formatAddress(leader) !== address)
          session.locks.loseAll(lockLost(`${place.topic}-${place.partition} has a new leader`), key)
      }
    }
    this.wake()
  }

  releaseOpen(): void {
    for (const { locks } of this.#all) locks.releaseOpen()
  }

  async end(signal: AbortSignal): Promise<void> {
    this.#ended = true
    this.#timer?.cancel()
    await Promise.all(this.#all.map((session) => session.end(signal)))
  }

  #look(): void {
    const { clock, settings, changed } = this.#context
    const nowMs = clock.monotonic()
    const all = this.#all
    for (const { locks } of all) locks.expire(nowMs)
    const sources = all.filter(({ partitions }) => partitions.size > 0)
    const flowing = sources.filter((session) => session.flowing).length
    const maxBytes = Math.min(MOST_FETCH_BYTES, settings.maxBufferedBytes - this.sizeBytes)
    const wanted = maxBytes > 0 ? this.#host.wanted(nowMs) : 0
    const isRacing = this.#host.isRacing()
    let free = wanted - all.reduce((sum, { asked }) => sum + asked, 0)
    // The line keeps moving while handlers are stuck, so that records which wait in it can be given back.
    let nextLookMs = nowMs + settings.fetchMaxWaitMs
    for (const [address, session] of [...this.#sessions]) {
      const { locks, partitions } = session
      nextLookMs = Math.min(nextLookMs, locks.nextExpiryMs(nowMs))
      if (session.busy) continue
      if (partitions.size === 0 && locks.lots.size === 0) {
        this.#sessions.delete(address)
        void session.end(AbortSignal.abort())
        continue
      }
      const readyAtMs = Math.max(session.restsUntilMs, isRacing ? session.activeAtMs + GATHER_MS : 0)
      if (nowMs < readyAtMs) {
        nextLookMs = Math.min(nextLookMs, readyAtMs)
        continue
      }
      // A broker that had nothing must not sit on a share that another could fill.
      const yields = flowing > 0 && !session.flowing
      const turnAtMs = yields ? session.fetchedAtMs + TURN_MS : nowMs
      const share = Math.max(1, Math.floor(wanted / (session.flowing ? flowing : sources.length)))
      const maxRecords = partitions.size > 0 && turnAtMs <= nowMs ? Math.min(free, share) : 0
      const { renewAtMs } = locks
      if (renewAtMs <= nowMs) session.acknowledge(true)
      else if (
        maxRecords > 0 &&
        !locks.some((lot) => lot.hasAnswers && (lot.suspect || !partitions.has(lot.key)))
      ) {
        const takesTurns = sources.length > 1 && (session.flowing || wanted < sources.length)
        const waitMs = Math.min(
          this.#patienceMs(session, nowMs),
          renewAtMs - nowMs,
          takesTurns ? TURN_MS : Infinity,
        )
        session.fetch({ maxRecords, maxBytes, maxWaitMs: yields ? 0 : waitMs })
        free -= maxRecords
        this.fetches++
        this.#sessions.delete(address)
        this.#sessions.set(address, session)
      } else if (locks.some(({ hasAnswers }) => hasAnswers)) session.acknowledge(false)
      else nextLookMs = Math.min(nextLookMs, renewAtMs, turnAtMs > nowMs ? turnAtMs : Infinity)
    }
    this.#timer?.cancel()
    this.#timer = clock.setTimer(nextLookMs - nowMs, this.wake)
    changed.notify()
  }

  /** Answers cannot pass a fetch that the broker holds. So while some are to come, it waits only as long as they have taken. */
  #patienceMs({ locks, activeAtMs }: ShareSession, nowMs: number): number {
    const { fetchMaxWaitMs } = this.#context.settings
    if (!locks.some(({ holds }) => holds.some(({ state }) => state === 'open'))) return fetchMaxWaitMs
    return Math.min(fetchMaxWaitMs, Math.max(LEAST_WAIT_MS, nowMs - activeAtMs))
  }
}
