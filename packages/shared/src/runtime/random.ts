export interface Random {
  /** A number from 0 up to, but not including, 1. */
  next(): number
  /** Unpredictable in production, so fit for nonces. */
  bytes(length: number): Buffer
}

export const systemRandom: Random = {
  next: () => Math.random(),
  bytes: (length) => globalThis.crypto.getRandomValues(Buffer.alloc(length)),
}

/** The same seed gives the same sequence: a Weyl sequence through a 32-bit mixer. */
export function seededRandom(seed: number): Random {
  let state = mix(seed)
  const next = (): number => {
    state = (state + 0x9e3779b9) | 0
    return mix(state) / 2 ** 32
  }
  return { next, bytes: (length) => Buffer.from(Array.from({ length }, () => Math.floor(next() * 256))) }
}

/** An id in the form Kafka uses for topics and clusters. Like Kafka's, it never looks like a flag. */
export function randomKafkaUuid(random: Random): string {
  const id = random.bytes(16).toString('base64url')
  return id.startsWith('-') ? randomKafkaUuid(random) : id
}

function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b)
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35)
  return (twice ^ (twice >>> 16)) >>> 0
}
