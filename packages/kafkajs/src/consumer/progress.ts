import type { Position } from '@tidemark/client'
import { partitionKey, systemClock } from '@tidemark/shared'
import type { ConsumerRunConfig, TopicPartition } from './shapes.ts'

/** One ownership of one partition, from assignment to revocation. */
export interface Claim extends TopicPartition {
  /** The offset after the last message handled, or null before the first. */
  resolved: bigint | null
  committed: bigint | null
  /** The partition is being handed over or has gone, so no more of its messages start. */
  leaving: boolean
}

/** How far the program has got in each partition, and whether that is due to be committed. */
export class Progress {
  readonly #claims = new Map<string, Claim>()
  readonly #intervalMs: number | null
  readonly #threshold: number | null
  #sinceCommit = 0
  #committedAt = systemClock.monotonic()

  constructor({ autoCommitInterval = null, autoCommitThreshold = null }: ConsumerRunConfig) {
    this.#intervalMs = autoCommitInterval
    this.#threshold = autoCommitThreshold
  }

  claim(partitions: readonly TopicPartition[]): void {
    for (const { topic, partition } of partitions) {
      const claim = { topic, partition, resolved: null, committed: null, leaving: false }
      this.#claims.set(partitionKey(claim), claim)
    }
  }

  of(partition: TopicPartition): Claim | undefined {
    return this.#claims.get(partitionKey(partition))
  }

  /** kafkajs's assigners are eager: a rebalance takes every partition away. */
  markLeaving(): void {
    for (const claim of this.#claims.values()) claim.leaving = true
  }

  releaseAll(): void {
    this.markLeaving()
    this.#claims.clear()
  }

  resolve(claim: Claim, nextOffset: bigint, messageCount: number): void {
    claim.resolved = nextOffset
    this.#sinceCommit += messageCount
  }

  get isDue(): boolean {
    if (this.#threshold !== null && this.#sinceCommit >= this.#threshold) return true
    return this.#intervalMs !== null && systemClock.monotonic() - this.#committedAt >= this.#intervalMs
  }

  uncommitted(): Position[] {
    return [...this.#claims.values()].flatMap(({ topic, partition, resolved, committed }) =>
      resolved === null || resolved === committed ? [] : [{ topic, partition, nextOffset: resolved }],
    )
  }

  markCommitted(positions: readonly Position[]): void {
    for (const position of positions) {
      const claim = this.of(position)
      if (claim) claim.committed = position.nextOffset
    }
    this.#sinceCommit = 0
    this.#committedAt = systemClock.monotonic()
  }
}
