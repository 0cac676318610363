// A broker that holds a partition back answers as if it had no records. Only the group's lag tells the two apart.
import { partitionKey, type TopicPartition } from '@tidemark/shared'
import { type SharePosition, storedShareOffsets } from '../../admin/share-groups.ts'
import type { HoldUp } from '../partition/delivery.ts'
import type { ShareContext } from './share-context.ts'

interface Standstill extends SharePosition {
  /** When the member first saw the group there. */
  sinceMs: number
  confirmed: boolean
}

/** Finds the partitions of which the broker hands out nothing, although more wait than members can be holding. */
export class Withheld {
  readonly #context: ShareContext
  readonly #mostLocks: number
  /** How long the member has had room for records since it last got one of a partition. */
  readonly #hungerMs = new Map<string, number>()
  #standstills = new Map<string, Standstill>()
  #nextLookMs = 0

  constructor(context: ShareContext, mostLocks: number) {
    this.#context = context
    this.#mostLocks = mostLocks
  }

  get found(): { place: TopicPartition; sinceMs: number; holdUp: HoldUp }[] {
    return [...this.#standstills.values()]
      .filter(({ confirmed }) => confirmed)
      .map((place) => {
        const reason =
          `the broker hands out none of ${place.remaining} unfinished records. Another member is slow with offset ` +
          `${place.nextOffset}, or a transaction there is open, or it was aborted with more than ${this.#mostLocks} records`
        return { place, sinceMs: place.sinceMs, holdUp: { cause: 'fetch', reason } }
      })
  }

  acquired(place: TopicPartition): void {
    this.#hungerMs.delete(partitionKey(place))
    this.#standstills.delete(partitionKey(place))
  }

  /** Call it regularly, with the partitions that the member reads, and how long it has had room since the last call. */
  watch(places: readonly TopicPartition[], hungerMs: number): void {
    const { clock, settings } = this.#context
    const keys = new Set(places.map(partitionKey))
    for (const known of [this.#hungerMs, this.#standstills])
      for (const key of known.keys()) if (!keys.has(key)) known.delete(key)
    for (const key of keys) this.#hungerMs.set(key, (this.#hungerMs.get(key) ?? 0) + hungerMs)
    if (clock.monotonic() < this.#nextLookMs || ![...keys].some((key) => this.#isStarved(key))) return
    this.#nextLookMs = Number.POSITIVE_INFINITY
    void this.#look().finally(() => {
      this.#nextLookMs = clock.monotonic() + settings.stallTimeoutMs
    })
  }

  #isStarved(key: string): boolean {
    return (this.#hungerMs.get(key) ?? 0) >= this.#context.settings.stallTimeoutMs
  }

  async #look(): Promise<void> {
    const { cluster, clock, closing: signal, logger } = this.#context
    const { groupId } = this.#context.settings
    const positions = await storedShareOffsets(cluster, groupId, { signal }).catch((err: unknown) => {
      logger.debug({ groupId, err }, `Could not read the lag of share group "${groupId}"`)
      return []
    })
    const before = this.#standstills
    this.#standstills = new Map()
    for (const position of positions) {
      const key = partitionKey(position)
      const remaining = position.remaining ?? 0n
      if (remaining <= this.#mostLocks || !this.#isStarved(key)) continue
      const last = before.get(key)
      const confirmed = last?.nextOffset === position.nextOffset && remaining >= (last.remaining ?? 0n)
      this.#standstills.set(key, {
        ...position,
        confirmed,
        sinceMs: confirmed ? last.sinceMs : clock.monotonic(),
      })
    }
  }
}
