import { systemClock } from '@tidemark/shared'
import type { PartitionMetadata } from '../admin/shapes.ts'
import { toTopicMetadata } from '../admin/topic-metadata.ts'
import type { Link } from '../connection/link.ts'
import { KafkaJSProtocolError } from '../errors/classes.ts'
import { exhausted } from '../errors/translate.ts'

interface Entry {
  /** Undefined until the first answer. */
  partitions: PartitionMetadata[] | undefined
  readonly first: Promise<PartitionMetadata[]>
  /** The sends that still await `first`. Later ones queue behind them, so all reach the engine in call order. */
  waiting: number
  expiresAt: number
}

/** What partitioners are told about each topic. An old answer is used while a new one is asked for. */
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

  /** Undefined if a send has to go through `whenKnown`. */
  known(topic: string): PartitionMetadata[] | undefined {
    const entry = this.#entries.get(topic)
    if (entry?.partitions === undefined || entry.waiting > 0) return undefined
    if (systemClock.monotonic() >= entry.expiresAt) {
      entry.expiresAt = systemClock.monotonic() + this.#maxAgeMs
      this.#keep(topic, entry, this.#describe(topic))
    }
    return entry.partitions
  }

  async whenKnown<T>(topic: string, use: (partitions: PartitionMetadata[]) => Promise<T>): Promise<T> {
    let entry = this.#entries.get(topic)
    if (entry === undefined) {
      const expiresAt = systemClock.monotonic() + this.#maxAgeMs
      entry = { partitions: undefined, first: this.#describe(topic), waiting: 0, expiresAt }
      this.#entries.set(topic, entry)
      this.#keep(topic, entry, entry.first)
    }
    entry.waiting++
    const partitions = await entry.first.catch(asSendFailure)
    entry.waiting--
    return use(partitions)
  }

  /** Drops an answer that an error has contradicted, unless a newer one has taken its place. */
  forget(topic: string, partitions: PartitionMetadata[]): void {
    if (this.#entries.get(topic)?.partitions === partitions) this.#entries.delete(topic)
  }

  clear(): void {
    this.#entries.clear()
  }

  #describe(topic: string): Promise<PartitionMetadata[]> {
    return this.#link.use(async ({ admin }) => {
      const described = await admin.describeTopics([topic], { autoCreate: this.#autoCreate })
      return described.flatMap((each) => toTopicMetadata(each).partitions)
    })
  }

  #keep(topic: string, entry: Entry, answer: Promise<PartitionMetadata[]>): void {
    answer.then(
      (partitions) => Object.assign(entry, { partitions }),
      () => this.#entries.get(topic) === entry && this.#entries.delete(topic),
    )
  }
}

/** In kafkajs a send to a missing topic ends by using up its retries. */
function asSendFailure(error: unknown): never {
  throw error instanceof KafkaJSProtocolError && error.type === 'UNKNOWN_TOPIC_OR_PARTITION'
    ? exhausted(error)
    : error
}
