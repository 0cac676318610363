import type { DeadLetter } from '@tidemark/client'
import { type Column, table } from '../terminal/table.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { formatTime, shortened } from '../terminal/wording.ts'
import { bytesText, placeOf, recordJson } from './record.ts'

const COLUMNS: Column<DeadLetter>[] = [
  { title: 'ID', cell: letterId },
  { title: 'FAILED-AT', cell: ({ failedAtMs }) => formatTime(failedAtMs) },
  { title: 'SOURCE', cell: ({ record }) => placeOf(record) },
  { title: 'ATTEMPTS', cell: ({ attempts }) => attempts, numeric: true },
  { title: 'KEY', cell: ({ record }) => record.key && shortened(bytesText(record.key)) },
  { title: 'ERROR', cell: ({ error }) => shortened(error) },
]

const STATE: Column<DeadLetter> = { title: 'STATE', cell: letterState }

export function showLetters(terminal: Terminal, letters: readonly DeadLetter[], summary: string): void {
  const settled = letters.some((letter) => letterState(letter) !== 'waiting')
  if (letters.length > 0)
    terminal.show([...table(terminal, settled ? COLUMNS.toSpliced(1, 0, STATE) : COLUMNS, letters), ''])
  terminal.print(letters.length > 0 ? summary : 'No dead letters.')
}

export function letterId({ partition, offset }: DeadLetter): string {
  return `${partition}:${offset}`
}

export function letterState({ replayed, discarded }: DeadLetter): 'waiting' | 'replayed' | 'discarded' {
  if (replayed) return 'replayed'
  return discarded ? 'discarded' : 'waiting'
}

export function letterJson(letter: DeadLetter): object {
  return { id: letterId(letter), ...letter, record: recordJson(letter.record) }
}
