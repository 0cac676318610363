// Puts readings of `admin.lag` into Prometheus's text format. docs/metrics.md lists the same metrics.
import { type LagTotal, type PartitionLag, totalLag } from '@tidemark/client'

export interface LagReading {
  /** When the last reading in which every group could be read began. Null before the first. */
  readonly completeAtMs: number | null
  readonly failed: boolean
  readonly rows: readonly PartitionLag[]
}

/** A value that is unknown gets no series. */
type Value = bigint | number | null
type Gauge<Subject> = readonly [name: string, help: string, value: (subject: Subject) => Value]

interface Group {
  readonly rows: readonly PartitionLag[]
  readonly total: LagTotal
}

const inSeconds = (ms: number | null): Value => (ms === null ? null : ms / 1000)

const OF_EXPORTER: readonly Gauge<LagReading>[] = [
  ['exporter_up', '1 if the last reading of the cluster was complete', ({ failed }) => Number(!failed)],
  [
    'exporter_last_success_timestamp_seconds',
    'When the last complete reading began',
    ({ completeAtMs }) => inSeconds(completeAtMs),
  ],
]

const OF_GROUP: readonly Gauge<Group>[] = [
  [
    'group_active_members',
    'Members that own a partition',
    ({ rows }) => new Set(rows.flatMap(({ owner, sharedBy }) => sharedBy ?? owner?.memberId ?? [])).size,
  ],
  ['group_unknown_partitions', 'Partitions whose lag is unknown', ({ total }) => total.unknownPartitions],
  ['group_waiting_retries', "Records in the group's retry topics, due or not", ({ total }) => total.retries],
  [
    'group_retry_overdue_seconds',
    'How long the oldest retry is overdue',
    ({ rows }) => {
      const delays = rows.filter(({ kind }) => kind === 'retry').map(({ timeLagMs }) => timeLagMs)
      return delays.includes(null)
        ? null
        : inSeconds(delays.reduce<number>((most, ms) => Math.max(most, ms ?? 0), 0))
    },
  ],
  [
    'group_dead_letters',
    'Dead letters that were neither replayed nor discarded',
    ({ total }) => total.deadLetters,
  ],
]

const OF_PARTITION: readonly Gauge<PartitionLag>[] = [
  ['group_lag_records', 'The end of the log less the committed offset', ({ lag }) => lag],
  [
    'group_remaining_records',
    'The lag less the work that is finished above the commit',
    ({ remaining }) => remaining,
  ],
  [
    'group_record_age_seconds',
    'The age of the oldest unfinished record, or 0 if there is none',
    ({ timeLagMs }) => inSeconds(timeLagMs),
  ],
  [
    'group_oldest_unfinished_offset',
    "That record's offset, if there is one",
    ({ oldestOffset }) => oldestOffset,
  ],
  ['group_committed_offset', 'The committed offset', ({ committed }) => committed],
]

export function lagMetrics(reading: LagReading): string {
  const byGroup = new Map<string, PartitionLag[]>()
  for (const row of reading.rows)
    if (byGroup.get(row.groupId)?.push(row) === undefined) byGroup.set(row.groupId, [row])
  const groups = Array.from(byGroup, ([groupId, rows]): [string, Group] => [
    `{group=${quoted(groupId)}}`,
    { rows, total: totalLag(rows) },
  ])
  const partitions = reading.rows
    .filter(({ kind }) => kind === 'source')
    .map((row): [string, PartitionLag] => [
      `{group=${quoted(row.groupId)},topic=${quoted(row.topic)},partition="${row.partition}"}`,
      row,
    ])
  return (
    families(OF_EXPORTER, [['', reading]]) + families(OF_GROUP, groups) + families(OF_PARTITION, partitions)
  )
}

function families<Subject>(gauges: readonly Gauge<Subject>[], subjects: [labels: string, Subject][]): string {
  let text = ''
  for (const [name, help, read] of gauges) {
    text += `# HELP tidemark_${name} ${help}\n# TYPE tidemark_${name} gauge\n`
    for (const [labels, subject] of subjects) {
      const value = read(subject)
      if (value !== null) text += `tidemark_${name}${labels} ${value}\n`
    }
  }
  return text
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`
}
