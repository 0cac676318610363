import type { Admin, ConfigEntry, TopicDescription } from '@tidemark/client'
import { KafkaError, mapBounded, partitionKey } from '@tidemark/shared'
import { type Command, InvalidArgumentError } from 'commander'
import { addConnectionFlags, type ConnectionFlags, withClient } from '../cluster/connection-flags.ts'
import { assignment, each, examples, list, name, topicName, wholeNumber } from '../terminal/arguments.ts'
import { UsageError } from '../terminal/exit-status.ts'
import { counted } from '../terminal/numbers.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { jsonLine } from '../terminal/wording.ts'
import { addPlanFlags, type PlanFlags, showChanges } from '../views/plan.ts'
import {
  DELETION_COLUMNS,
  SETTING_CHANGE_COLUMNS,
  type SettingChange,
  showTopic,
  showTopicList,
  type TopicDetails,
} from '../views/topics.ts'

interface Flags extends ConnectionFlags, PlanFlags {
  internal?: boolean
  allSettings?: boolean
  partitions?: number
  replicationFactor?: number
  set?: [name: string, value: string][]
  unset?: string[]
  ifNotExists?: boolean
  ifExists?: boolean
}

type Action = (admin: Admin, topics: string[], flags: Flags, terminal: Terminal) => Promise<void>

export function addTopics(program: Command, terminal: Terminal): void {
  const topics = program
    .command('topics')
    .summary('list, describe, create, alter or delete topics')
    .description('Looks at and changes topics.')
    .addHelpText('after', examples('topics list --brokers 127.0.0.1:9092'))
  const named = (verb: string, description: string): Command =>
    topics.command(verb).description(description).argument('<topics...>', 'their names', list(topicName))
  const finish = (command: Command, example: string, action: Action): void => {
    addConnectionFlags(command)
      .addHelpText('after', examples(`topics ${example} --brokers 127.0.0.1:9092`))
      .action(() => {
        const flags = command.opts<Flags>()
        return withClient(flags, terminal, ({ admin }) =>
          action(admin, command.processedArgs[0], flags, terminal),
        )
      })
  }
  const setting = ['--set <name=value>', 'a topic setting, such as retention.ms=60000; repeatable'] as const

  const listing = topics
    .command('list')
    .description('show every topic')
    .option('--internal', "also Kafka's own topics")
    .option('--json', 'print JSON')
  finish(listing, 'list', listTopics)

  const describing = named('describe', 'show the partitions and settings of topics')
    .option('--all-settings', 'also the settings that are not set on the topic itself')
    .option('--json', 'print JSON')
  finish(describing, 'describe orders', describe)

  const creating = named('create', 'create topics')
    .option('--partitions <n>', "how many (default: the broker's)", wholeNumber(1))
    .option('--replication-factor <n>', "how many replicas (default: the broker's)", wholeNumber(1, 32_767))
    .option(...setting, each(settingAssignment))
    .option('--if-not-exists', 'leave a topic that exists as it is')
    .option('--json', 'print JSON')
  finish(creating, 'create orders --partitions 6 --set retention.ms=86400000', create)

  const altering = named('alter', 'add partitions to topics, or change their settings')
    .option('--partitions <n>', 'the new total', wholeNumber(1))
    .option(...setting, each(settingAssignment))
    .option('--unset <names>', 'give these settings their defaults again', list(name))
  finish(addPlanFlags(altering, 'make the changes'), 'alter orders --partitions 12 --execute', alter)

  const deleting = named('delete', 'delete topics and their records').option(
    '--if-exists',
    'pass over a missing topic',
  )
  finish(addPlanFlags(deleting, 'delete them'), 'delete orders --execute', remove)
}

/** The broker quotes a name that it does not know, and a mistyped one may have a secret joined on. */
function settingAssignment(text: string): [name: string, value: string] {
  const [setting, value] = assignment(text)
  if (/^[\w-]+(\.[\w-]+)+$|^preallocate$/.test(setting)) return [setting, value]
  throw new InvalidArgumentError('Give NAME=VALUE, such as retention.ms=60000.')
}

async function listTopics(admin: Admin, _topics: string[], flags: Flags, terminal: Terminal): Promise<void> {
  const { signal } = terminal
  const names = flags.internal ? await admin.listTopics({ includeInternal: true, signal }) : undefined
  const topics = await admin.describeTopics(names, { signal })
  if (flags.json) terminal.show([jsonLine(topics)])
  else showTopicList(terminal, topics)
}

async function describe(admin: Admin, names: string[], flags: Flags, terminal: Terminal): Promise<void> {
  const { signal } = terminal
  const details = await mapBounded(
    await withOffsets(admin, names, signal),
    { signal },
    async (topic, signal) => {
      const settings = await settingsOf(admin, topic.topic, terminal, signal)
      return {
        ...topic,
        settings: settings?.filter(({ source }) => flags.allSettings || source === 'topic') ?? null,
      }
    },
  )
  if (flags.json) return terminal.show([jsonLine(details)])
  for (const [index, topic] of details.entries()) {
    if (index > 0) terminal.print()
    showTopic(terminal, topic)
  }
}

/** Null if this user may see the topic but not its settings. */
async function settingsOf(
  admin: Admin,
  topic: string,
  terminal: Terminal,
  signal: AbortSignal,
): Promise<ConfigEntry[] | null> {
  try {
    return await admin.describeConfigs({ topic }, { signal })
  } catch (error) {
    if (!(error instanceof KafkaError) || error.code !== 'TOPIC_AUTHORIZATION_FAILED') throw error
    terminal.warn(error.message)
    return null
  }
}

/** A partition that has no leader cannot be asked, and must not keep the rest from being shown. */
async function withOffsets(admin: Admin, names: string[], signal: AbortSignal): Promise<TopicDetails[]> {
  const topics = await admin.describeTopics(names, { signal })
  const led = topics.flatMap(({ topic, partitions }) =>
    partitions.flatMap(({ partition, leader }) => (leader === null ? [] : { topic, partition })),
  )
  const offsetsAt = async (at: 'earliest' | 'latest'): Promise<Map<string, bigint>> =>
    new Map(
      (await admin.listOffsets(led, at, { signal })).map((found) => [partitionKey(found), found.offset]),
    )
  const starts = await offsetsAt('earliest')
  const ends = await offsetsAt('latest')
  return topics.map((topic) => ({
    ...topic,
    partitions: topic.partitions.map((each) => {
      const key = partitionKey({ topic: topic.topic, partition: each.partition })
      return { ...each, logStart: starts.get(key) ?? null, logEnd: ends.get(key) ?? null }
    }),
  }))
}

async function create(admin: Admin, names: string[], flags: Flags, terminal: Terminal): Promise<void> {
  const { partitions, replicationFactor, ifNotExists, set = [] } = flags
  const topics = names.map((topic) => ({
    topic,
    partitions,
    replicationFactor,
    config: Object.fromEntries(set),
  }))
  // A topic that would be refused is found before any of the others is created.
  await admin.createTopics(topics, { ifNotExists, validateOnly: true, signal: terminal.signal })
  const created = await admin.createTopics(topics, { ifNotExists, signal: terminal.signal })
  if (flags.json) return terminal.show([jsonLine({ created })])
  for (const topic of names)
    terminal.print(created.includes(topic) ? `Created topic "${topic}".` : `Topic "${topic}" exists already.`)
}

async function alter(admin: Admin, names: string[], flags: Flags, terminal: Terminal): Promise<void> {
  const { partitions, set = [], unset = [] } = flags
  const { signal } = terminal
  if (partitions === undefined && set.length + unset.length === 0)
    throw new UsageError('Say what to change, with --partitions, --set or --unset')
  if (set.some(([setting]) => unset.includes(setting)))
    throw new UsageError('--set and --unset name the same setting')
  const settings = Object.fromEntries([...set, ...unset.map((setting) => [setting, null] as const)])
  const topics = await admin.describeTopics(names, { signal })
  const growing = topics.filter((topic) => partitions !== undefined && topic.partitions.length !== partitions)
  const apply = async (options: { validateOnly?: boolean; signal?: AbortSignal }): Promise<void> => {
    if (Object.keys(settings).length > 0)
      for (const topic of names) await admin.alterConfigs({ topic }, settings, options)
    if (partitions !== undefined && growing.length > 0)
      await admin.createPartitions(
        growing.map(({ topic }) => ({ topic, partitions })),
        options,
      )
  }
  await apply({ validateOnly: true, signal })
  const changes = await mapBounded(topics, { signal }, async (topic, signal) => [
    ...(growing.includes(topic) ? [growth(topic, partitions)] : []),
    ...(await settingChanges(admin, topic.topic, settings, signal)),
  ])
  if (flags.execute) await apply({})
  const what = counted(changes.flat().length, 'change')
  showChanges(terminal, SETTING_CHANGE_COLUMNS, changes.flat(), flags, {
    todo: `make ${what}`,
    done: `Made ${what}`,
  })
}

function growth({ topic, partitions }: TopicDescription, total: number | undefined): SettingChange {
  const note = 'keys will go to other partitions, and this cannot be undone'
  return { topic, name: 'partitions', previous: String(partitions.length), next: String(total), note }
}

async function settingChanges(
  admin: Admin,
  topic: string,
  settings: Record<string, string | null>,
  signal: AbortSignal,
): Promise<SettingChange[]> {
  const names = Object.keys(settings)
  const present = names.length === 0 ? [] : await admin.describeConfigs({ topic }, { names, signal })
  return Object.entries(settings).map(([name, next]) => {
    const entry = present.find((each) => each.name === name)
    // The broker accepts the removal of a setting that it does not know.
    if (entry === undefined && next === null)
      throw new UsageError(`--unset names a setting that topic "${topic}" does not have`)
    return { topic, name, previous: entry?.value ?? null, next, note: null }
  })
}

async function remove(admin: Admin, names: string[], flags: Flags, terminal: Terminal): Promise<void> {
  const { signal } = terminal
  const existing = flags.ifExists ? new Set(await admin.listTopics({ includeInternal: true, signal })) : null
  const topics = await withOffsets(
    admin,
    names.filter((topic) => existing?.has(topic) ?? true),
    signal,
  )
  const internal = topics.find((topic) => topic.internal)
  if (internal) throw new UsageError(`"${internal.topic}" is Kafka's own topic, and the cluster needs it`)
  const changes = topics.map(({ topic, partitions }) => ({
    topic,
    partitions: partitions.length,
    records: partitions.reduce<bigint | null>(
      (sum, { logStart, logEnd }) =>
        sum === null || logStart === null || logEnd === null ? null : sum + logEnd - logStart,
      0n,
    ),
  }))
  if (flags.execute && topics.length > 0)
    await admin.deleteTopics(
      topics.map(({ topic }) => topic),
      { ifExists: flags.ifExists },
    )
  const what = counted(topics.length, 'topic')
  showChanges(terminal, DELETION_COLUMNS, changes, flags, {
    todo: `delete ${what} for good`,
    done: `Deleted ${what}`,
  })
}
