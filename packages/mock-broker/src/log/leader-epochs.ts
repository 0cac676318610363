export interface EpochStart {
  readonly epoch: number
  readonly startOffset: bigint
}

export interface EpochEnd {
  readonly epoch: number
  readonly endOffset: bigint
}

const UNKNOWN: EpochEnd = { epoch: -1, endOffset: -1n }

/** Where each leader epoch of a partition begins. Both epochs and offsets rise. */
export class LeaderEpochs {
  #starts: EpochStart[]

  constructor(starts: readonly EpochStart[] = [{ epoch: 0, startOffset: 0n }]) {
    this.#starts = [...starts]
  }

  get starts(): readonly EpochStart[] {
    return this.#starts
  }

  get current(): number {
    return this.#starts.at(-1)?.epoch ?? 0
  }

  /** Epochs that hold no record below `startOffset` are forgotten, as in Kafka. */
  beginNext(startOffset: bigint): void {
    const next = { epoch: this.current + 1, startOffset }
    this.#starts = [...this.#starts.filter((start) => start.startOffset < startOffset), next]
  }

  forgetBefore(logStartOffset: bigint): void {
    const index = this.#starts.findLastIndex((start) => start.startOffset <= logStartOffset)
    const first = this.#starts[index]
    if (first === undefined) return
    this.#starts = [{ epoch: first.epoch, startOffset: logStartOffset }, ...this.#starts.slice(index + 1)]
  }

  epochAt(offset: bigint): number {
    return this.#starts.findLast((start) => start.startOffset <= offset)?.epoch ?? -1
  }

  /** As a follower knows them: it learns of an epoch from its first record. */
  replicated(logEndOffset: bigint): LeaderEpochs {
    const known = this.#starts.filter(
      ({ startOffset }, index) => startOffset < logEndOffset || (index === 0 && startOffset > 0n),
    )
    return new LeaderEpochs(known)
  }

  /** The newest known epoch up to `epoch`, and where it ends. Both are -1 for a future epoch or for -1. */
  endOf(epoch: number, logEndOffset: bigint): EpochEnd {
    if (epoch === this.#starts.at(-1)?.epoch) return { epoch, endOffset: logEndOffset }
    const index = this.#starts.findIndex((start) => start.epoch > epoch)
    const next = this.#starts[index]
    if (epoch === -1 || next === undefined) return UNKNOWN
    return { epoch: this.#starts[index - 1]?.epoch ?? epoch, endOffset: next.startOffset }
  }
}
