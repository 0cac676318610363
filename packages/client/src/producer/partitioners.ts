import {
  type Bytes,
  type HeaderInput,
  kafkajsLegacyPartition,
  murmur2,
  partitionForKey,
} from '@tidemark/shared'

/** Picks a partition for a serialized record, or returns `null` to leave the choice to the producer. */
export type Partitioner = (
  record: { topic: string; key?: Bytes; value: Bytes; headers?: readonly HeaderInput[] },
  partitionCount: number,
) => number | null

/** The built-in ways to place a key. Each leaves records without a key to the producer. */
export type PartitionerName = 'murmur2' | 'consistent-hash' | 'kafkajs-legacy'

type KeyPlacement = (key: Uint8Array, partitionCount: number, length: number) => number

const scratch = Buffer.allocUnsafeSlow(768)

function byKey(place: KeyPlacement): Partitioner {
  return ({ key }, partitionCount) => {
    if (key === undefined || key === null) return null
    if (typeof key !== 'string') return place(key, partitionCount, key.length)
    if (key.length * 3 <= scratch.length) return place(scratch, partitionCount, writeScratch(key))
    const bytes = Buffer.from(key)
    return place(bytes, partitionCount, bytes.length)
  }
}

function writeScratch(text: string): number {
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at)
    if (unit > 0x7f) return scratch.write(text)
    scratch[at] = unit
  }
  return text.length
}

/** Lamping and Veach's jump hash of the key's unsigned murmur2: a key only ever moves to a new partition. */
const jumpHash: KeyPlacement = (key, partitionCount, length) => {
  let state = BigInt(murmur2(key, length) >>> 0)
  let partition = 0
  for (let next = 0; next < partitionCount; ) {
    partition = next
    state = BigInt.asUintN(64, state * 2862933555777941757n + 1n)
    next = Math.floor((partition + 1) * (2 ** 31 / (Number(state >> 33n) + 1)))
  }
  return partition
}

export const PARTITIONERS: Record<PartitionerName, Partitioner> = {
  murmur2: byKey(partitionForKey),
  'consistent-hash': byKey(jumpHash),
  'kafkajs-legacy': byKey(kafkajsLegacyPartition),
}
