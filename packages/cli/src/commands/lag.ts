import { setTimeout as sleep } from 'node:timers/promises'
import type { PartitionLag } from '@tidemark/client'
import { KafkaError, partitionKey, printable } from '@tidemark/shared'
import { type Command, Option } from 'commander'
import { addConnectionFlags, type ConnectionFlags, withClient } from '../cluster/connection-flags.ts'
import { addStoreFlags, resolveStore, type StoreFlags } from '../cluster/stores.ts'
import { duration, each, examples, interval, list, name, offset, topicName } from '../terminal/arguments.ts'
import { UsageError, untilInterrupted } from '../terminal/exit-status.ts'
import { counted } from '../terminal/numbers.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { formatDuration, jsonLine } from '../terminal/wording.ts'
import { type LagRow, lagTables, nextSteps, STALL_MS, totalLines } from '../views/lag-table.ts'
import { addServeFlags, checkServeFlags, type ServeFlags, serve } from './lag/serve.ts'
import { Standstills } from './lag/standstills.ts'

interface Flags extends ConnectionFlags, ServeFlags, StoreFlags {
  group?: string[]
  topic?: string[]
  watch?: boolean
  interval?: number
  maxLag?: bigint
  maxAge?: number
  stuck?: number
  offsetsOnly?: boolean
  json?: boolean
}

const DEFAULT_INTERVAL_MS = 2000

export function addLag(program: Command, terminal: Terminal): void {
  const command = program
    .command('lag')
    .summary('show how far consumer and share groups are behind')
    .description(
      'Shows the lag of each partition, the work that is left, its age, and any record that blocks it. It joins no group.',
    )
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
    .addOption(
      new Option('--max-age <duration>', "exit with 1 if a partition's oldest unfinished record is older")
        .argParser(duration)
        .conflicts(['watch', 'interval', 'offsetsOnly']),
    )
    .addOption(
      new Option(
        '--stuck <duration>',
        'look twice, this far apart, and show only partitions that did not move',
      )
        .argParser(interval)
        .conflicts(['watch', 'interval', 'maxLag', 'maxAge']),
    )
    .option('--offsets-only', 'read no records, which leaves ages and dead letters unknown')
    .option('--json', 'print a JSON array, one a line with --watch')
  addConnectionFlags(addStoreFlags(addServeFlags(command)))
    .addHelpText(
      'after',
      examples(
        'lag --brokers 127.0.0.1:9092',
        'lag --brokers 127.0.0.1:9092 --group billing --watch',
        'lag --brokers 127.0.0.1:9092 --stuck 15s',
        'lag --brokers 127.0.0.1:9092 --serve 9308',
        'lag --command-config client.properties --group billing --max-lag 1000',
        'lag --brokers 127.0.0.1:9092 --group cache --store file:offsets --instance web-1',
      ),
    )
    .action((flags: Flags) => lag(flags, terminal))
}

async function lag(flags: Flags, terminal: Terminal): Promise<void> {
  const { signal } = terminal
  checkServeFlags(flags, terminal)
  const store = await resolveStore(flags)
  if (store !== 'broker' && flags.group === undefined)
    throw new UsageError(`--store ${flags.store} needs --group`)
  await withClient(flags, terminal, async ({ admin }) => {
    const options = { store, topics: flags.topic, readRecords: !flags.offsetsOnly }
    if (flags.serve !== undefined)
      return serve((groupId, limit) => admin.lag(groupId, { ...options, signal: limit }), flags, terminal)
    const read = (): Promise<PartitionLag[]> => admin.lag(flags.group, { ...options, signal })
    if (flags.watch) return untilInterrupted(signal, () => watch(read, flags, terminal))
    const rows = await read()
    // An empty answer from a store is far more often a wrong path than a group at rest.
    if (store !== 'broker' && rows.every((row) => row.committed === null))
      throw new Error(
        `${flags.store} holds no offsets of ${flags.group?.map((id) => `group "${id}"`).join(' or ')}`,
      )
    if (flags.stuck !== undefined) return showStuck(rows, read, flags.stuck, flags, terminal)
    terminal.show(flags.json ? [jsonLine(rows)] : await report(terminal, rows))
    if (flags.maxLag !== undefined) checkLimit(rows, flags.maxLag)
    if (flags.maxAge !== undefined) checkAge(rows, flags.maxAge)
  })
}

async function showStuck(
  first: readonly PartitionLag[],
  read: () => Promise<PartitionLag[]>,
  waitMs: number,
  { json }: Flags,
  terminal: Terminal,
): Promise<void> {
  const standstills = new Standstills(waitMs)
  standstills.mark(first, 0)
  await terminal.during('Waiting for a second look', sleep(waitMs, undefined, { signal: terminal.signal }))
  const rows = standstills.mark(await read(), waitMs)
  const stuck = rows.filter(({ stuckMs }) => stuckMs !== undefined)
  const unknown = rows.filter(({ kind, remaining }) => kind === 'source' && remaining === null).length
  if (json) terminal.show([jsonLine(stuck)])
  else if (stuck.length === 0)
    terminal.print(`No partition with an owner and work left stood still for ${formatDuration(waitMs)}.`)
  else terminal.show([...lagTables(terminal, stuck), ...nextSteps(stuck).map(printable)])
  if (unknown > 0) terminal.note(`This leaves out ${counted(unknown, 'partition')} whose lag is unknown.`)
}

async function watch(read: () => Promise<PartitionLag[]>, flags: Flags, terminal: Terminal): Promise<void> {
  const { signal } = terminal
  const standstills = new Standstills(STALL_MS)
  for (let first = true; ; first = false) {
    try {
      const rows = standstills.mark(await read(), performance.now())
      if (flags.json) terminal.show([jsonLine(rows)])
      else
        terminal.redraw([terminal.paint(new Date().toISOString(), 'dim'), ...(await report(terminal, rows))])
    } catch (error) {
      // A cluster that was there a moment ago may only be restarting.
      if (first || signal.aborted || !(error instanceof KafkaError)) throw error
      terminal.warn(`${error.message}. Trying again`)
    }
    await terminal.flush()
    await sleep(flags.interval ?? DEFAULT_INTERVAL_MS, undefined, { signal })
  }
}

async function report(terminal: Terminal, rows: readonly LagRow[]): Promise<string[]> {
  if (rows.length === 0) return ['No group has offsets or members to show.']
  const { totalLag } = await import('@tidemark/client')
  return [...lagTables(terminal, rows), '', ...totalLines(totalLag(rows)), ...nextSteps(rows).map(printable)]
}

/** A lag that is unknown fails too, unless the partition is empty and nothing is committed there. */
function checkLimit(rows: readonly PartitionLag[], limit: bigint): void {
  const over = rows.filter(({ kind, lag, remaining }) => {
    const behind = lag ?? remaining
    return kind !== 'dead-letter' && (behind === null || behind > limit)
  })
  const [first] = over
  if (first === undefined) return
  const example = `group "${first.groupId}" on ${partitionKey(first)}: ${first.lag ?? first.remaining ?? 'unknown'}`
  throw new Error(`The lag is above ${limit} or unknown on ${counted(over.length, 'partition')} (${example})`)
}

function checkAge(rows: readonly PartitionLag[], limitMs: number): void {
  const over = rows.filter(
    ({ kind, timeLagMs }) => kind !== 'dead-letter' && (timeLagMs ?? Infinity) > limitMs,
  )
  const [first] = over
  if (first === undefined) return
  const age = first.timeLagMs === null ? 'unknown' : formatDuration(first.timeLagMs)
  const example = `group "${first.groupId}" on ${partitionKey(first)}: ${age}`
  throw new Error(
    `The age is above ${formatDuration(limitMs)} or unknown on ${counted(over.length, 'partition')} (${example})`,
  )
}
