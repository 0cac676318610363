// The plan that a command shows before it changes anything, and the flags and the check that such commands share.
import type { Client, CopiedOffset, ResetOffset } from '@tidemark/client'
import { higherOffset } from '@tidemark/shared'
import { type Command, Option } from 'commander'
import { counted } from '../terminal/numbers.ts'
import { type Column, table } from '../terminal/table.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { jsonLine } from '../terminal/wording.ts'

export interface Move extends CopiedOffset {
  groupId: string
  note?: string
  /** Where these are left out, they follow from the two offsets. */
  skipped?: bigint
  repeated?: bigint
}

export interface PlanFlags {
  execute?: boolean
  json?: boolean
}

type Change = Omit<ResetOffset, 'metadata'> & { groupId: string; note: string | null }

const COLUMNS: Column<Change>[] = [
  { title: 'GROUP', cell: (move) => move.groupId },
  { title: 'TOPIC', cell: (move) => move.topic },
  { title: 'PARTITION', cell: (move) => move.partition, numeric: true },
  { title: 'OLD', cell: (move) => move.previous, numeric: true },
  { title: 'NEW', cell: (move) => move.nextOffset, numeric: true, style: 'bold' },
  { title: 'EFFECT', cell: effectOf },
  { title: 'NOTE', cell: (move) => move.note ?? '', optional: true, style: 'yellow' },
]

export function addPlanFlags(command: Command, action = 'store the offsets'): Command {
  return command
    .option('--execute', action)
    .addOption(new Option('--dry-run', 'only show the plan, which is the default').conflicts('execute'))
    .option('--json', 'print the plan as JSON')
}

export function showPlan(terminal: Terminal, moves: readonly Move[], flags: PlanFlags): void {
  const changes = moves.map((move): Change => {
    const { groupId, topic, partition, previous, nextOffset, note } = move
    const distance = nextOffset - (previous ?? nextOffset)
    const { skipped = higherOffset(distance, 0n), repeated = higherOffset(-distance, 0n) } = move
    return { groupId, topic, partition, previous, nextOffset, skipped, repeated, note: note || null }
  })
  const offsets = counted(moves.length, 'offset')
  showChanges(terminal, COLUMNS, changes, flags, { todo: `store ${offsets}`, done: `Stored ${offsets}` })
}

/** `todo` completes "Add --execute to …". */
export function showChanges<Row>(
  terminal: Terminal,
  columns: readonly Column<Row>[],
  changes: readonly Row[],
  { execute = false, json }: PlanFlags,
  { todo, done }: { todo: string; done: string },
): void {
  if (json) terminal.show([jsonLine({ executed: execute, changes })])
  else if (changes.length === 0) terminal.print('There is nothing to change.')
  else {
    terminal.show([...table(terminal, columns, changes), ''])
    terminal.print(execute ? `${done}.` : `Dry run: nothing changed. Add --execute to ${todo}.`)
  }
}

/** Members would overwrite the new offsets, so they stop an execution and earn a dry run a warning. */
export async function checkStopped(
  client: Client,
  terminal: Terminal,
  groupIds: readonly string[],
  { execute }: PlanFlags,
): Promise<void> {
  for (const { groupId, members } of await client.admin.describeGroups(groupIds, {
    signal: terminal.signal,
  })) {
    if (members.length === 0) continue
    const problem = `Group "${groupId}" has ${counted(members.length, 'active member')}`
    if (execute) throw new Error(`${problem}. Stop its consumers first; nothing was changed`)
    terminal.warn(`${problem}. Stop its consumers before --execute`)
  }
}

function effectOf({ previous, nextOffset, skipped, repeated }: Change): string {
  if (previous === null) return 'first commit'
  if (repeated > 0n) return `repeats ${repeated}`
  return previous === nextOffset ? 'unchanged' : `skips ${skipped}`
}
