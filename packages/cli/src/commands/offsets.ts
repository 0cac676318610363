import type { Command } from 'commander'
import { examples } from '../terminal/arguments.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { addExport } from './offsets/export.ts'
import { addImport } from './offsets/import.ts'
import { addLog } from './offsets/log.ts'
import { addMigrate } from './offsets/migrate.ts'
import { addReset } from './offsets/reset.ts'

export function addOffsets(program: Command, terminal: Terminal): void {
  const offsets = program
    .command('offsets')
    .summary("read the offsets topic; reset, export, import or migrate a group's offsets")
    .description('Reads and moves offsets. A move shows its plan and changes nothing until --execute.')
    .addHelpText(
      'after',
      examples(
        'offsets log --brokers 127.0.0.1:9092 --group billing',
        'offsets reset --brokers 127.0.0.1:9092 --group billing --all-topics --to-earliest',
      ),
    )
  for (const add of [addLog, addReset, addExport, addImport, addMigrate]) add(offsets, terminal)
}
