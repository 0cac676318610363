import type { Command } from 'commander'
import { addConnectionFlags, type ConnectionFlags } from '../cluster/connection-flags.ts'
import { examples } from '../terminal/arguments.ts'
import type { Terminal } from '../terminal/terminal.ts'

export function addDemo(program: Command, terminal: Terminal): void {
  const command = program
    .command('demo')
    .summary('watch a group lose a member and no record')
    .description(
      'Shares orders between two members of a group, cuts one off and counts what was handled, repeated and lost. ' +
        'It runs on an embedded mock, or with --brokers on your cluster, where it deletes the topic and group that it makes.',
    )
  addConnectionFlags(command)
    .addHelpText('after', examples('demo', 'demo --brokers 127.0.0.1:9092'))
    .action(async (flags: ConnectionFlags) => (await import('../demo/stage.ts')).runDemo(flags, terminal))
}
