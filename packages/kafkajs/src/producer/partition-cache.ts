import { systemClock } from '@tidemark/shared'
import type { PartitionMetadata } from '../admin/shapes.ts'
import { toTopicMetadata } from '../admin/topic-metadata.ts'
import type { Link } from '../connection/link.ts'

interface Entry {
  partitions: Promise<PartitionMetadata[]>
  expiresAt: number
}

/**
 * What partitioners are told about each topic. All the sends to a topic await one promise, and it is replaced
 * only by a settled one, so they reach the engine in call order.
 */
export class PartitionCache {
  readonly #entries = new Map<string, Entry>()
  readonly #link: Link
  readonly #autoCreate: boolean
  readonly #maxAgeMs: number

  constructor(link: Link, autoCreate: boolean, maxAgeMs: number) {
    this.#link = link
    this.#autoCreate = autoCreate
    this.#maxAgeMs = maxAgeMs
  }

  get(topic: string): Promise<PartitionMetadata[]> {
    const now = systemClock.monotonic()
    const known = this.#entries.get(topic)
    if (known && now < known.expiresAt) return known.partitions
    const partitions = this.#link.use(async ({ admin }) => {
      const described = await admin.describeTopics([topic], { autoCreate: this.#autoCreate })
      return described.flatMap((each) => toTopicMetadata(each).partitions)
    })
    const entry = { partitions: known?.partitions ?? partitions, expiresAt: now + this.#maxAgeMs }
    this.#entries.set(topic, entry)
    partitions.then(
      () => Object.assign(entry, { partitions }),
      () => this.forget(topic),
    )
    return entry.partitions
  }

  forget(topic: string): void {
    this.#entries.delete(topic)
  }

  clear(): void {
    this.#entries.clear()
  }
}
