import type { UnblockResult } from '@tidemark/client'
import { type Command, Option } from 'commander'
import { addConnectionFlags, type ConnectionFlags, withClient } from '../cluster/connection-flags.ts'
import { addStoreFlags, resolveStore, type StoreFlags } from '../cluster/stores.ts'
import { duration, examples, name, offset, topicName, wholeNumber } from '../terminal/arguments.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { formatTime, jsonLine, memberName, shortened } from '../terminal/wording.ts'
import { letterId, letterJson } from '../views/dead-letters.ts'
import { bytesText, placeOf, recordJson } from '../views/record.ts'

interface Flags extends ConnectionFlags, StoreFlags {
  group: string
  topic: string
  partition: number
  offset: bigint
  reason?: string
  deadLetterTopic?: string
  timeout?: number
  execute?: boolean
  json?: boolean
}

export function addUnblock(program: Command, terminal: Terminal): void {
  const command = program
    .command('unblock')
    .summary('dead-letter the record that stalls a running group')
    .description(
      "Asks a running group of Tidemark push consumers to send one record to its dead-letter topic, and waits for the group's commit.",
    )
    .requiredOption('-g, --group <id>', 'the group', name)
    .requiredOption('-t, --topic <name>', "the record's topic", topicName)
    .requiredOption('-p, --partition <n>', 'its partition', wholeNumber(0))
    .requiredOption('--offset <n>', 'its offset', offset)
    .option('--reason <text>', 'why, for the dead letter')
    .option('--dead-letter-topic <name>', 'where to look for the letter (default: GROUP.dlq)', topicName)
    .option('--timeout <duration>', 'how long to wait for the group (default: 2m)', duration)
    .option('--execute', 'ask the group')
    .addOption(new Option('--dry-run', 'only show the plan, which is the default').conflicts('execute'))
    .option('--json', 'print JSON, with the whole record')
  addConnectionFlags(addStoreFlags(command))
    .addHelpText(
      'after',
      examples(
        'unblock --brokers 127.0.0.1:9092 --group billing --topic orders --partition 0 --offset 5 --execute',
      ),
    )
    .action((flags: Flags) => unblock(flags, terminal))
}

async function unblock(flags: Flags, terminal: Terminal): Promise<void> {
  const {
    group,
    topic,
    partition,
    offset,
    reason,
    deadLetterTopic,
    timeout: timeoutMs,
    execute = false,
  } = flags
  const store = await resolveStore(flags)
  const options = { store, reason, deadLetterTopic, timeoutMs, dryRun: !execute, signal: terminal.signal }
  const result = await withClient(flags, terminal, ({ admin }) =>
    terminal.during('Waiting for the group', admin.unblock(group, { topic, partition, offset }, options)),
  )
  const { record, owner, deadLetter } = result
  if (flags.json) {
    const letter = deadLetter && letterJson(deadLetter)
    terminal.show([jsonLine({ executed: execute, record: recordJson(record), owner, deadLetter: letter })])
    return
  }
  terminal.print(`Record   ${placeOf(record)}, written at ${formatTime(record.timestampMs)}`)
  terminal.print(`Key      ${shortened(bytesText(record.key))}`)
  terminal.print(`Value    ${shortened(bytesText(record.value))}`)
  terminal.print(`Held by  ${memberName(owner)}`)
  terminal.print()
  terminal.print(
    execute
      ? outcome(group, result)
      : "Dry run: nothing changed. Add --execute to have that member abort the record's handler, store the record as a dead letter, and go on.",
  )
}

function outcome(group: string, { deadLetter }: UnblockResult): string {
  const done = `Group "${group}" has committed the record as finished.`
  return deadLetter === null
    ? `${done} No dead letter was found: the handler finished first, or the letter is in a topic that you did not name or may not read.`
    : `${done} It is dead letter ${letterId(deadLetter)} in "${deadLetter.topic}".`
}
