const MULTIPLIER = 0x5bd1e995

/** MurmurHash2 with the seed that Kafka's Java client uses, as a signed int32. */
export function murmur2(data: Uint8Array, length: number = data.length): number {
  let hash = 0x9747b28c ^ length
  const tail = length & ~3
  for (let at = 0; at < tail; at += 4) {
    let word = (data[at] as number) | ((data[at + 1] as number) << 8)
    word |= ((data[at + 2] as number) << 16) | ((data[at + 3] as number) << 24)
    word = Math.imul(word, MULTIPLIER)
    hash = Math.imul(hash, MULTIPLIER) ^ Math.imul(word ^ (word >>> 24), MULTIPLIER)
  }
  if (tail < length) {
    for (let at = tail; at < length; at++) hash ^= (data[at] as number) << (8 * (at - tail))
    hash = Math.imul(hash, MULTIPLIER)
  }
  hash = Math.imul(hash ^ (hash >>> 13), MULTIPLIER)
  return hash ^ (hash >>> 15)
}

/** The partition on which Kafka's Java client puts a key. */
export function partitionForKey(
  key: Uint8Array,
  partitionCount: number,
  length: number = key.length,
): number {
  return (murmur2(key, length) & 0x7fffffff) % partitionCount
}

/**
 * Murmur2 as kafkajs computed it before version 2. It multiplies doubles, which drops low bits, and it
 * mixes in a trailing partial word twice. Both are kept, since they decide where existing keys are.
 */
export function kafkajsLegacyPartition(
  key: Uint8Array,
  partitionCount: number,
  length: number = key.length,
): number {
  const byte = (at: number): number => (at < length ? (key[at] as number) : 0)
  const word = (at: number): number =>
    byte(at) | (byte(at + 1) << 8) | (byte(at + 2) << 16) | (byte(at + 3) << 24)
  let hash = 0x9747b28c ^ length
  for (let at = 0; at < length; at += 4) {
    const mixed = word(at) * MULTIPLIER
    hash = (hash * MULTIPLIER) ^ ((mixed ^ (mixed >>> 24)) * MULTIPLIER)
  }
  if (length % 4 !== 0) hash = (hash ^ word(length & ~3)) * MULTIPLIER
  hash = (hash ^ (hash >>> 13)) * MULTIPLIER
  return ((hash ^ (hash >>> 15)) & 0x7fffffff) % partitionCount
}
