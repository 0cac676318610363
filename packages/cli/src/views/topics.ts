import type { ConfigEntry, TopicDescription } from '@tidemark/client'
import { counted } from '../terminal/numbers.ts'
import { type Column, table } from '../terminal/table.ts'
import type { Terminal } from '../terminal/terminal.ts'

type Partition = TopicDescription['partitions'][number]
type PartitionDetails = Partition & { logStart: bigint | null; logEnd: bigint | null }

export interface TopicDetails extends TopicDescription {
  partitions: PartitionDetails[]
}

export interface SettingChange {
  topic: string
  name: string
  previous: string | null
  /** Null for the default. */
  next: string | null
  note: string | null
}

const TOPIC_COLUMNS: Column<TopicDescription>[] = [
  { title: 'TOPIC', cell: ({ topic }) => topic },
  { title: 'PARTITIONS', cell: ({ partitions }) => partitions.length, numeric: true },
  { title: 'REPLICAS', cell: ({ partitions }) => partitions[0]?.replicas.length ?? null, numeric: true },
  { title: 'NOTE', cell: troublesOf, optional: true, style: 'yellow' },
]

const PARTITION_COLUMNS: Column<PartitionDetails>[] = [
  { title: 'PARTITION', cell: ({ partition }) => partition, numeric: true },
  { title: 'LEADER', cell: ({ leader }) => leader, numeric: true },
  { title: 'REPLICAS', cell: ({ replicas }) => replicas.join(',') },
  { title: 'IN-SYNC', cell: ({ inSyncReplicas }) => inSyncReplicas.join(',') || null },
  { title: 'LOG-START', cell: ({ logStart }) => logStart, numeric: true },
  { title: 'LOG-END', cell: ({ logEnd }) => logEnd, numeric: true },
  { title: 'NOTE', cell: troubleOf, optional: true, style: 'yellow' },
]

const SETTING_COLUMNS: Column<ConfigEntry>[] = [
  { title: 'SETTING', cell: ({ name }) => name },
  { title: 'VALUE', cell: ({ value }) => value },
  { title: 'SOURCE', cell: ({ source }) => source },
]

export const SETTING_CHANGE_COLUMNS: Column<SettingChange>[] = [
  { title: 'TOPIC', cell: ({ topic }) => topic },
  { title: 'SETTING', cell: ({ name }) => name },
  { title: 'OLD', cell: ({ previous }) => previous },
  { title: 'NEW', cell: ({ next }) => next ?? 'the default', style: 'bold' },
  { title: 'NOTE', cell: ({ note }) => note ?? '', optional: true, style: 'yellow' },
]

export const DELETION_COLUMNS: Column<{ topic: string; partitions: number; records: bigint | null }>[] = [
  { title: 'TOPIC', cell: ({ topic }) => topic },
  { title: 'PARTITIONS', cell: ({ partitions }) => partitions, numeric: true },
  { title: 'RECORDS-AT-MOST', cell: ({ records }) => records, numeric: true, style: 'bold' },
]

export function showTopicList(terminal: Terminal, topics: readonly TopicDescription[]): void {
  terminal.show(topics.length === 0 ? ['No topics.'] : table(terminal, TOPIC_COLUMNS, topics))
}

export function showTopic(
  terminal: Terminal,
  details: TopicDetails & { settings: ConfigEntry[] | null },
): void {
  const { topic, topicId, partitions, settings } = details
  const id = topicId === null ? '' : `, and the id ${topicId}`
  terminal.print(`Topic "${topic}" has ${counted(partitions.length, 'partition')}${id}`, 'bold')
  terminal.show(table(terminal, PARTITION_COLUMNS, partitions))
  if (settings?.length) terminal.show(['', ...table(terminal, SETTING_COLUMNS, settings)])
}

function troubleOf({ leader, replicas, inSyncReplicas }: Partition): string {
  if (leader === null) return 'without a leader'
  return inSyncReplicas.length < replicas.length ? 'under-replicated' : ''
}

function troublesOf({ partitions }: TopicDescription): string {
  const troubles = partitions.map(troubleOf).filter(Boolean)
  return [...new Set(troubles)]
    .map((trouble) => `${troubles.filter((each) => each === trouble).length} ${trouble}`)
    .join(', ')
}
