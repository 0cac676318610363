// What the server tells the page. The page is compiled against this file, so it imports nothing.

/** A 64-bit integer in decimal, since a JSON number is exact only up to 2^53. */
export type Decimal = string

export interface View {
  /** Null until the cluster has answered once. */
  cluster: ClusterView | null
  /** Why the latest reading failed. The rest of the view is then from an earlier one. */
  problem: string | null
  /** Null unless the cluster is a mock that this process runs. */
  mock: { nowMs: number; compactedTopics: string[] } | null
  intervalMs: number
  groups: GroupSummary[]
  /** The group that was asked for, or every topic. Null until it has been read. */
  subject: GroupView | TopicsView | null
}

export interface ClusterView {
  clusterId: string | null
  brokers: string[]
  readAtMs: number
}

export interface GroupSummary {
  groupId: string
  state: string | null
  /** Null if the group has not been read yet, or has no commit within a log. */
  lag: Decimal | null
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

export interface GroupStatus {
  state: string
  protocol: string
  assignor: string | null
  coordinator: number
  lag: Decimal | null
  members: MemberView[]
  partitions: PartitionView[]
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
  finishedCount: Decimal
  /** The commit's metadata, unless it is a skip map that applies. */
  metadata: string
  /** A member id. */
  owner: string | null
}

export interface LagPoint {
  atMs: number
  lag: Decimal
}

/** The group's part of `__consumer_offsets`. */
export interface LogView {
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
