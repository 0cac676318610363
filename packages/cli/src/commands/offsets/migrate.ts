import type { Command } from 'commander'
import { addConnectionFlags, type ConnectionFlags, withClient } from '../../cluster/connection-flags.ts'
import { resolveStore, STORE_FORMS, storeName } from '../../cluster/stores.ts'
import { examples, list, name, topicName } from '../../terminal/arguments.ts'
import { UsageError } from '../../terminal/exit-status.ts'
import type { Terminal } from '../../terminal/terminal.ts'
import { addPlanFlags, checkStopped, type PlanFlags, showPlan } from '../../views/plan.ts'

interface Flags extends ConnectionFlags, PlanFlags {
  group: string
  from: string
  to: string
  instance?: string
  toInstance?: string
  topic?: string[]
}

export function addMigrate(offsets: Command, terminal: Terminal): void {
  const command = offsets
    .command('migrate')
    .summary("copy a group's offsets between the broker, a file and ZooKeeper")
    .description(
      "Copies a stopped group's offsets to another store and reads them back. The source keeps its own.",
    )
    .requiredOption('-g, --group <id>', 'the group', name)
    .requiredOption('--from <store>', STORE_FORMS, storeName)
    .requiredOption('--to <store>', 'likewise', storeName)
    .option('--instance <id>', 'the instance whose offset file to use', name)
    .option('--to-instance <id>', 'the instance to write for, if it is another', name)
    .option('-t, --topic <names>', 'only these topics', list(topicName))
  addConnectionFlags(addPlanFlags(command))
    .addHelpText(
      'after',
      examples(
        'offsets migrate --brokers 127.0.0.1:9092 --group billing --from zookeeper:127.0.0.1:2181 --to broker',
        'offsets migrate --brokers 127.0.0.1:9092 --group cache --from broker --to file:offsets --instance web-1 --execute',
      ),
    )
    .action((flags: Flags) => migrate(flags, terminal))
}

async function migrate(flags: Flags, terminal: Terminal): Promise<void> {
  const { group: groupId, instance, execute } = flags
  const instanceFor = (store: string): string | undefined =>
    store.startsWith('file:') ? instance : undefined
  const source = { store: flags.from, instance: instanceFor(flags.from) }
  const target = { store: flags.to, instance: flags.toInstance ?? instanceFor(flags.to) }
  if (source.store === target.store && source.instance === target.instance)
    throw new UsageError('--from and --to are the same store')
  const [from, to] = [await resolveStore(source), await resolveStore(target)]
  await withClient(flags, terminal, async (client) => {
    await checkStopped(client, terminal, [groupId], flags)
    const options = { from, to, topics: flags.topic }
    const plan = await client.admin.migrateOffsets(groupId, {
      ...options,
      dryRun: true,
      signal: terminal.signal,
    })
    if (plan.length === 0) throw new Error(`${flags.from} holds no offsets of group "${groupId}" to copy`)
    const copied = execute ? await client.admin.migrateOffsets(groupId, options) : plan
    showPlan(
      terminal,
      copied.map((change) => ({ ...change, groupId })),
      flags,
    )
  })
}
