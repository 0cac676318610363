// How much of a quota its clients have used. A meter is told the time and does no I/O.

export interface QuotaWindows {
  readonly count: number
  readonly sizeMs: number
}

/** A rate over the last few windows, as Kafka measures bytes. */
export class RateMeter {
  #samples: { startMs: number; amount: number }[] = []

  /** Adds an amount, which may be negative, and returns how long it takes until the rate is back at `limit` a second. */
  record(amount: number, limit: number, { count, sizeMs }: QuotaWindows, nowMs: number): number {
    this.#samples = this.#samples.filter(({ startMs }) => nowMs - startMs < count * sizeMs)
    const latest = this.#samples.at(-1)
    if (latest !== undefined && nowMs - latest.startMs < sizeMs) latest.amount += amount
    else this.#samples.push({ startMs: nowMs, amount })
    const total = this.#samples.reduce((sum, sample) => sum + sample.amount, 0)
    const elapsedMs = nowMs - (this.#samples[0]?.startMs ?? nowMs)
    // Windows from before the first use count as empty, which allows a burst.
    const spanMs = Math.max(elapsedMs, (count - 1) * sizeMs + (elapsedMs % sizeMs), 1)
    return Math.max(0, Math.round((1000 * total) / limit - spanMs))
  }
}

/** A bucket of tokens that may go into debt, as Kafka measures the creation and deletion of partitions. */
export class TokenMeter {
  #tokens = Number.POSITIVE_INFINITY
  #filledAtMs = 0

  /** Takes tokens, and returns how long it takes until the debt is paid. */
  record(amount: number, limit: number, { count, sizeMs }: QuotaWindows, nowMs: number): number {
    const refilled = this.#tokens + (limit * (nowMs - this.#filledAtMs)) / 1000
    this.#tokens = Math.min(refilled, (limit * count * sizeMs) / 1000) - amount
    this.#filledAtMs = nowMs
    return Math.max(0, Math.round((-1000 * this.#tokens) / limit))
  }
}
