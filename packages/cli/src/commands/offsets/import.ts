import { addAbortSignal } from 'node:stream'
import { buffer } from 'node:stream/consumers'
import type { Admin, OffsetStore } from '@tidemark/client'
import { mapBounded, messageOf, movePosition, partitionKey } from '@tidemark/shared'
import type { Command } from 'commander'
import { addConnectionFlags, type ConnectionFlags, withClient } from '../../cluster/connection-flags.ts'
import { addStoreFlags, resolveStore, type StoreFlags } from '../../cluster/stores.ts'
import type { OffsetRow } from '../../files/offsets-csv.ts'
import { decodeText, lineError, readText } from '../../files/text.ts'
import { each, examples, name } from '../../terminal/arguments.ts'
import { UsageError } from '../../terminal/exit-status.ts'
import type { Terminal } from '../../terminal/terminal.ts'
import { rangeNote } from '../../views/lag-table.ts'
import { addPlanFlags, checkStopped, type Move, type PlanFlags, showPlan } from '../../views/plan.ts'

interface Flags extends ConnectionFlags, StoreFlags, PlanFlags {
  group?: string[]
  clamp?: boolean
}

type GroupRow = OffsetRow & { groupId: string }

/** A spreadsheet keeps 15 digits of a number, and fills the rest with zeros. */
const ROUNDED = /^\d{15}0+$/

export function addImport(offsets: Command, terminal: Terminal): void {
  const command = offsets
    .command('import')
    .summary("set offsets from the CSV of Kafka's reset tool")
    .description(
      'Sets the offsets of stopped groups from topic,partition,offset or group,topic,partition,offset.',
    )
    .argument('<file>', 'the CSV, or - for standard input')
    .option(
      '-g, --group <id>',
      'the group of a file that names none; otherwise import only these groups',
      each(name),
    )
    .option('--clamp', "move an offset outside its log to the nearest end, as Kafka's tool does")
  addConnectionFlags(addStoreFlags(addPlanFlags(command)))
    .addHelpText(
      'after',
      examples(
        'offsets import billing.csv --brokers 127.0.0.1:9092 --group billing',
        'offsets import backup.csv --brokers 127.0.0.1:9092 --execute',
      ),
    )
    .action((file: string, flags: Flags) => importOffsets(file, flags, terminal))
}

async function importOffsets(file: string, flags: Flags, terminal: Terminal): Promise<void> {
  const { signal } = terminal
  const source = file === '-' ? 'standard input' : file
  const text =
    file === '-'
      ? decodeText(source, await buffer(addAbortSignal(signal, terminal.streams.stdin().chunks)))
      : await readText(file)
  const { parseOffsetsCsv } = await import('../../files/offsets-csv.ts')
  const rows = selectGroups(source, parseOffsetsCsv(source, text, terminal.warn.bind(terminal)), flags.group)
  const groupIds = [...new Set(rows.map(({ groupId }) => groupId))]
  const store = await resolveStore(flags)
  await withClient(flags, terminal, async (client) => {
    const { admin } = client
    const checked = await checkAgainstLogs(admin, source, rows, flags, signal)
    await checkStopped(client, terminal, groupIds, flags)
    const byGroup = new Map(groupIds.map((groupId): [string, Move[]] => [groupId, []]))
    for (const row of checked) byGroup.get(row.groupId)?.push({ ...row, previous: null })
    const topics = await admin.describeTopics([...new Set(checked.map(({ topic }) => topic))], { signal })
    const topicIds = new Map(topics.map(({ topic, topicId }) => [topic, topicId]))
    let read = 0
    await mapBounded([...byGroup], { signal }, async ([groupId, moves], signal) => {
      const stored = await admin.committed(groupId, { store, signal })
      const before = new Map(stored.map((position) => [partitionKey(position), position]))
      for (const move of moves) {
        const previous = before.get(partitionKey(move))
        const change = movePosition(previous, move.nextOffset, topicIds.get(move.topic) ?? null)
        Object.assign(move, { ...change, previous: previous?.nextOffset ?? null })
      }
      terminal.progress(`Read group ${++read} of ${byGroup.size}`)
    })
    if (flags.execute) await storeAll(admin, byGroup, store, terminal)
    showPlan(terminal, [...byGroup.values()].flat(), flags)
  })
}

/** It takes no signal, so that Ctrl-C cannot leave half of the groups moved. */
async function storeAll(
  admin: Admin,
  plans: ReadonlyMap<string, readonly Move[]>,
  store: OffsetStore | 'broker',
  terminal: Terminal,
): Promise<void> {
  const done: string[] = []
  await mapBounded([...plans], {}, async ([groupId, moves]) => {
    const positions = moves.map(({ topic, partition, nextOffset, metadata }) => ({
      topic,
      partition,
      nextOffset,
      ...(metadata ? { metadata } : {}),
    }))
    await admin.setOffsets(groupId, positions, { store })
    terminal.progress(`Stored group ${done.push(groupId)} of ${plans.size}`)
  }).catch((error: unknown) => {
    throw done.length === 0 ? error : new Error(`${messageOf(error)}. Already imported: ${done.join(', ')}`)
  })
}

function selectGroups(
  source: string,
  rows: readonly OffsetRow[],
  wanted: readonly string[] | undefined,
): GroupRow[] {
  const named = rows.filter((row): row is GroupRow => row.groupId !== null)
  if (named.length === 0) {
    const [groupId, ...others] = wanted ?? []
    if (groupId === undefined || others.length > 0)
      throw new UsageError(`${source} names no group: give one --group`)
    return rows.map((row) => ({ ...row, groupId }))
  }
  const present = new Set(named.map(({ groupId }) => groupId))
  const absent = wanted?.find((groupId) => !present.has(groupId))
  if (absent !== undefined) throw new UsageError(`${source} has no offsets of group "${absent}"`)
  return named.filter(({ groupId }) => wanted?.includes(groupId) ?? true)
}

/** Refuses a partition that does not exist, and notes or clamps an offset outside its log. */
async function checkAgainstLogs(
  admin: Admin,
  source: string,
  rows: readonly GroupRow[],
  { clamp }: Flags,
  signal: AbortSignal,
): Promise<(GroupRow & { note: string })[]> {
  const existing = new Set(await admin.listTopics({ includeInternal: true, signal }))
  const stray = rows.find(({ topic }) => !existing.has(topic))
  if (stray) throw lineError(source, stray.line, `the cluster has no topic "${stray.topic}"`)
  const topics = [...new Set(rows.map(({ topic }) => topic))]
  const [starts, ends] = await Promise.all(
    (['earliest', 'latest'] as const).map(async (at) => {
      const found = await admin.listOffsets(topics, at, { signal })
      return new Map(found.map((place) => [partitionKey(place), place.offset]))
    }),
  )
  return rows.map((row) => {
    const { topic, partition, nextOffset, line } = row
    const [start, end] = [starts?.get(partitionKey(row)), ends?.get(partitionKey(row))]
    if (start === undefined || end === undefined)
      throw lineError(source, line, `topic "${topic}" has no partition ${partition}`)
    const note = rangeNote(nextOffset, start, end)
    const rounded = ROUNDED.test(String(nextOffset))
    if (note === '') return { ...row, note: rounded ? 'a spreadsheet may have rounded this' : '' }
    if (rounded)
      throw lineError(source, line, `the offset ${nextOffset} is ${note}, and looks rounded by a spreadsheet`)
    if (!clamp) return { ...row, note }
    return { ...row, nextOffset: nextOffset < start ? start : end, note: `${nextOffset} is outside the log` }
  })
}
