// What the server tells the page. The page is compiled against this file, so it imports nothing.

/** A 64-bit integer in decimal, since a JSON number is exact only up to 2^53. */
export type Decimal = string

export interface View {
  /** Null until the cluster has answered once. */
  cluster: ClusterView | null
  /** Why the latest reading failed. The rest of the view is then from an earlier one. */
  problem: string | null
  /** When the subject was read, if that is too long ago to call it live. */
  lateSinceMs: number | null
  /** Null unless the cluster is a mock that this process runs. */
  mock: { nowMs: number; compactedTopics: string[] } | null
  intervalMs: number
  groups: GroupSummary[]
  /** How many of them are still to be read for the first time. */
  unreadGroups: number
  /** The group that was asked for, or every topic. Null until it has been read. */
  subject: GroupView | TopicsView | null
}

export interface ClusterView {
  clusterId: string | null
  brokers: string[]
  readAtMs: number
}

/** Over the topics that a group reads, without its own for retries and dead letters. */
export interface GroupLag {
  /** Null if the group has not been read, or has no commit within a log. */
  lag: Decimal | null
  /** How many partitions the sum leaves out. */
  unknownPartitions: number
}

export interface GroupSummary extends GroupLag {
  groupId: string
  state: string | null
}

export interface TopicsView {
  kind: 'topics'
  problem: string | null
  partitions: PartitionView[]
  /** How many more partitions the cluster has. */
  omitted: number
}

export interface GroupView {
  kind: 'group'
  groupId: string
  problem: string | null
  /** Null if the group could never be read. */
  status: GroupStatus | null
  lagHistory: LagPoint[]
  log: LogView
}

export interface GroupStatus extends GroupLag {
  state: string
  protocol: string
  assignor: string | null
  coordinator: number
  work?: GroupWork
  members: MemberView[]
  partitions: PartitionView[]
}

/** Null stands for unknown. */
export interface GroupWork {
  left: Decimal | null
  /** Of the oldest unfinished record whose age is known. */
  ageMs: number | null
  /** How many partitions have work left whose age is unknown. */
  untimedPartitions: number
  retries: Decimal | null
  deadLetters: Decimal | null
}

export interface MemberView {
  memberId: string
  instanceId: string | null
  clientId: string
  host: string
  /** Such as `orders 0-3, 7`, one entry a topic. */
  assignment: string[]
}

export interface PartitionView {
  topic: string
  partition: number
  /** Both ends are null if the partition is gone or has no leader. */
  logStart: Decimal | null
  logEnd: Decimal | null
  committed: Decimal | null
  lag: Decimal | null
  /** Work finished above the commit. Many small ranges are joined into fewer of the same total length. */
  finished: [start: Decimal, end: Decimal][]
  /** The lag less that work, and less what retention has removed. */
  left: Decimal | null
  /** The offset of the record that holds the commit back, if later ones are finished. */
  blockedBy: Decimal | null
  /** The age of the oldest unfinished record. In a retry topic, how long it is overdue. */
  ageMs: number | null
  /** Whether the topic is the group's own, for retries or dead letters. */
  isCopy: boolean
  /** The commit's metadata, unless it is a skip map that applies. */
  metadata: string
  /** A member id. */
  owner: string | null
  /** In a share group, how many members have the partition. It then has no owner. */
  sharedBy?: number
}

export interface LagPoint {
  atMs: number
  lag: Decimal
  /** Whether the lag is unknown for some time before this point. */
  afterGap: boolean
}

/** The group's part of `__consumer_offsets`. */
export interface LogView {
  /** Changes when the offsets of records and events are those of another log. */
  id: string
  problem: string | null
  /** Null while the topic does not exist. */
  partition: number | null
  /** Whether older records, or some in between, were left unread or dropped. */
  partial: boolean
  /** Newest first, as is `records`. */
  events: TimelineEvent[]
  records: RecordView[]
  /** How many of the kept records match the search. */
  matching: number
  /** How many records that were read earlier have since been compacted away. */
  compacted: number
}

export interface TimelineEvent {
  /** Of the first record behind the event. */
  offset: Decimal
  atMs: number
  kind: 'commit' | 'backwards' | 'rebalance' | 'removal'
  text: string
  /** How many more partitions or members the event has than its text names. */
  more: number
}

export interface RecordView {
  offset: Decimal
  atMs: number
  type: string
  key: string
  /** Null for a tombstone. */
  value: string | null
  backwards: boolean
}

export type Action =
  | { action: 'read-again' }
  | { action: 'compact'; topic: string }
  | { action: 'jump-clock'; durationMs: number }
  | { action: 'expire-member'; groupId: string; memberId: string }
