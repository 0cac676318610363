import type { Position } from '@tidemark/client'
import { mapBounded, printableLines } from '@tidemark/shared'
import { type Command, Option } from 'commander'
import { addConnectionFlags, type ConnectionFlags, withClient } from '../../cluster/connection-flags.ts'
import { addStoreFlags, resolveStore, type StoreFlags } from '../../cluster/stores.ts'
import { writeWhole } from '../../files/write-file.ts'
import { each, examples, list, name, topicName } from '../../terminal/arguments.ts'
import { UsageError } from '../../terminal/exit-status.ts'
import { counted } from '../../terminal/numbers.ts'
import type { Terminal } from '../../terminal/terminal.ts'
import { jsonLine } from '../../terminal/wording.ts'

interface Flags extends ConnectionFlags, StoreFlags {
  group?: string[]
  allGroups?: boolean
  topic?: string[]
  output?: string
  json?: boolean
}

type Row = Position & { groupId: string }

export function addExport(offsets: Command, terminal: Terminal): void {
  const command = offsets
    .command('export')
    .summary("write offsets in the CSV of Kafka's reset tool")
    .description('Writes topic,partition,offset for one group, or group,topic,partition,offset for several.')
    .option('-g, --group <id>', 'a group; repeatable', each(name))
    .addOption(new Option('--all-groups', 'every group on the broker').conflicts(['group', 'store']))
    .option('-t, --topic <names>', 'only these topics', list(topicName))
    .option('-o, --output <file>', 'write this file instead of standard output', name)
    .option('--json', 'write a JSON array instead, with metadata and leader epochs')
  addConnectionFlags(addStoreFlags(command))
    .addHelpText(
      'after',
      examples(
        'offsets export --brokers 127.0.0.1:9092 --group billing > billing.csv',
        'offsets export --brokers 127.0.0.1:9092 --all-groups --output backup.csv',
      ),
    )
    .action((flags: Flags) => exportOffsets(flags, terminal))
}

async function exportOffsets(flags: Flags, terminal: Terminal): Promise<void> {
  if (flags.group === undefined && !flags.allGroups) throw new UsageError('Give --group or --all-groups')
  const rows = await readRows(flags, terminal)
  const text = flags.json ? `${jsonLine(rows)}\n` : await csvOf(rows, flags.group?.length !== 1, terminal)
  if (flags.output === undefined) {
    // Only a file or a pipe gets a group's name exactly as it is.
    terminal.write(terminal.streams.stdout.isTTY ? printableLines(text) : text)
    return
  }
  await writeWhole(flags.output, text)
  terminal.note(`Wrote ${counted(rows.length, 'offset')} to ${flags.output}`)
}

async function readRows(flags: Flags, terminal: Terminal): Promise<Row[]> {
  const { signal } = terminal
  const store = await resolveStore(flags)
  return withClient(flags, terminal, async ({ admin }) => {
    const groupIds = [
      ...new Set(flags.group ?? (await admin.listGroups({ signal })).map(({ groupId }) => groupId)),
    ]
    const scope = flags.topic ? ` for ${flags.topic.join(', ')}` : ''
    let read = 0
    const groups = await mapBounded(groupIds, { signal }, async (groupId, signal) => {
      const positions = await admin.committed(groupId, { store, topics: flags.topic, signal })
      if (positions.length === 0 && flags.group) throw new Error(`Group "${groupId}" has no offsets${scope}`)
      terminal.progress(`Read group ${++read} of ${groupIds.length}`)
      return positions.map((position) => ({ groupId, ...position }))
    })
    const rows = groups.flat()
    if (rows.length === 0) throw new Error(`No group has offsets${scope}`)
    return rows
  })
}

async function csvOf(rows: readonly Row[], withGroups: boolean, terminal: Terminal): Promise<string> {
  const { formatOffsetsCsv, needsGuard } = await import('../../files/offsets-csv.ts')
  for (const groupId of new Set(rows.map((row) => row.groupId))) {
    if (withGroups && needsGuard(groupId))
      terminal.warn(
        `Group "${groupId}" is written behind an apostrophe, so that no spreadsheet runs it. For Kafka's tool, export it alone`,
      )
  }
  return formatOffsetsCsv(rows, withGroups)
}
