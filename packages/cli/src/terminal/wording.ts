import { printable } from '@tidemark/shared'

/** ISO 8601 in UTC, or the number itself where it is no date. */
export function formatTime(timestampMs: number): string {
  const date = new Date(timestampMs)
  return timestampMs < 0 || Number.isNaN(date.getTime()) ? String(timestampMs) : date.toISOString()
}

/** One line of JSON. A bigint is a decimal string, and what JSON leaves raw but a terminal obeys is escaped. */
export function jsonLine(value: unknown): string {
  return printable(JSON.stringify(value, (_key, item) => (typeof item === 'bigint' ? String(item) : item)))
}
