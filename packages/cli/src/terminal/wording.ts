import type { GroupMemberDescription } from '@tidemark/client'
import { printable } from '@tidemark/shared'

const MAX_CELL_CHARACTERS = 48
const UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['m', 60],
  ['s', 1],
] as const

/** The two largest units, as in `3m12s`. */
export function formatDuration(durationMs: number): string {
  if (durationMs > 0 && durationMs < 1000) return `${Math.ceil(durationMs)}ms`
  const seconds = Math.floor(durationMs / 1000)
  const [[unit, size] = ['s', 1], smaller] = UNITS.filter(([, each]) => each <= seconds)
  const rest = smaller ? Math.floor((seconds % size) / smaller[1]) : 0
  return `${Math.floor(seconds / size)}${unit}${rest > 0 ? `${rest}${smaller?.[0]}` : ''}`
}

export function memberName(member: Pick<GroupMemberDescription, 'instanceId' | 'clientId' | 'host'>): string {
  return `${member.instanceId ?? member.clientId} (${member.host})`
}

/** Short enough for a table's cell. */
export function shortened(text: string): string {
  const characters = [...text.slice(0, 4 * MAX_CELL_CHARACTERS)]
  return characters.length > MAX_CELL_CHARACTERS
    ? `${characters.slice(0, MAX_CELL_CHARACTERS - 1).join('')}…`
    : text
}

/** Quotes a name so that a POSIX shell reads it as one word of plain text. */
export function shellWord(text: string): string {
  return /^[\w.@:/-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`
}

/** ISO 8601 in UTC, or the number itself where it is no date. */
export function formatTime(timestampMs: number): string {
  const date = new Date(timestampMs)
  return timestampMs < 0 || Number.isNaN(date.getTime()) ? String(timestampMs) : date.toISOString()
}

/** One line of JSON. A bigint is a decimal string, and what JSON leaves raw but a terminal obeys is escaped. */
export function jsonLine(value: unknown): string {
  return printable(JSON.stringify(value, (_key, item) => (typeof item === 'bigint' ? String(item) : item)))
}
