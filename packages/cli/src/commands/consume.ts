import type { Client, ConsumerRecord, ListedOffset } from '@tidemark/client'
import { partitionKey, printable } from '@tidemark/shared'
import { type Command, Option } from 'commander'
import { addConnectionFlags, type ConnectionFlags, withClient } from '../cluster/connection-flags.ts'
import { type ReadOptions, readPages, readPartitions } from '../cluster/log-reader.ts'
import { type RecordFilter, RecordPicker } from '../cluster/record-picker.ts'
import { addRegistryFlags, openRegistry, type RegistryFlags } from '../cluster/registry-flags.ts'
import {
  assignment,
  each,
  examples,
  list,
  logPoint,
  name,
  offset,
  topicName,
  wholeNumber,
} from '../terminal/arguments.ts'
import { isInterruption, UsageError, untilInterrupted } from '../terminal/exit-status.ts'
import { counted, digits } from '../terminal/numbers.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { formatTime, jsonLine } from '../terminal/wording.ts'
import { rangeNote } from '../views/lag-table.ts'
import { bytesText, decodedText, placeOf, plainData, recordJson, type ShownRecord } from '../views/record.ts'

interface Flags extends ConnectionFlags, RegistryFlags, RecordFilter {
  topic: string[]
  partition?: number[]
  group?: string
  from?: ReturnType<typeof logPoint>
  offset?: bigint
  last?: bigint
  maxRecords?: number
  follow?: boolean
  uncommitted?: boolean
  format: keyof typeof FORMATS
}

type Print = (records: readonly ConsumerRecord[]) => Promise<void>

const NEWLINE = Buffer.from('\n')
const asLines =
  (line: (shown: ShownRecord) => string) =>
  (records: readonly ShownRecord[]): string =>
    `${records.map(line).join('\n')}\n`
const textOf = (decoded: unknown, bytes: Buffer | null): string =>
  decoded === undefined ? bytesText(bytes) : decodedText(decoded)

const FORMATS = {
  text: asLines(({ record, value }) => printable(textOf(value, record.value))),
  full: asLines(({ record, key, value }) => {
    const headers = record.headers.map(({ key, value }) => `${key}=${bytesText(value)}`).join(',')
    const contents = [textOf(key, record.key), textOf(value, record.value), headers]
    return [formatTime(record.timestampMs), placeOf(record), ...contents].map(printable).join('\t')
  }),
  json: asLines(({ record, key, value }) =>
    jsonLine({ ...recordJson(record), decodedKey: plainData(key), decodedValue: plainData(value) }),
  ),
  raw: (records: readonly ShownRecord[]): Buffer =>
    Buffer.concat(
      records.flatMap(({ record: { value } }) => (value === null ? [NEWLINE] : [value, NEWLINE])),
    ),
}

export function addConsume(program: Command, terminal: Terminal): void {
  const command = program
    .command('consume')
    .summary('print the records of a topic')
    .description(
      'Prints records up to the present end of each log. Without --group it joins no group and commits nothing.',
    )
    .requiredOption('-t, --topic <names>', 'one or more topics', list(topicName))
    .option('-p, --partition <numbers>', 'only these partitions', list(wholeNumber(0)))
    .addOption(
      new Option('-g, --group <id>', 'join this group, resume from its offsets and commit what is printed')
        .argParser(name)
        .conflicts(['partition', 'offset', 'last', 'key', 'header']),
    )
    .option(
      '--from <where>',
      'earliest, latest, a time, or a duration ago such as 15m (default: earliest)',
      logPoint,
    )
    .addOption(
      new Option('--offset <n>', 'start at this offset').argParser(offset).conflicts(['from', 'last']),
    )
    .addOption(
      new Option('--last <n>', 'start this many offsets before the end of each log')
        .argParser(offset)
        .conflicts('from'),
    )
    .option('-k, --key <text>', 'only records with this key; repeatable', each(String))
    .option(
      '-H, --header <name[=value]>',
      'only records with this header; repeatable',
      each((text) => (text.includes('=') ? assignment(text) : [name(text)])),
    )
    .option('-n, --max-records <n>', 'stop after this many records', wholeNumber(1))
    .option('-f, --follow', 'wait for new records until Ctrl-C')
    .option('--uncommitted', 'also print records of open and aborted transactions')
    .addOption(
      new Option(
        '--format <format>',
        'text: values; full: also time, place, key and headers; raw: exact bytes',
      )
        .choices(Object.keys(FORMATS))
        .default('text'),
    )
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
  addConnectionFlags(addRegistryFlags(command))
    .addHelpText(
      'after',
      examples(
        'consume --brokers 127.0.0.1:9092 --topic orders --last 10 --format full',
        'consume --brokers 127.0.0.1:9092 --topic orders --group audit --follow --json',
        'consume --brokers 127.0.0.1:9092 --topic orders --key o-17 --registry http://127.0.0.1:8081',
      ),
    )
    .action((flags: Flags) => {
      const follow = flags.follow ?? flags.from === 'latest'
      const work = (): Promise<void> => consume({ ...flags, follow }, terminal)
      return follow ? untilInterrupted(terminal.signal, work) : work()
    })
}

async function consume(flags: Flags, terminal: Terminal): Promise<void> {
  const { format, follow, maxRecords = Infinity, group } = flags
  const { signal } = terminal
  if (format === 'raw' && terminal.streams.stdout.isTTY)
    throw new UsageError('--format raw would let records control the terminal. Send it to a file or a pipe')
  if (format === 'raw' && flags.registry !== undefined)
    throw new UsageError('--format raw writes exact bytes, so it cannot go with --registry')
  await using registry = await openRegistry(flags, terminal.streams.env)
  const picker = new RecordPicker(flags, registry?.anyFormat(), terminal)
  const filtered = (flags.key ?? flags.header) !== undefined
  const options: ReadOptions = {
    follow,
    maxRecords: filtered ? undefined : maxRecords,
    signal,
    isolation: flags.uncommitted ? 'read_uncommitted' : undefined,
  }
  let [read, printed] = [0, 0]
  const print: Print = async (records) => {
    const picked = await picker.pick(records, maxRecords - printed)
    if (picked.length > 0) terminal.write(FORMATS[format](picked))
    await terminal.flush()
    read += records.length
    printed += picked.length
    if ((filtered || !terminal.interactive) && !follow) terminal.progress(`Read ${counted(read, 'record')}`)
  }
  await withClient(flags, terminal, async (client) => {
    if (group !== undefined) return consumeInGroup(client, group, flags, options, print)
    for await (const records of readPartitions(client, await startsOf(client, flags, signal), options)) {
      await print(records)
      if (printed === maxRecords) break
    }
  })
  if (picker.undecoded > 1) terminal.warn(`${digits(picker.undecoded)} keys or values could not be decoded`)
  if (read === 0) terminal.note('No records. Add --follow to wait for some.')
  else if (printed === 0) terminal.note(`No match among ${counted(read, 'record')}.`)
}

/** The consumer counts a page as finished only when it is asked for the next, which is after printing. */
async function consumeInGroup(
  client: Client,
  groupId: string,
  flags: Flags,
  options: ReadOptions,
  print: Print,
): Promise<void> {
  const { isolation, signal } = options
  const consumer = await client.pullConsumer({
    groupId,
    topics: flags.topic,
    startFrom: flags.from,
    isolation,
    signal,
  })
  let unprinted = false
  try {
    for await (const records of readPages(client, consumer, options)) {
      unprinted = true
      await print(records)
      unprinted = false
    }
    await consumer.commitSync()
    if (!options.follow && consumer.assignment().length === 0)
      throw new Error(
        `Other members of group "${groupId}" hold every partition. Add --follow to wait for a share`,
      )
  } catch (error) {
    if (!unprinted && isInterruption(error, signal)) await consumer.commitSync()
    throw error
  }
}

async function startsOf({ admin }: Client, flags: Flags, signal: AbortSignal): Promise<ListedOffset[]> {
  const { partition: numbers, offset: exact, last, from = 'earliest' } = flags
  const selection = flags.topic.flatMap<string | { topic: string; partition: number }>(
    (topic) => numbers?.map((partition) => ({ topic, partition })) ?? topic,
  )
  const isolation = flags.uncommitted ? 'read_uncommitted' : 'read_committed'
  const starts = await admin.listOffsets(selection, from, { isolation, signal })
  if (exact === undefined && last === undefined) return starts
  const ends = await admin.listOffsets(starts, 'latest', { isolation, signal })
  return starts.map((start, index) => {
    const end = ends[index]?.offset ?? start.offset
    const wanted = exact ?? end - (last ?? 0n)
    const note = rangeNote(wanted, start.offset, end)
    if (note === '') return { ...start, offset: wanted }
    if (exact === undefined) return start
    throw new Error(`On ${partitionKey(start)}, offset ${exact} is ${note}`)
  })
}
