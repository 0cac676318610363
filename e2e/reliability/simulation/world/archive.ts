import type { MockCluster } from '@tidemark/mock-broker'
import type { ConsumerRecord } from '@tidemark/shared'
import { GROUP, TOPIC } from '../scenario.ts'
import { idOf, type StoredCommit } from './history.ts'

export type Removal = 'truncation' | 'compaction' | 'retention'

/** A record that a consumer could read at some time. */
export interface ArchivedRecord {
  readonly id: string
  readonly partition: number
  readonly offset: bigint
  readonly key: string | null
  readonly value: string
  /** The leader epoch of the last truncation before it was written; a position from an earlier one is void here. */
  readonly sinceEpoch: number
  removed: { by: Removal; atMs: number } | null
  /** Whether the log was cut below it, perhaps after compaction had taken it. */
  truncated: boolean
}

/** Remembers what the broker's logs have held, since faults take records and commits out of them. */
export class Archive {
  readonly #cluster: MockCluster
  readonly #records = new Map<string, ArchivedRecord>()
  readonly #commits = new Map<bigint, StoredCommit>()
  readonly #truncatedInEpoch = new Map<number, number>()

  constructor(cluster: MockCluster) {
    this.#cluster = cluster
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
      const { offset: nextOffset, leaderEpoch, metadata } = entry.value
      const position = { topic, partition, nextOffset, metadata, ...(leaderEpoch < 0 ? {} : { leaderEpoch }) }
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
    if (by !== 'truncation') return gone.length
    const { partitions } = this.#cluster.topic(TOPIC)
    for (const record of this.#records.values()) {
      const log = partitions[record.partition]
      if (log === undefined || record.offset < log.endOffset || record.truncated) continue
      record.truncated = true
      this.#truncatedInEpoch.set(record.partition, log.leaderEpoch)
    }
    return gone.length
  }

  #read(): Set<ArchivedRecord> {
    return new Set(this.#cluster.records(TOPIC).map((record) => this.#entry(record)))
  }

  #entry(record: ConsumerRecord): ArchivedRecord {
    const id = idOf(record)
    const known = this.#records.get(id)
    // A batch that is sent again after a truncation can land where it was.
    if (known?.removed === null) return known
    if (known !== undefined) this.#records.set(`${id} until ${this.#records.size}`, known)
    const entry: ArchivedRecord = {
      id,
      partition: record.partition,
      offset: record.offset,
      key: record.key?.toString() ?? null,
      value: String(record.value),
      sinceEpoch: this.#truncatedInEpoch.get(record.partition) ?? -1,
      removed: null,
      truncated: false,
    }
    this.#records.set(id, entry)
    return entry
  }
}
