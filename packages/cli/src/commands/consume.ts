import type { Client, ConsumerRecord, ListedOffset } from '@tidemark/client'
import { partitionKey, printable } from '@tidemark/shared'
import { type Command, Option } from 'commander'
import { addConnectionFlags, type ConnectionFlags, withClient } from '../cluster/connection-flags.ts'
import { type ReadOptions, readPages, readPartitions } from '../cluster/log-reader.ts'
import { examples, list, logPoint, name, offset, topicName, wholeNumber } from '../terminal/arguments.ts'
import { isInterruption, UsageError, untilInterrupted } from '../terminal/exit-status.ts'
import { counted } from '../terminal/numbers.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { formatTime, jsonLine } from '../terminal/wording.ts'
import { rangeNote } from '../views/lag-table.ts'
import { bytesText, recordJson } from '../views/record.ts'

interface Flags extends ConnectionFlags {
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
  (line: (record: ConsumerRecord) => string) =>
  (records: readonly ConsumerRecord[]): string =>
    `${records.map(line).join('\n')}\n`

const FORMATS = {
  text: asLines(({ value }) => printable(bytesText(value))),
  full: asLines((record) => {
    const headers = record.headers.map(({ key, value }) => `${key}=${bytesText(value)}`).join(',')
    const place = `${partitionKey(record)}@${record.offset}`
    const fields = [
      formatTime(record.timestampMs),
      place,
      bytesText(record.key),
      bytesText(record.value),
      headers,
    ]
    return fields.map(printable).join('\t')
  }),
  json: asLines((record) => jsonLine(recordJson(record))),
  raw: (records: readonly ConsumerRecord[]): Buffer =>
    Buffer.concat(records.flatMap(({ value }) => (value === null ? [NEWLINE] : [value, NEWLINE]))),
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
        .conflicts(['partition', 'offset', 'last']),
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
  addConnectionFlags(command)
    .addHelpText(
      'after',
      examples(
        'consume --brokers 127.0.0.1:9092 --topic orders --last 10 --format full',
        'consume --brokers 127.0.0.1:9092 --topic orders --group audit --follow --json',
      ),
    )
    .action((flags: Flags) => {
      const follow = flags.follow ?? flags.from === 'latest'
      const work = (): Promise<void> => consume({ ...flags, follow }, terminal)
      return follow ? untilInterrupted(terminal.signal, work) : work()
    })
}

function consume(flags: Flags, terminal: Terminal): Promise<void> {
  const { format, follow, maxRecords, group } = flags
  const { signal } = terminal
  if (format === 'raw' && terminal.streams.stdout.isTTY)
    throw new UsageError('--format raw would let records control the terminal. Send it to a file or a pipe')
  const options: ReadOptions = {
    follow,
    maxRecords,
    signal,
    isolation: flags.uncommitted ? 'read_uncommitted' : undefined,
  }
  let printed = 0
  const print: Print = async (records) => {
    terminal.write(FORMATS[format](records))
    await terminal.flush()
    printed += records.length
    if (!terminal.interactive && !follow) terminal.progress(`Read ${counted(printed, 'record')}`)
  }
  return withClient(flags, terminal, async (client) => {
    if (group !== undefined) await consumeInGroup(client, group, flags, options, print)
    else
      for await (const records of readPartitions(client, await startsOf(client, flags, signal), options))
        await print(records)
    if (printed === 0) terminal.note('No records. Add --follow to wait for some.')
  })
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
