import type { MockCluster } from '@tidemark/mock-broker'
import { type ConsumerRecord, partitionKey } from '@tidemark/shared'
import { GROUP, SOURCES } from '../scenario.ts'
import { idOf, type StoredCommit } from './history.ts'

export type Removal = 'truncation' | 'compaction' | 'retention' | 'deletion'

/** A record that a consumer could read at some time. */
export interface ArchivedRecord {
  readonly id: string
  readonly topic: string
  readonly topicId: string
  readonly partition: number
  readonly offset: bigint
  readonly key: string | null
  readonly value: string
  /** The leader epoch of the last truncation before it was written; a position from an earlier one is void here. */
  readonly sinceEpoch: number
  removed: { by: Removal; atMs: number } | null
  /** Whether the log was cut below it or deleted, perhaps after compaction had taken it. */
  truncated: boolean
}

/** Remembers what the broker's logs have held, since faults take records and commits out of them. */
export class Archive {
  /** The ids of records that were deleted with their topic while a transaction hid them. */
  readonly neverReadable = new Set<string>()
  readonly #cluster: MockCluster
  readonly #records = new Map<string, ArchivedRecord>()
  readonly #commits = new Map<bigint, StoredCommit>()
  readonly #truncatedInEpoch = new Map<string, number>()

  constructor(cluster: MockCluster) {
    this.#cluster = cluster
  }

  /** The source topics that exist now. */
  sources(): string[] {
    return this.#cluster.topics().filter((topic) => SOURCES.includes(topic))
  }

  /** Null while there is no such topic. */
  topicId(topic: string): string | null {
    return this.#cluster.topics().includes(topic) ? this.#cluster.topic(topic).id : null
  }

  records(): ArchivedRecord[] {
    this.#read()
    return [...this.#records.values()]
  }

  /** In the order they were stored. One in a transaction counts only once that is committed. */
  commits(): StoredCommit[] {
    for (const entry of this.#cluster.group(GROUP).log()) {
      if (entry.type !== 'OffsetCommit' || entry.value === null) continue
      if (entry.transaction === 'open' || entry.transaction === 'aborted') continue
      const { topic, partition } = entry.key
      const { offset: nextOffset, leaderEpoch, metadata, topicId } = entry.value
      const position = {
        topic,
        topicId,
        partition,
        nextOffset,
        metadata,
        ...(leaderEpoch < 0 ? {} : { leaderEpoch }),
      }
      this.#commits.set(entry.offset, { ...position, audience: GROUP, atMs: entry.timestampMs })
    }
    return [...this.#commits].sort(([a], [b]) => Number(a - b)).map(([, commit]) => commit)
  }

  /** Runs `remove`, which takes effect at once, and returns how many records it took. */
  removing(by: Removal, remove: () => unknown): number {
    const before = this.#read()
    remove()
    const after = this.#read()
    const gone = [...before].filter((record) => !after.has(record))
    const atMs = this.#cluster.now()
    for (const record of gone) record.removed = { by, atMs }
    if (by === 'truncation') this.#noteCuts()
    return gone.length
  }

  deleteTopic(topic: string): void {
    for (const record of this.#cluster.records(topic, { isolation: 'read_uncommitted' }))
      this.neverReadable.add(idOf(record))
    this.removing('deletion', () => this.#cluster.deleteTopic(topic))
    for (const record of this.#records.values()) {
      if (record.topic !== topic) continue
      record.truncated = true
      this.neverReadable.delete(record.id)
      this.#truncatedInEpoch.delete(partitionKey(record))
    }
  }

  #noteCuts(): void {
    const logs = new Map(this.sources().map((topic) => [topic, this.#cluster.topic(topic).partitions]))
    for (const record of this.#records.values()) {
      const log = logs.get(record.topic)?.[record.partition]
      if (log === undefined || record.offset < log.endOffset || record.truncated) continue
      record.truncated = true
      this.#truncatedInEpoch.set(partitionKey(record), log.leaderEpoch)
    }
  }

  #read(): Set<ArchivedRecord> {
    return new Set(
      this.sources().flatMap((topic) => {
        const { id } = this.#cluster.topic(topic)
        return this.#cluster.records(topic).map((record) => this.#entry(record, id))
      }),
    )
  }

  #entry(record: ConsumerRecord, topicId: string): ArchivedRecord {
    const id = idOf(record)
    const known = this.#records.get(id)
    // A batch that is sent again after a truncation can land where it was.
    if (known?.removed === null) return known
    if (known !== undefined) this.#records.set(`${id} until ${this.#records.size}`, known)
    const entry: ArchivedRecord = {
      id,
      topic: record.topic,
      topicId,
      partition: record.partition,
      offset: record.offset,
      key: record.key?.toString() ?? null,
      value: String(record.value),
      sinceEpoch: this.#truncatedInEpoch.get(partitionKey(record)) ?? -1,
      removed: null,
      truncated: false,
    }
    this.#records.set(id, entry)
    return entry
  }
}
