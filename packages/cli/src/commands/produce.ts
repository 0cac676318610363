import { createReadStream } from 'node:fs'
import { addAbortSignal } from 'node:stream'
import type { Client, Producer, Receipt } from '@tidemark/client'
import { COMPRESSIONS, type Compression, messageOf } from '@tidemark/shared'
import { type Command, Option } from 'commander'
import { addConnectionFlags, type ConnectionFlags, withClient } from '../cluster/connection-flags.ts'
import { type Line, splitLines } from '../files/lines.ts'
import type { InputRecord, RecordLine } from '../files/record-lines.ts'
import { fileError, lineError } from '../files/text.ts'
import { assignment, each, examples, name, topicName, wholeNumber } from '../terminal/arguments.ts'
import { UsageError } from '../terminal/exit-status.ts'
import { counted } from '../terminal/numbers.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { jsonLine } from '../terminal/wording.ts'

interface Flags extends ConnectionFlags {
  topic?: string
  format?: 'text' | 'json'
  key?: string
  keySeparator?: string
  partition?: number
  header?: [string, string][]
  compression?: Compression
  create?: boolean
  json?: boolean
}

const PAGE_RECORDS = 10_000
/** How each line of `consume --json` starts. */
const CONSUMED_RECORD = /^\{"topic":"[\w.-]+","partition":\d+,"offset":"\d+","timestampMs":/
const CONSUMED_RECORD_BYTES = 340

export function addProduce(program: Command, terminal: Terminal): void {
  const command = program
    .command('produce')
    .summary('send lines of text or JSON as records')
    .description(
      'Sends one record for each line that is not empty. A file is checked whole before any of it is sent.',
    )
    .argument('[file]', 'the input (default: standard input)')
    .option('-t, --topic <name>', 'the topic; without it, each JSON line names its own', topicName)
    .addOption(
      new Option(
        '--format <format>',
        'text: a line is a value; json: a line is {"key", "value", "headers", …} (default: json for .jsonl and .ndjson)',
      ).choices(['text', 'json']),
    )
    .option('-k, --key <key>', 'the key of records that have none')
    .addOption(
      new Option('--key-separator <text>', 'split each text line into a key and a value here')
        .argParser(name)
        .conflicts('key'),
    )
    .option('-p, --partition <n>', 'the partition (default: by key)', wholeNumber(0))
    .option('-H, --header <name=value>', 'add a header; repeatable', each(assignment))
    .addOption(new Option('--compression <codec>', 'compress the batches').choices(COMPRESSIONS))
    .option('--create', "create a missing topic, with the broker's defaults")
    .option('--json', "print each record's topic, partition and offset as a line of JSON")
  addConnectionFlags(command)
    .addHelpText(
      'after',
      examples(
        'produce --brokers 127.0.0.1:9092 --topic orders --key-separator : < orders.txt',
        'produce orders.jsonl --brokers 127.0.0.1:9092 --topic orders --create',
      ),
    )
    .action((file: string | undefined, flags: Flags) =>
      produce(file === '-' ? undefined : file, flags, terminal),
    )
}

async function produce(file: string | undefined, flags: Flags, terminal: Terminal): Promise<void> {
  const source = file ?? 'standard input'
  const format = flags.format ?? (/\.(jsonl|ndjson)$/i.test(source) ? 'json' : 'text')
  const parse = await parserFor(format, source, flags)
  await withClient(flags, terminal, async (client) => {
    const check = partitionCheck(client, source, flags, terminal.signal)
    // Nobody should type a record only to learn that the cluster or the topic is not there.
    if (file === undefined && flags.topic !== undefined && !flags.create)
      await client.admin.describeTopics([flags.topic], { signal: terminal.signal })
    const producer = client.producer({ compression: flags.compression })
    let sent = 0
    try {
      for await (const records of readInput(file, parse, terminal)) {
        await check(records)
        for (let start = 0; start < records.length; start += PAGE_RECORDS) {
          terminal.signal.throwIfAborted()
          const { receipts, failure } = await send(
            producer,
            source,
            records.slice(start, start + PAGE_RECORDS),
          )
          sent += receipts.length
          if (flags.json)
            terminal.show(
              receipts.map(({ topic, partition, offset }) => jsonLine({ topic, partition, offset })),
            )
          if (failure) throw failure
          if (file !== undefined || !terminal.streams.stdin().isTTY)
            terminal.progress(`Sent ${counted(sent, 'record')}`)
        }
      }
    } finally {
      terminal.note(`Sent ${counted(sent, 'record')}.`)
    }
  })
}

type Parser = (lines: readonly Line[]) => RecordLine[]

async function parserFor(format: 'text' | 'json', source: string, flags: Flags): Promise<Parser> {
  const { topic, key, keySeparator, partition } = flags
  const headers = flags.header?.map(([name, value]) => ({ key: name, value })) ?? []
  const complete = (record: InputRecord): InputRecord => ({
    ...record,
    key: record.key ?? key,
    partition: partition ?? record.partition,
    headers: [...(record.headers ?? []), ...headers],
  })
  if (format === 'json') {
    if (keySeparator !== undefined) throw new UsageError('--key-separator applies only to --format text')
    const { parseRecordLines } = await import('../files/record-lines.ts')
    return (lines) =>
      parseRecordLines(source, lines, topic).map(({ record, line }) => ({ record: complete(record), line }))
  }
  if (topic === undefined) throw new UsageError('Lines of text need --topic')
  const separator = keySeparator?.replace('\\t', '\t')
  const recordOf = ({ bytes, number }: Line): InputRecord => {
    if (
      flags.format === undefined &&
      CONSUMED_RECORD.test(bytes.toString('latin1', 0, CONSUMED_RECORD_BYTES))
    )
      throw lineError(
        source,
        number,
        'this is a record as consume --json prints it. Add --format json to copy the record, or --format text to send the whole line as a value',
      )
    if (separator === undefined) return { topic, value: bytes }
    const at = bytes.indexOf(separator)
    if (at < 0) throw lineError(source, number, `there is no "${keySeparator}" between a key and a value`)
    return { topic, key: bytes.subarray(0, at), value: bytes.subarray(at + Buffer.byteLength(separator)) }
  }
  // Spaces can be a value, but where a key is expected they are a blank line.
  const isBlank = ({ bytes }: Line): boolean =>
    separator === undefined || bytes.includes(separator) ? bytes.length === 0 : bytes.toString().trim() === ''
  return (lines) =>
    lines
      .filter((line) => !isBlank(line))
      .map((line) => ({ record: complete(recordOf(line)), line: line.number }))
}

/** Gives a file's records all at once, and a pipe's as they come. */
async function* readInput(
  file: string | undefined,
  parse: Parser,
  terminal: Terminal,
): AsyncGenerator<RecordLine[]> {
  const source = file ?? 'standard input'
  const input =
    file === undefined ? terminal.streams.stdin() : { chunks: createReadStream(file), isFile: true }
  if ('isTTY' in input && input.isTTY) terminal.note('Type one record a line. Ctrl-D ends.')
  const held: RecordLine[][] = []
  try {
    for await (const lines of splitLines(addAbortSignal(terminal.signal, input.chunks))) {
      if (!input.isFile) yield parse(lines)
      else {
        held.push(parse(lines))
        terminal.progress(`Checked ${counted(lines.at(-1)?.number ?? 0, 'line')}`)
      }
    }
  } catch (error) {
    throw (error as NodeJS.ErrnoException).syscall ? fileError('read', source, error) : error
  }
  yield held.flat()
}

/** Makes a check that each record's topic and partition exist. */
function partitionCheck(
  { admin }: Client,
  source: string,
  { create }: Flags,
  signal: AbortSignal,
): (records: readonly RecordLine[]) => Promise<void> {
  const counts = new Map<string, number>()
  return async (records) => {
    for (const { record, line } of records) {
      const { topic, partition = 0 } = record
      // A pipe can outlast the count, since partitions may be added.
      if (partition >= (counts.get(topic) ?? 0)) {
        if (create) await admin.createTopics([{ topic }], { ifNotExists: true, signal })
        const [description] = await admin.describeTopics([topic], { signal })
        counts.set(topic, description?.partitions.length ?? 0)
      }
      if (partition >= (counts.get(topic) ?? 0))
        throw lineError(source, line, `topic "${topic}" has no partition ${partition}`)
    }
  }
}

/** Waits for every record even after Ctrl-C or a failure, so that the count of those sent is exact. */
async function send(
  producer: Producer,
  source: string,
  records: readonly RecordLine[],
): Promise<{ receipts: Receipt[]; failure: Error | null }> {
  const results = await Promise.allSettled(records.map(({ record }) => producer.send(record)))
  const receipts = results.flatMap((result) => (result.status === 'fulfilled' ? result.value : []))
  const index = results.findIndex(({ status }) => status === 'rejected')
  if (index < 0) return { receipts, failure: null }
  const { reason } = results[index] as PromiseRejectedResult
  const failed = counted(records.length - receipts.length, 'record')
  return {
    receipts,
    failure: new Error(
      `${failed} failed, first ${source}, line ${records[index]?.line}: ${messageOf(reason)}`,
    ),
  }
}
