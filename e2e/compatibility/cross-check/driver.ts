// What the scenarios need from a client. Offsets are numbers here, and -1 means that none is stored.

export interface Outgoing {
  partition?: number
  key?: string | null
  value: string | null
  headers?: Record<string, string>
  timestampMs?: number
}

export interface Incoming extends Required<Outgoing> {
  offset: number
}

export interface JoinOptions {
  group: string
  topic: string
  /** Where to go when nothing is stored, or the stored offset is out of range. Default `earliest`. */
  from?: 'earliest' | 'latest'
  /** Default true. */
  autoCommit?: boolean
  readUncommitted?: boolean
}

export interface Member {
  /** Grows as records are handled. */
  readonly records: Incoming[]
  assigned(): number[]
  commit(partition: number, nextOffset: number, metadata?: string): Promise<void>
  seek(partition: number, offset: number): Promise<void>
  pause(partition: number): void
  resume(partition: number): void
  leave(): Promise<void>
}

interface TransactionPlan {
  id: string
  topic: string
  records: Outgoing[]
  offset?: { group: string; topic: string; nextOffset: number }
  outcome: 'commit' | 'abort'
  /** Runs when everything has been sent, while the transaction is still open. */
  beforeEnd?(): Promise<unknown>
}

export interface Driver {
  createTopic(topic: string, partitions: number, config?: Record<string, string>): Promise<void>
  growTopic(topic: string, partitions: number): Promise<void>
  deleteTopic(topic: string): Promise<void>
  topics(): Promise<string[]>
  topicConfig(topic: string, name: string): Promise<string | null | undefined>
  /** The first and the end offset of each partition. */
  bounds(topic: string): Promise<[number, number][]>
  /** The first offset of partition 0 at or after a time. */
  offsetAt(topic: string, timestampMs: number): Promise<number>
  deleteRecords(topic: string, before: number): Promise<void>
  /** Resolves to the first new offset of each partition that was written. */
  send(topic: string, records: Outgoing[], compression?: 'gzip'): Promise<Record<number, number>>
  transact(plan: TransactionPlan): Promise<void>
  /** Resolves once the member knows its positions. */
  join(options: JoinOptions): Promise<Member>
  committed(group: string, topic: string): Promise<{ offset: number; metadata: string }[]>
  setOffset(group: string, topic: string, nextOffset: number): Promise<void>
  describeGroup(group: string): Promise<{ state: string; members: number }>
  groups(): Promise<string[]>
  deleteGroup(group: string): Promise<void>
  /** Kafka's name for the error code behind a rejection. */
  errorName(error: unknown): string
  close(): Promise<void>
}
