import type { Admin, DeadLetter } from '@tidemark/client'
import { KafkaError } from '@tidemark/shared'
import { type Command, InvalidArgumentError, Option } from 'commander'
import { addConnectionFlags, type ConnectionFlags, withClient } from '../cluster/connection-flags.ts'
import { examples, list, name, topicName, wholeNumber } from '../terminal/arguments.ts'
import { UsageError } from '../terminal/exit-status.ts'
import { counted } from '../terminal/numbers.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { jsonLine } from '../terminal/wording.ts'
import { letterId, letterJson, letterState, showLetters } from '../views/dead-letters.ts'
import { addCorrectionFlags, type CorrectionFlags, correctionOf } from './dlq/correction.ts'

interface Flags extends ConnectionFlags, CorrectionFlags {
  group: string
  topic?: string
  limit?: number
  all?: boolean
  again?: boolean
  execute?: boolean
  json?: boolean
}

const VERBS = {
  replay: { call: 'replayDeadLetters', doing: 'Replaying', done: 'Replayed', to: 'to' },
  discard: { call: 'discardDeadLetters', doing: 'Discarding', done: 'Discarded', to: 'of' },
} as const

export function addDlq(program: Command, terminal: Terminal): void {
  const dlq = program
    .command('dlq')
    .summary("list, replay or discard a group's dead letters")
    .description('Works with the records that a push consumer gave up on.')
    .addHelpText('after', examples('dlq list --brokers 127.0.0.1:9092 --group billing'))
  const subcommand = (verb: string, description: string): Command =>
    dlq
      .command(verb)
      .description(description)
      .requiredOption('-g, --group <id>', 'the group', name)
      .option('-t, --topic <name>', 'its dead-letter topic (default: GROUP.dlq)', topicName)
      .option('-n, --limit <n>', 'only this many, the oldest', wholeNumber(1))
      .addOption(new Option('--id <ids>', 'only these, as listed').argParser(list(id)).conflicts('limit'))
      .option('--json', 'print JSON, with whole records and errors')

  addConnectionFlags(
    subcommand('list', 'show the dead letters that wait').option('--all', 'also those replayed or discarded'),
  )
    .addHelpText('after', examples('dlq list --brokers 127.0.0.1:9092 --group billing --limit 20'))
    .action((flags: Flags) => listLetters(flags, terminal))

  const replay = addCorrectionFlags(subcommand('replay', 'deliver dead letters again, to this group alone'))
    .option('--again', 'with --id: even if they were replayed or discarded before')
    .option('--execute', 'replay them; without it, only show them')
  addConnectionFlags(replay)
    .addHelpText(
      'after',
      examples(
        'dlq replay --brokers 127.0.0.1:9092 --group billing --execute',
        'dlq replay --brokers 127.0.0.1:9092 --group billing --id 0:17 --set-value-file mended.json --execute',
      ),
    )
    .action((flags: Flags) => settle('replay', flags, terminal))

  addConnectionFlags(
    subcommand('discard', 'mark dead letters as dealt with, so that no replay takes them').option(
      '--execute',
      'discard them; without it, only show them',
    ),
  )
    .addHelpText(
      'after',
      examples('dlq discard --brokers 127.0.0.1:9092 --group billing --id 0:17 --execute'),
    )
    .action((flags: Flags) => settle('discard', flags, terminal))
}

function listLetters(flags: Flags, terminal: Terminal): Promise<void> {
  return withClient(flags, terminal, async ({ admin }) => {
    const letters = await select(admin, flags, terminal)
    if (flags.json) terminal.show([jsonLine(letters.map(letterJson))])
    else showLetters(terminal, letters, `${counted(letters.length, 'dead letter')}.`)
  })
}

async function settle(verb: keyof typeof VERBS, flags: Flags, terminal: Terminal): Promise<void> {
  const { group, topic, limit, id, again } = flags
  const { call, doing, done, to } = VERBS[verb]
  if (again && id === undefined) throw new UsageError('--again needs --id')
  const correction = await correctionOf(flags)
  await withClient(flags, terminal, async ({ admin }) => {
    const chosen = async (): Promise<DeadLetter[]> => {
      const letters = await select(admin, flags, terminal)
      const settled = letters.find((letter) => letterState(letter) !== 'waiting')
      if (settled === undefined || again) return correction ? letters.map(correction.apply) : letters
      const advice = verb === 'replay' ? '. Add --again to deliver it all the same' : ''
      throw new Error(`Dead letter ${letterId(settled)} was already ${letterState(settled)}${advice}`)
    }
    if (flags.execute) {
      const which = id === undefined ? { topic, limit } : { letters: await chosen() }
      const count = await terminal.during(doing, admin[call](group, { ...which, signal: terminal.signal }))
      if (flags.json) terminal.show([jsonLine({ executed: true, [done.toLowerCase()]: count })])
      else terminal.print(`${done} ${counted(count, 'dead letter')} ${to} group "${group}".`)
      return
    }
    const letters = await chosen()
    if (flags.json) return terminal.show([jsonLine({ executed: false, letters: letters.map(letterJson) })])
    for (const line of correction?.lines ?? []) terminal.print(line)
    const summary = `Dry run: nothing changed. Add --execute to ${verb} ${counted(letters.length, 'dead letter')}.`
    showLetters(terminal, letters, summary)
  })
}

async function select(
  admin: Admin,
  { group, topic, limit, all, id }: Flags,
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
  return id.map((wanted) => {
    const [letter, other] = letters.filter((each) => letterId(each) === wanted)
    if (letter === undefined) throw new Error(`Group "${group}" has no dead letter ${wanted}`)
    if (other !== undefined)
      throw new Error(
        `Both "${letter.topic}" and "${other.topic}" have a dead letter ${wanted}. Give --topic`,
      )
    return letter
  })
}

function id(text: string): string {
  if (/^\d+:\d+$/.test(text)) return text
  throw new InvalidArgumentError('Give an ID from dlq list, such as 0:17.')
}
