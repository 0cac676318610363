import type { Admin, DeadLetter } from '@tidemark/client'
import { KafkaError, partitionKey } from '@tidemark/shared'
import { type Command, InvalidArgumentError, Option } from 'commander'
import { addConnectionFlags, type ConnectionFlags, withClient } from '../cluster/connection-flags.ts'
import { examples, list, name, topicName, wholeNumber } from '../terminal/arguments.ts'
import { UsageError } from '../terminal/exit-status.ts'
import { counted } from '../terminal/numbers.ts'
import { type Column, table } from '../terminal/table.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { formatTime, jsonLine } from '../terminal/wording.ts'
import { bytesText, recordJson } from '../views/record.ts'

interface Flags extends ConnectionFlags {
  group: string
  topic?: string
  limit?: number
  all?: boolean
  id?: string[]
  again?: boolean
  execute?: boolean
  json?: boolean
}

const MAX_CELL_CHARACTERS = 48

const COLUMNS: Column<DeadLetter>[] = [
  { title: 'ID', cell: idOf },
  { title: 'FAILED-AT', cell: ({ failedAtMs }) => formatTime(failedAtMs) },
  { title: 'SOURCE', cell: ({ record }) => `${partitionKey(record)}@${record.offset}` },
  { title: 'ATTEMPTS', cell: ({ attempts }) => attempts, numeric: true },
  { title: 'KEY', cell: ({ record }) => record.key && shortened(bytesText(record.key)) },
  { title: 'ERROR', cell: ({ error }) => shortened(error) },
]

const REPLAYED: Column<DeadLetter> = { title: 'REPLAYED', cell: ({ replayed }) => (replayed ? 'yes' : 'no') }

export function addDlq(program: Command, terminal: Terminal): void {
  const dlq = program
    .command('dlq')
    .summary("list or replay a group's dead letters")
    .description('Works with the records that a push consumer gave up on.')
    .addHelpText('after', examples('dlq list --brokers 127.0.0.1:9092 --group billing'))
  const subcommand = (verb: string, description: string): Command =>
    dlq
      .command(verb)
      .description(description)
      .requiredOption('-g, --group <id>', 'the group', name)
      .option('-t, --topic <name>', 'its dead-letter topic (default: GROUP.dlq)', topicName)
      .option('-n, --limit <n>', 'only this many, the oldest', wholeNumber(1))
      .option('--json', 'print JSON, with whole records and errors')

  addConnectionFlags(
    subcommand('list', 'show the dead letters that wait for a replay').option(
      '--all',
      'also those already replayed',
    ),
  )
    .addHelpText('after', examples('dlq list --brokers 127.0.0.1:9092 --group billing --limit 20'))
    .action((flags: Flags) => listLetters(flags, terminal))

  const replay = subcommand('replay', 'deliver dead letters again, to this group alone')
    .addOption(new Option('--id <ids>', 'only these, as listed').argParser(list(letterId)).conflicts('limit'))
    .option('--again', 'with --id: even if they were replayed before')
    .option('--execute', 'replay them; without it, only show them')
  addConnectionFlags(replay)
    .addHelpText(
      'after',
      examples(
        'dlq replay --brokers 127.0.0.1:9092 --group billing --execute',
        'dlq replay --brokers 127.0.0.1:9092 --group billing --id 0:17 --execute',
      ),
    )
    .action((flags: Flags) => replayLetters(flags, terminal))
}

function listLetters(flags: Flags, terminal: Terminal): Promise<void> {
  return withClient(flags, terminal, async ({ admin }) => {
    const letters = await select(admin, flags, terminal)
    if (flags.json) terminal.show([jsonLine(letters.map(letterJson))])
    else showLetters(terminal, letters, `${counted(letters.length, 'dead letter')}.`)
  })
}

function replayLetters(flags: Flags, terminal: Terminal): Promise<void> {
  const { group, topic, limit, id, execute = false } = flags
  if (flags.again && id === undefined) throw new UsageError('--again needs --id')
  return withClient(flags, terminal, async ({ admin }) => {
    if (execute) {
      const which = id === undefined ? { topic, limit } : { letters: await select(admin, flags, terminal) }
      const replayed = await terminal.during(
        'Replaying',
        admin.replayDeadLetters(group, { ...which, signal: terminal.signal }),
      )
      if (flags.json) terminal.show([jsonLine({ executed: true, replayed })])
      else terminal.print(`Replayed ${counted(replayed, 'dead letter')} to group "${group}".`)
      return
    }
    const letters = await select(admin, flags, terminal)
    if (flags.json) terminal.show([jsonLine({ executed: false, letters: letters.map(letterJson) })])
    else
      showLetters(
        terminal,
        letters,
        `Dry run: nothing changed. Add --execute to replay ${counted(letters.length, 'dead letter')}.`,
      )
  })
}

async function select(
  admin: Admin,
  { group, topic, limit, all, id, again }: Flags,
  terminal: Terminal,
): Promise<DeadLetter[]> {
  const options = { topic, limit, includeReplayed: all ?? id !== undefined, signal: terminal.signal }
  const letters = await terminal
    .during('Reading dead letters', admin.listDeadLetters(group, options))
    .catch((error: unknown) => {
      if (
        topic !== undefined ||
        !(error instanceof KafkaError) ||
        error.code !== 'UNKNOWN_TOPIC_OR_PARTITION'
      )
        throw error
      throw new Error(
        `Group "${group}" has no dead-letter topic of the usual name. Check the group, or give --topic`,
      )
    })
  if (id === undefined) return letters
  return [...new Set(id)].map((wanted) => {
    const [letter, other] = letters.filter((each) => idOf(each) === wanted)
    if (letter === undefined) throw new Error(`Group "${group}" has no dead letter ${wanted}`)
    if (other !== undefined)
      throw new Error(
        `Both "${letter.topic}" and "${other.topic}" have a dead letter ${wanted}. Give --topic`,
      )
    if (letter.replayed && !again)
      throw new Error(`Dead letter ${wanted} was already replayed. Add --again to deliver it once more`)
    return letter
  })
}

function showLetters(terminal: Terminal, letters: readonly DeadLetter[], summary: string): void {
  const columns = letters.some(({ replayed }) => replayed) ? COLUMNS.toSpliced(1, 0, REPLAYED) : COLUMNS
  if (letters.length > 0) terminal.show([...table(terminal, columns, letters), ''])
  terminal.print(letters.length > 0 ? summary : 'No dead letters.')
}

function idOf({ partition, offset }: DeadLetter): string {
  return `${partition}:${offset}`
}

function letterId(text: string): string {
  if (/^\d+:\d+$/.test(text)) return text
  throw new InvalidArgumentError('Give an ID from dlq list, such as 0:17.')
}

function letterJson(letter: DeadLetter): object {
  return { id: idOf(letter), ...letter, record: recordJson(letter.record) }
}

function shortened(text: string): string {
  const characters = [...text.slice(0, 4 * MAX_CELL_CHARACTERS)]
  return characters.length > MAX_CELL_CHARACTERS
    ? `${characters.slice(0, MAX_CELL_CHARACTERS - 1).join('')}…`
    : text
}
