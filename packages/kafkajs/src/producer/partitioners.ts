import { kafkajsLegacyPartition, partitionForKey, systemRuntime } from '@tidemark/shared'
import type { PartitionMetadata } from '../admin/shapes.ts'
import type { Message } from './shapes.ts'

/** What a partitioner decides from. */
export interface PartitionerArgs {
  topic: string
  partitionMetadata: PartitionMetadata[]
  message: Message
}

/** Makes the function that picks a message's partition. */
export type ICustomPartitioner = () => (args: PartitionerArgs) => number

export type DefaultPartitioner = ICustomPartitioner
export type LegacyPartitioner = ICustomPartitioner

function partitionerWith(place: (key: Buffer, partitionCount: number) => number): ICustomPartitioner {
  return () => {
    const turns = new Map<string, number>()
    return ({ topic, partitionMetadata, message: { key, partition } }) => {
      if (partition != null) return partition
      if (key != null)
        return place(Buffer.isBuffer(key) ? key : Buffer.from(String(key)), partitionMetadata.length)
      const turn = turns.get(topic) ?? Math.floor(systemRuntime.random.next() * partitionMetadata.length)
      turns.set(topic, turn + 1)
      const led = partitionMetadata.filter(({ leader }) => leader >= 0)
      return led[turn % led.length]?.partitionId ?? turn % partitionMetadata.length
    }
  }
}

const javaCompatible = partitionerWith(partitionForKey)

/** Keys go where Java's client puts them, or where kafkajs 1 did. Messages without a key take turns. */
export const Partitioners = {
  DefaultPartitioner: javaCompatible,
  JavaCompatiblePartitioner: javaCompatible,
  LegacyPartitioner: partitionerWith(kafkajsLegacyPartition),
}
