// The plan that reset, import and migrate show, and the flags and the check that they share.
import type { Client, CopiedOffset } from '@tidemark/client'
import { type Command, Option } from 'commander'
import { counted } from '../terminal/numbers.ts'
import { type Column, table } from '../terminal/table.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { jsonLine } from '../terminal/wording.ts'

export interface Move extends CopiedOffset {
  groupId: string
  note?: string
}

export interface PlanFlags {
  execute?: boolean
  json?: boolean
}

const COLUMNS: Column<Move>[] = [
  { title: 'GROUP', cell: (move) => move.groupId },
  { title: 'TOPIC', cell: (move) => move.topic },
  { title: 'PARTITION', cell: (move) => move.partition, numeric: true },
  { title: 'OLD', cell: (move) => move.previous, numeric: true },
  { title: 'NEW', cell: (move) => move.nextOffset, numeric: true, style: 'bold' },
  { title: 'EFFECT', cell: effectOf },
  { title: 'NOTE', cell: (move) => move.note ?? '', optional: true, style: 'yellow' },
]

export function addPlanFlags(command: Command): Command {
  return command
    .option('--execute', 'store the offsets')
    .addOption(new Option('--dry-run', 'only show the plan, which is the default').conflicts('execute'))
    .option('--json', 'print the plan as JSON')
}

export function showPlan(
  terminal: Terminal,
  moves: readonly Move[],
  { execute = false, json }: PlanFlags,
): void {
  if (json) {
    const changes = moves.map(({ groupId, topic, partition, previous, nextOffset, note }) => ({
      groupId,
      topic,
      partition,
      previous,
      nextOffset,
      note: note || null,
    }))
    terminal.show([jsonLine({ executed: execute, changes })])
    return
  }
  const offsets = counted(moves.length, 'offset')
  terminal.show([...table(terminal, COLUMNS, moves), ''])
  terminal.print(
    execute ? `Stored ${offsets}.` : `Dry run: nothing changed. Add --execute to store ${offsets}.`,
  )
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

function effectOf({ previous, nextOffset }: Move): string {
  if (previous === null) return 'first commit'
  if (previous === nextOffset) return 'unchanged'
  return nextOffset < previous ? `repeats ${previous - nextOffset}` : `skips ${nextOffset - previous}`
}
