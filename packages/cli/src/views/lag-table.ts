import type { LagTotal, PartitionLag } from '@tidemark/client'
import { counted } from '../terminal/numbers.ts'
import { type Column, table } from '../terminal/table.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { formatDuration, memberName, shellWord } from '../terminal/wording.ts'

/** `stuckMs` is how long the command has seen the oldest unfinished record stay the same. */
export type LagRow = PartitionLag & { stuckMs?: number }

/** A consumer's default `stallTimeoutMs`. A younger record is more likely in hand than stuck. */
export const STALL_MS = 30_000

const PLACE: Column<LagRow>[] = [
  { title: 'GROUP', cell: (row) => row.groupId },
  { title: 'TOPIC', cell: (row) => row.topic },
  { title: 'PARTITION', cell: (row) => row.partition, numeric: true },
]
const left = (title: string): Column<LagRow> => ({
  title,
  cell: (row) => row.remaining,
  numeric: true,
  style: 'bold',
})
const age = (title: string): Column<LagRow> => ({
  title,
  cell: ({ timeLagMs }) => (timeLagMs === null ? null : formatDuration(timeLagMs)),
  numeric: true,
})
const OFFSETS: Column<LagRow>[] = [
  { title: 'COMMITTED', cell: (row) => row.committed, numeric: true },
  { title: 'LOG-END', cell: (row) => row.logEnd, numeric: true },
  { title: 'LAG', cell: (row) => row.lag, numeric: true },
]
const OWNER: Column<LagRow> = {
  title: 'OWNER',
  cell: ({ owner, sharedBy }) =>
    sharedBy?.length ? `shared by ${sharedBy.length}` : owner && memberName(owner),
}
const NOTE: Column<LagRow> = { title: 'NOTE', cell: noteOn, optional: true, style: 'yellow' }

const SECTIONS = [
  { kind: 'source', heading: null, columns: [...PLACE, ...OFFSETS, left('LEFT'), age('AGE'), OWNER, NOTE] },
  {
    kind: 'retry',
    heading: 'Retry topics',
    columns: [...PLACE, ...OFFSETS, left('WAITING'), age('OVERDUE'), OWNER, NOTE],
  },
  { kind: 'dead-letter', heading: 'Dead letters', columns: [...PLACE, left('WAITING'), age('AGE'), NOTE] },
]

/** One table for the topics that groups read, and one each for the retries and the dead letters that wait. */
export function lagTables(terminal: Terminal, rows: readonly LagRow[]): string[] {
  const lines = SECTIONS.flatMap(({ kind, heading, columns }) => {
    const section = rows.filter((row) => row.kind === kind && (kind === 'source' || row.remaining !== 0n))
    if (section.length === 0) return []
    return [
      '',
      ...(heading === null ? [] : [terminal.paint(heading, 'bold')]),
      ...table(terminal, columns, section),
    ]
  })
  return lines.slice(1)
}

export function totalLines(total: LagTotal): string[] {
  const {
    partitions,
    unknownPartitions: unknown,
    lag,
    remaining,
    timeLagMs,
    untimedPartitions: untimed,
  } = total
  const unknownMore = unknown > 0 ? `; unknown for ${unknown} more` : ''
  const oldest = timeLagMs ? `, the oldest from ${formatDuration(timeLagMs)} ago` : ''
  const ageUnknown = untimed > 0 ? `; its age is unknown for ${counted(untimed, 'partition')}` : ''
  const waiting = (what: string, count: bigint | null): string[] =>
    count === 0n ? [] : [`${what}: ${count ?? 'unknown'}`]
  return [
    `Total lag: ${lag} over ${counted(partitions - unknown, 'partition')}${unknownMore}`,
    `Work left: ${unknown > 0 ? 'at least ' : ''}${remaining}${oldest}${ageUnknown}`,
    ...waiting('Waiting retries', total.retries),
    ...waiting('Waiting dead letters', total.deadLetters),
  ]
}

/** The commands that show and clear the oldest record that seems stuck. The caller escapes them. */
export function nextSteps(rows: readonly LagRow[]): string[] {
  const [row] = rows
    .filter(
      ({ owner, blocked, stuckMs, timeLagMs }) =>
        owner && (stuckMs || (blocked && (timeLagMs ?? 0) >= STALL_MS)),
    )
    .sort((a, b) => (b.timeLagMs ?? 0) - (a.timeLagMs ?? 0))
  if (row === undefined) return []
  const { groupId, topic, partition, oldestOffset } = row
  const place = `--topic ${topic} --partition ${partition} --offset ${oldestOffset}`
  return [
    '',
    `Offset ${oldestOffset} of ${topic}-${partition} holds back group "${groupId}". To see it, and to dead-letter it:`,
    `  tidemark consume ${place} --max-records 1 --format full`,
    `  tidemark unblock --group ${shellWord(groupId)} ${place}`,
  ]
}

/** Where the row stays while it is stuck. A share group's oldest offset is an estimate, which moves as the log grows. */
export function heldAt({ oldestOffset, sharedBy, committed }: PartitionLag): bigint | null {
  return sharedBy && oldestOffset !== null ? committed : oldestOffset
}

/** Where an offset stands if it is outside its log. */
export function rangeNote(offset: bigint, logStart: bigint, logEnd: bigint): string {
  if (offset < logStart) return `before the log start, ${logStart}`
  return offset > logEnd ? `past the log end, ${logEnd}` : ''
}

function noteOn(row: LagRow): string {
  const { committed, logStart, logEnd, kind } = row
  if (logStart === null || logEnd === null) return 'deleted, without a leader, or hidden from you'
  if (kind === 'dead-letter') return ''
  const unknown = row.remaining === null ? `nothing ${row.sharedBy ? 'acknowledged' : 'committed'}` : ''
  return (committed === null ? unknown : rangeNote(committed, logStart, logEnd)) || holdUpNote(row, logEnd)
}

function holdUpNote(row: LagRow, logEnd: bigint): string {
  const { remaining, blocked, stuckMs } = row
  const oldestOffset = heldAt(row)
  if (oldestOffset === null || remaining === null) return ''
  const finished = blocked ? `; ${logEnd - oldestOffset - remaining} after it finished` : ''
  if (stuckMs) return `at offset ${oldestOffset} for ${formatDuration(stuckMs)}${finished}`
  return blocked ? `blocked by offset ${oldestOffset}${finished}` : ''
}
