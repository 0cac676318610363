import type { Admin, OffsetStore, Position, ResetTarget, TopicPartition } from '@tidemark/client'
import { partitionKey } from '@tidemark/shared'
import { type Command, Option } from 'commander'
import { addConnectionFlags, type ConnectionFlags, withClient } from '../../cluster/connection-flags.ts'
import { addStoreFlags, resolveStore, type StoreFlags } from '../../cluster/stores.ts'
import {
  ago,
  distance,
  examples,
  name,
  offset,
  time,
  topicName,
  wholeNumber,
} from '../../terminal/arguments.ts'
import { UsageError } from '../../terminal/exit-status.ts'
import type { Terminal } from '../../terminal/terminal.ts'
import { formatTime } from '../../terminal/wording.ts'
import { addPlanFlags, checkStopped, type PlanFlags, showPlan } from '../../views/plan.ts'

type Selection = (string | TopicPartition)[]

interface Flags extends ConnectionFlags, StoreFlags, PlanFlags {
  group: string
  topic?: Selection
  allTopics?: boolean
  toEarliest?: boolean
  toLatest?: boolean
  toOffset?: bigint
  toDatetime?: number
  byDuration?: number
  shiftBy?: bigint
  export?: boolean
  share?: boolean
}

export function addReset(offsets: Command, terminal: Terminal): void {
  const command = offsets
    .command('reset')
    .summary("move a stopped group's offsets")
    .description("Moves a stopped group's offsets. A target outside a log becomes the nearest end of it.")
    .requiredOption('-g, --group <id>', 'the group', name)
    .option(
      '-t, --topic <name[:partitions]>',
      'a topic, or some partitions as in orders:0,2; repeatable',
      selection,
    )
    .addOption(
      new Option(
        '--all-topics',
        'every partition for which the group has an offset, but for its retry topics',
      ).conflicts('topic'),
    )
    .option('--to-earliest', 'to the start of each log')
    .option('--to-latest', 'to the end of each log')
    .option('--to-offset <n>', 'to this offset', offset)
    .option(
      '--to-datetime <time>',
      'to the first record at or after this time (UTC unless it has a zone)',
      time,
    )
    .option('--by-duration <duration>', 'to the first record of the last 90m, 2d, PT1H…', ago)
    .option('--shift-by <n>', 'forwards, or back if negative', distance)
    .addOption(new Option('--share', 'make a group that does not exist yet a share group').conflicts('store'))
    .addOption(new Option('--export', 'print the plan as CSV, for offsets import').conflicts('json'))
  addConnectionFlags(addStoreFlags(addPlanFlags(command)))
    .addHelpText(
      'after',
      examples(
        'offsets reset --brokers 127.0.0.1:9092 --group billing --all-topics --by-duration 2h',
        'offsets reset --brokers 127.0.0.1:9092 --group billing --topic orders:3 --shift-by 1 --execute',
      ),
    )
    .action((flags: Flags) => reset(flags, terminal))
}

function selection(text: string, earlier: Selection = []): Selection {
  const [first = '', ...rest] = text.split(':')
  const topic = topicName(first)
  if (rest.length === 0) return [...earlier, topic]
  const partitions = rest.join(':').split(',').map(wholeNumber(0))
  return [...earlier, ...partitions.map((partition) => ({ topic, partition }))]
}

function targetOf({ toEarliest, toLatest, toOffset, toDatetime, byDuration, shiftBy }: Flags): ResetTarget {
  const targets: (ResetTarget | undefined)[] = [
    toEarliest ? 'earliest' : undefined,
    toLatest ? 'latest' : undefined,
    toOffset,
    ...[toDatetime, byDuration].map((timestampMs) =>
      timestampMs === undefined ? undefined : { timestampMs },
    ),
    shiftBy === undefined ? undefined : { shiftBy },
  ]
  const [target, ...others] = targets.filter((given) => given !== undefined)
  if (target !== undefined && others.length === 0) return target
  throw new UsageError(
    'Give exactly one of --to-earliest, --to-latest, --to-offset, --to-datetime, --by-duration and --shift-by',
  )
}

async function reset(flags: Flags, terminal: Terminal): Promise<void> {
  const { group: groupId, topic: chosen, execute } = flags
  const target = targetOf(flags)
  if (chosen === undefined && !flags.allTopics)
    throw new UsageError('Say what to reset, with --topic or --all-topics')
  const store = await resolveStore(flags)
  const { signal } = terminal
  await withClient(flags, terminal, async (client) => {
    const stored = await client.admin.committed(groupId, { store, signal })
    if (stored.length === 0) {
      if (chosen === undefined)
        throw new Error(`Group "${groupId}" has no offsets. Check its name, or give --topic`)
      terminal.warn(`Group "${groupId}" has no offsets yet`)
    }
    await checkStopped(client, terminal, [groupId], flags)
    if (typeof target === 'object' && 'timestampMs' in target)
      terminal.note(`Target: the first record at or after ${formatTime(target.timestampMs)}`)
    const partitions = chosen ?? (await withoutRetries(client.admin, groupId, stored, store, terminal))
    const changes = await client.admin.resetOffsets(groupId, partitions, target, {
      store,
      share: flags.share,
      dryRun: !execute,
      signal: execute ? undefined : signal,
    })
    const moves = changes.map((change) => {
      const asked = askedFor(target, change.previous) ?? change.nextOffset
      return { ...change, groupId, note: asked === change.nextOffset ? '' : `${asked} is outside the log` }
    })
    if (!flags.export) return showPlan(terminal, moves, flags)
    for (const move of moves) if (move.note) terminal.warn(`${partitionKey(move)}: ${move.note}`)
    const { formatOffsetsCsv } = await import('../../files/offsets-csv.ts')
    terminal.write(formatOffsetsCsv(moves, false))
  })
}

/** Rewinding a retry topic would deliver its old retries and replays again, and moving it on would lose those that wait. */
async function withoutRetries(
  admin: Admin,
  groupId: string,
  stored: readonly Position[],
  store: OffsetStore | 'broker',
  terminal: Terminal,
): Promise<Position[]> {
  const rows = await admin.lag(groupId, { store, signal: terminal.signal })
  const own = new Set(
    rows.filter((row) => row.kind === 'retry' && row.committed !== null).map(({ topic }) => topic),
  )
  if (own.size > 0) terminal.note(`Left alone, unless you name them with --topic: ${[...own].join(', ')}`)
  return stored.filter(({ topic }) => !own.has(topic))
}

function askedFor(target: ResetTarget, previous: bigint | null): bigint | null {
  if (typeof target === 'bigint') return target
  return typeof target === 'object' && 'shiftBy' in target ? (previous ?? 0n) + target.shiftBy : null
}
