import { setTimeout as sleep } from 'node:timers/promises'
import type { PartitionLag } from '@tidemark/client'
import { KafkaError, partitionKey } from '@tidemark/shared'
import { type Command, Option } from 'commander'
import { addConnectionFlags, type ConnectionFlags, withClient } from '../cluster/connection-flags.ts'
import { addStoreFlags, resolveStore, type StoreFlags } from '../cluster/stores.ts'
import { each, examples, interval, list, name, offset, topicName } from '../terminal/arguments.ts'
import { UsageError, untilInterrupted } from '../terminal/exit-status.ts'
import { counted } from '../terminal/numbers.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { jsonLine } from '../terminal/wording.ts'
import { lagTables } from '../views/lag-table.ts'

interface Flags extends ConnectionFlags, StoreFlags {
  group?: string[]
  topic?: string[]
  watch?: boolean
  interval?: number
  maxLag?: bigint
  json?: boolean
}

const DEFAULT_INTERVAL_MS = 2000

export function addLag(program: Command, terminal: Terminal): void {
  const command = program
    .command('lag')
    .summary('show how far consumer groups are behind')
    .description('Shows the committed offset, log end, lag and owner of each partition. It joins no group.')
    .option('-g, --group <id>', 'a group to show; repeatable (default: all)', each(name))
    .option('-t, --topic <names>', 'show only these topics', list(topicName))
    .option('-w, --watch', 'refresh until Ctrl-C')
    .addOption(
      new Option('--interval <duration>', 'time between refreshes (default: 2s)')
        .argParser(interval)
        .implies({ watch: true }),
    )
    .addOption(
      new Option('--max-lag <n>', 'exit with 1 if a partition is further behind')
        .argParser(offset)
        .conflicts(['watch', 'interval']),
    )
    .option('--json', 'print a JSON array, one a line with --watch')
  addConnectionFlags(addStoreFlags(command))
    .addHelpText(
      'after',
      examples(
        'lag --brokers 127.0.0.1:9092',
        'lag --brokers 127.0.0.1:9092 --group billing --watch',
        'lag --command-config client.properties --group billing --max-lag 1000',
        'lag --brokers 127.0.0.1:9092 --group cache --store file:offsets --instance web-1',
      ),
    )
    .action((flags: Flags) => lag(flags, terminal))
}

async function lag(flags: Flags, terminal: Terminal): Promise<void> {
  const { signal } = terminal
  const store = await resolveStore(flags)
  if (store !== 'broker' && flags.group === undefined)
    throw new UsageError(`--store ${flags.store} needs --group`)
  await withClient(flags, terminal, async ({ admin }) => {
    const read = (): Promise<PartitionLag[]> => admin.lag(flags.group, { store, topics: flags.topic, signal })
    if (flags.watch) return untilInterrupted(signal, () => watch(read, flags, terminal))
    const rows = await read()
    // An empty answer from a store is far more often a wrong path than a group at rest.
    if (store !== 'broker' && rows.every((row) => row.committed === null))
      throw new Error(
        `${flags.store} holds no offsets of ${flags.group?.map((id) => `group "${id}"`).join(' or ')}`,
      )
    terminal.show(flags.json ? [jsonLine(rows)] : report(terminal, rows))
    if (flags.maxLag !== undefined) checkLimit(rows, flags.maxLag)
  })
}

async function watch(read: () => Promise<PartitionLag[]>, flags: Flags, terminal: Terminal): Promise<void> {
  const { signal } = terminal
  for (let first = true; ; first = false) {
    try {
      const rows = await read()
      if (flags.json) terminal.show([jsonLine(rows)])
      else terminal.redraw([terminal.paint(new Date().toISOString(), 'dim'), ...report(terminal, rows)])
    } catch (error) {
      // A cluster that was there a moment ago may only be restarting.
      if (first || signal.aborted || !(error instanceof KafkaError)) throw error
      terminal.warn(`${error.message}. Trying again`)
    }
    await terminal.flush()
    await sleep(flags.interval ?? DEFAULT_INTERVAL_MS, undefined, { signal })
  }
}

function report(terminal: Terminal, rows: readonly PartitionLag[]): string[] {
  if (rows.length === 0) return ['No group has offsets or members to show.']
  const read = rows.filter(({ kind }) => kind !== 'dead-letter')
  const known = read.flatMap((row) => row.lag ?? [])
  const total = `Total lag: ${known.reduce((sum, lag) => sum + lag, 0n)} over ${counted(known.length, 'partition')}`
  const unknown = known.length < read.length ? `; unknown for ${read.length - known.length} more` : ''
  return [...lagTables(terminal, rows), '', total + unknown]
}

/** A lag that is unknown fails too, unless the partition is empty and nothing is committed there. */
function checkLimit(rows: readonly PartitionLag[], limit: bigint): void {
  const over = rows.filter(({ kind, lag, committed, logStart, logEnd }) => {
    if (kind === 'dead-letter') return false
    return lag === null ? committed !== null || logEnd === null || logEnd !== logStart : lag > limit
  })
  const [first] = over
  if (first === undefined) return
  const example = `group "${first.groupId}" on ${partitionKey(first)}: ${first.lag ?? 'unknown'}`
  throw new Error(`The lag is above ${limit} or unknown on ${counted(over.length, 'partition')} (${example})`)
}
