import { comparePartitions, KafkaError, partitionKey, type TopicPartition } from '@tidemark/shared'
import type { Lease } from './lease.ts'
import { OwnedPartition, type PartitionHost } from './owned-partition.ts'

/** The partitions that a consumer owns. */
export class Holdings {
  readonly #owners = new Map<string, OwnedPartition>()
  readonly #host: PartitionHost

  constructor(host: PartitionHost) {
    this.#host = host
  }

  all(): OwnedPartition[] {
    return [...this.#owners.values()]
  }

  find(place: TopicPartition): OwnedPartition | undefined {
    return this.#owners.get(partitionKey(place))
  }

  /** Throws NOT_ASSIGNED. `action` is a verb, such as "pause". */
  require(action: string, place: TopicPartition): OwnedPartition {
    const owner = this.find(place)
    if (owner === undefined) throw notAssigned(action, place)
    return owner
  }

  /** The partition whose present lease this is. */
  of(lease: Lease): OwnedPartition | undefined {
    const owner = this.#owners.get(lease.key)
    return owner?.lease === lease ? owner : undefined
  }

  add(place: TopicPartition): OwnedPartition {
    const owner = new OwnedPartition(this.#host, place)
    this.#owners.set(owner.key, owner)
    return owner
  }

  remove(owner: OwnedPartition, reason: KafkaError): void {
    if (!owner.owned) return
    owner.disown(reason)
    this.#owners.delete(owner.key)
  }
}

/** Plain copies, in order, that are safe to give to the program. */
export function placesOf(places: readonly TopicPartition[]): TopicPartition[] {
  return places.map(({ topic, partition }) => ({ topic, partition })).sort(comparePartitions)
}

export function notAssigned(action: string, { topic, partition }: TopicPartition): KafkaError {
  const message = `Cannot ${action} ${topic}-${partition}: it is not assigned to this consumer`
  return new KafkaError('NOT_ASSIGNED', message, { topic, partition })
}
