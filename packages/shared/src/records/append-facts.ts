/** What a broker says of an append, beyond its offset. */
export interface AppendFacts {
  /** -1 unless the topic stamps its records itself. */
  readonly logAppendTimeMs: bigint
  readonly logStartOffset: bigint
}

/** By the first receipt that a `sendMany` has in each batch. The drop-in reports these, and a receipt stays small. */
export const appendFacts: WeakMap<object, AppendFacts> = new WeakMap()
