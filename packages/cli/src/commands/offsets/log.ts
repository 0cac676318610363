import { printable } from '@tidemark/shared'
import type { Command } from 'commander'
import { addConnectionFlags, type ConnectionFlags, withClient } from '../../cluster/connection-flags.ts'
import { type LogEntry, type OffsetsLogOptions, readOffsetsLog } from '../../cluster/offsets-log.ts'
import { examples, list, logPoint, name, topicName } from '../../terminal/arguments.ts'
import { untilInterrupted } from '../../terminal/exit-status.ts'
import { counted } from '../../terminal/numbers.ts'
import type { Terminal } from '../../terminal/terminal.ts'
import { formatTime } from '../../terminal/wording.ts'
import { describeEntry, entryJson, movesBackwards } from '../../views/log-entry.ts'

interface Flags extends ConnectionFlags {
  group?: string
  topic?: string[]
  backwards?: boolean
  from?: OffsetsLogOptions['from']
  follow?: boolean
  json?: boolean
}

export function addLog(offsets: Command, terminal: Terminal): void {
  const command = offsets
    .command('log')
    .summary('print the records of __consumer_offsets')
    .description(
      'Prints the commits and membership records of __consumer_offsets, and marks commits that went backwards.',
    )
    .option('-g, --group <id>', 'only this group', name)
    .option('-t, --topic <names>', 'only commits for these topics', list(topicName))
    .option('--backwards', 'only commits that went backwards')
    .option(
      '--from <where>',
      'earliest, latest, a time, or a duration ago such as 15m (default: earliest)',
      logPoint,
    )
    .option('-f, --follow', 'wait for new records until Ctrl-C')
    .option('--json', 'print one JSON object a line')
  addConnectionFlags(command)
    .addHelpText(
      'after',
      examples(
        'offsets log --brokers 127.0.0.1:9092 --group billing --follow',
        'offsets log --brokers 127.0.0.1:9092 --backwards --from 1h',
      ),
    )
    .action((flags: Flags) => {
      const follow = flags.follow ?? flags.from === 'latest'
      const work = (): Promise<void> => log({ ...flags, follow }, terminal)
      return follow ? untilInterrupted(terminal.signal, work) : work()
    })
}

function log(flags: Flags, terminal: Terminal): Promise<void> {
  const { group: groupId, from, follow, topic: topics, backwards } = flags
  const wanted = (entry: LogEntry): boolean =>
    (topics === undefined || (entry.type === 'OffsetCommit' && topics.includes(entry.key.topic))) &&
    (!backwards || movesBackwards(entry))
  const line = (entry: LogEntry): string => {
    const place = `${String(entry.partition).padStart(2)}:${entry.offset}`.padEnd(10)
    const text = `${formatTime(entry.timestampMs)}  ${place}  ${entry.groupId}  ${describeEntry(entry)}`
    return terminal.paint(printable(text), movesBackwards(entry) ? 'red' : undefined)
  }
  return withClient(flags, terminal, async (client) => {
    let shown = 0
    const pages = readOffsetsLog(client, {
      groupId,
      from,
      follow,
      signal: terminal.signal,
      warn: (message) => terminal.warn(message),
      onRead: follow ? undefined : (records) => terminal.progress(`Read ${counted(records, 'record')}`),
    })
    for await (const entries of pages) {
      const lines = entries.filter(wanted).map(flags.json ? entryJson : line)
      shown += lines.length
      terminal.show(lines)
      await terminal.flush()
    }
    if (shown === 0) terminal.note('No record of __consumer_offsets matches.')
  })
}
