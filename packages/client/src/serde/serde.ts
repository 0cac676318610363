/** Which part of which topic's record is being converted. */
export interface SerdeContext {
  readonly topic: string
  readonly role: 'key' | 'value'
  /** The record's headers, when it is being read. */
  readonly headers?: readonly { readonly key: string; readonly value: Buffer | null }[]
}

/** Turns a key or a value into bytes: the producer's `key` and `value` options. */
export interface Serializer<T> {
  /**
   * Never receives `null` or `undefined`: the producer sends those as a null key or a tombstone.
   * A string is sent as UTF-8. Throwing rejects that one send.
   */
  serialize(data: T, context: SerdeContext): Uint8Array | string | Promise<Uint8Array | string>
}

/** Turns bytes into a key or a value: the consumer's `key` and `value` options. */
export interface Deserializer<T> {
  /**
   * Never receives `null`: a null key or a tombstone reaches the handler as `null`, so its type is
   * `T | null`. Throwing fails the record, which follows the failure policy with its raw bytes. A
   * `KafkaError` that is `retriable` blames an outside service and not the record.
   * Return a promise only when there is something to wait for: a plain result keeps the fast path.
   */
  deserialize(bytes: Buffer, context: SerdeContext): T | Promise<T>
}

/** Converts in both directions. `Input` differs from `T` only when a schema transforms what it validates. */
export interface Serde<T, Input = T> extends Serializer<Input>, Deserializer<T> {}
