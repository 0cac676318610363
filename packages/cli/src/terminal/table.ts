import { loadLibrary, printable } from '@tidemark/shared'
import widths from './string-width.cjs'
import type { Style, Terminal } from './terminal.ts'

export interface Column<Row> {
  title: string
  /** Null shows as a dash. */
  cell(row: Row): string | number | bigint | null
  /** Aligns to the right. */
  numeric?: boolean
  /** Leaves the column out when no row has anything in it. */
  optional?: boolean
  style?: Style
}

/** The library compiles Unicode's emoji tables as it loads, which takes longer than starting Node does. */
function stringWidth(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : loadLibrary(widths, 'A table').default(text)
}

/** The lines of an aligned table, with control characters escaped. */
export function table<Row>(
  terminal: Terminal,
  columns: readonly Column<Row>[],
  rows: readonly Row[],
): string[] {
  const shown = columns.filter(
    ({ optional, cell }) => !optional || rows.some((row) => (cell(row) ?? '') !== ''),
  )
  const laidOut = shown.map(({ title, cell, numeric, style }) => {
    const texts = [title, ...rows.map((row) => printable(String(cell(row) ?? '-')))]
    const width = texts.reduce((widest, text) => Math.max(widest, stringWidth(text)), 0)
    return texts.map((text, line) => {
      const padding = ' '.repeat(width - stringWidth(text))
      const painted = text === '' ? text : terminal.paint(text, line === 0 ? 'dim' : style)
      return numeric ? padding + painted : painted + padding
    })
  })
  return Array.from({ length: rows.length + 1 }, (_, line) =>
    laidOut
      .map((cells) => cells[line])
      .join('  ')
      .trimEnd(),
  )
}
