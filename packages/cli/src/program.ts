import { nameOnly, printableLines } from '@tidemark/shared'
import { Command, CommanderError } from 'commander'
import manifest from '../package.json' with { type: 'json' }
import { addBroker } from './commands/broker.ts'
import { addConformance } from './commands/conformance.ts'
import { addConsume } from './commands/consume.ts'
import { addDemo } from './commands/demo.ts'
import { addDlq } from './commands/dlq.ts'
import { addGroups } from './commands/groups.ts'
import { addLag } from './commands/lag.ts'
import { addOffsets } from './commands/offsets.ts'
import { addProduce } from './commands/produce.ts'
import { addTopics } from './commands/topics.ts'
import { addUi } from './commands/ui.ts'
import { addUnblock } from './commands/unblock.ts'
import { examples } from './terminal/arguments.ts'
import { EXIT, reportFailure } from './terminal/exit-status.ts'
import { type Streams, Terminal } from './terminal/terminal.ts'

const COMMANDS = [
  addDemo,
  addBroker,
  addUi,
  addLag,
  addUnblock,
  addOffsets,
  addTopics,
  addGroups,
  addProduce,
  addConsume,
  addDlq,
  addConformance,
]

const EXIT_STATUSES = `
Exit status:
  0 success, 1 failure, 2 bad usage or a bad file, 3 cannot connect or log in,
  128 + N cut short by signal N`

export function buildProgram(terminal: Terminal): Command {
  const program = new Command('tidemark')
    .description('Kafka consumer offsets: inspect them, move them, and test against a mock broker.')
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError('Add --help for usage and examples.')
    .configureOutput({
      writeOut: (text) => terminal.write(text),
      writeErr: (text) => terminal.writeError(text),
      outputError: (text) => terminal.writeError(printableLines(withoutValues(text))),
    })
    .addHelpText(
      'after',
      examples('demo', 'broker --topic orders:6', 'lag --brokers 127.0.0.1:9092 --watch', 'help offsets'),
    )
    .addHelpText('after', EXIT_STATUSES)
  for (const add of COMMANDS) add(program, terminal)
  return program
}

/** Commander quotes the word that it refuses, and a mistyped word may hold a password. */
function withoutValues(message: string): string {
  return message
    .replace(
      /(unknown (?:option|command) ')(.*)'/s,
      (_, start, word) =>
        // A short option may have its value joined on, as in -pPASSWORD.
        `${start}${/^-[^-]/.test(word) ? word.slice(0, 2) : nameOnly(word)}'`,
    )
    .replace(/(option '[^']*') argument '.*' is invalid\./s, '$1 has an invalid value.')
    .replace(/command-argument value '.*' is invalid for (argument '[^']*')\./s, '$1 has an invalid value.')
}

/** Runs one command line and gives its exit status. */
export async function run(args: readonly string[], streams: Streams): Promise<number> {
  const terminal = new Terminal(streams)
  let status: number = EXIT.success
  try {
    await buildProgram(terminal).parseAsync(args.length === 0 ? ['--help'] : args, { from: 'user' })
  } catch (error) {
    if (error instanceof CommanderError) status = error.exitCode === 0 ? EXIT.success : EXIT.usage
    else status = reportFailure(error, terminal)
  }
  terminal.progress(null)
  const failure = await terminal.outputFailure()
  return failure !== null && status === EXIT.success ? reportFailure(failure, terminal) : status
}
