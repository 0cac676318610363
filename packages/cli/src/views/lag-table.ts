import type { PartitionLag } from '@tidemark/client'
import { type Column, table } from '../terminal/table.ts'
import type { Terminal } from '../terminal/terminal.ts'

const HEADINGS = { source: null, retry: 'Retry topics', 'dead-letter': 'Dead letters' }

const COLUMNS: Column<PartitionLag>[] = [
  { title: 'GROUP', cell: (row) => row.groupId },
  { title: 'TOPIC', cell: (row) => row.topic },
  { title: 'PARTITION', cell: (row) => row.partition, numeric: true },
  { title: 'COMMITTED', cell: (row) => row.committed, numeric: true },
  { title: 'LOG-END', cell: (row) => row.logEnd, numeric: true },
  { title: 'LAG', cell: (row) => row.lag, numeric: true, style: 'bold' },
  {
    title: 'OWNER',
    cell: ({ owner }) => owner && `${owner.instanceId ?? owner.clientId} (${owner.host.replace(/^\//, '')})`,
  },
  { title: 'NOTE', cell: noteOn, optional: true, style: 'yellow' },
]

/** One table for the topics that groups read, and one each for their retries and their dead letters. */
export function lagTables(terminal: Terminal, rows: readonly PartitionLag[]): string[] {
  const lines = Object.entries(HEADINGS).flatMap(([kind, heading]) => {
    const section = rows.filter((row) => row.kind === kind)
    if (section.length === 0) return []
    return [
      '',
      ...(heading === null ? [] : [terminal.paint(heading, 'bold')]),
      ...table(terminal, COLUMNS, section),
    ]
  })
  return lines.slice(1)
}

/** Where an offset stands if it is outside its log. */
export function rangeNote(offset: bigint, logStart: bigint, logEnd: bigint): string {
  if (offset < logStart) return `before the log start, ${logStart}`
  return offset > logEnd ? `past the log end, ${logEnd}` : ''
}

function noteOn({ committed, logStart, logEnd, kind }: PartitionLag): string {
  if (logStart === null || logEnd === null) return 'deleted, or without a leader'
  if (committed !== null) return rangeNote(committed, logStart, logEnd)
  return kind === 'dead-letter' || logEnd === logStart ? '' : 'nothing committed'
}
