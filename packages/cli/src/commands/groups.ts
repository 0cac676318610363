import type { Admin, GroupDescription, Position } from '@tidemark/client'
import { groupByTopic, mapBounded } from '@tidemark/shared'
import type { Command } from 'commander'
import { addConnectionFlags, type ConnectionFlags, withClient } from '../cluster/connection-flags.ts'
import { each, examples, list, name, topicName } from '../terminal/arguments.ts'
import { counted } from '../terminal/numbers.ts'
import type { Terminal } from '../terminal/terminal.ts'
import { jsonLine } from '../terminal/wording.ts'
import { GROUP_DELETION_COLUMNS, showGroup, showGroupList } from '../views/groups.ts'
import { addPlanFlags, checkStopped, type PlanFlags, showChanges } from '../views/plan.ts'

interface Flags extends ConnectionFlags, PlanFlags {
  state?: string[]
  topic?: string[]
}

export function addGroups(program: Command, terminal: Terminal): void {
  const groups = program
    .command('groups')
    .summary('list, describe or delete consumer groups')
    .description('Looks at and deletes groups. To create a group or move its offsets, use offsets reset.')
    .addHelpText('after', examples('groups list --brokers 127.0.0.1:9092'))
  const named = (verb: string, description: string): Command =>
    groups.command(verb).description(description).argument('<groups...>', 'their ids', each(name))

  const listing = groups
    .command('list')
    .description('show every group')
    .option('--state <states>', 'only groups in these states, such as Stable or Empty', list(name))
    .option('--json', 'print JSON')
  addConnectionFlags(listing)
    .addHelpText('after', examples('groups list --brokers 127.0.0.1:9092 --state Empty'))
    .action((flags: Flags) => listGroups(flags, terminal))

  addConnectionFlags(
    named('describe', 'show the members of groups, and their partitions').option('--json', 'print JSON'),
  )
    .addHelpText('after', examples('groups describe billing --brokers 127.0.0.1:9092'))
    .action((ids: string[], flags: Flags) => describe(ids, flags, terminal))

  const deleting = named('delete', 'delete stopped groups and their offsets').option(
    '-t, --topic <names>',
    'keep the groups, and delete only their offsets of these topics',
    list(topicName),
  )
  addConnectionFlags(addPlanFlags(deleting, 'delete them'))
    .addHelpText('after', examples('groups delete billing --brokers 127.0.0.1:9092 --execute'))
    .action((ids: string[], flags: Flags) => remove([...new Set(ids)], flags, terminal))
}

function listGroups({ state, json, ...flags }: Flags, terminal: Terminal): Promise<void> {
  const wanted = state?.map((each) => each.toLowerCase())
  return withClient(flags, terminal, async ({ admin }) => {
    const all = await admin.listGroups({ signal: terminal.signal })
    if (wanted && all.some((group) => group.state === null))
      throw new Error('--state needs Kafka 2.6 or later, which lists the state of each group')
    const groups = all.filter((group) => wanted?.includes(group.state?.toLowerCase() ?? '') ?? true)
    if (json) terminal.show([jsonLine(groups)])
    else showGroupList(terminal, groups)
    if (groups.length === 0 && all.length > 0)
      terminal.note(
        `The groups are in these states: ${[...new Set(all.map((group) => group.state))].join(', ')}`,
      )
  })
}

function describe(ids: string[], flags: Flags, terminal: Terminal): Promise<void> {
  return withClient(flags, terminal, async ({ admin }) => {
    const groups = await existing(admin, ids, terminal)
    if (flags.json) {
      const plain = groups.map((group) => ({
        ...group,
        members: group.members.map(({ raw, ...member }) => member),
      }))
      return terminal.show([jsonLine(plain)])
    }
    for (const [index, group] of groups.entries()) {
      if (index > 0) terminal.print()
      showGroup(terminal, group)
    }
  })
}

function remove(ids: string[], flags: Flags, terminal: Terminal): Promise<void> {
  const { topic: topics, execute } = flags
  return withClient(flags, terminal, async (client) => {
    const { admin } = client
    const groups = await existing(admin, ids, terminal)
    if (topics === undefined) await checkStopped(client, terminal, ids, flags)
    const plans = await mapBounded(groups, terminal, async (group, signal) => {
      const positions = await admin.committed(group.groupId, { topics, signal })
      for (const topic of topics ?? []) checkUnused(group, topic, positions)
      return { groupId: group.groupId, positions }
    })
    if (execute && topics === undefined) await admin.deleteGroups(ids)
    else if (execute)
      for (const { groupId, positions } of plans) await admin.deleteOffsets(groupId, positions)
    const changes = plans.map(({ groupId, positions }) => ({
      groupId,
      offsets: positions.length,
      topics: groupByTopic(positions).map(([topic]) => topic),
    }))
    const offsets = counted(plans.flatMap(({ positions }) => positions).length, 'offset')
    const what = topics === undefined ? `${counted(ids.length, 'group')} and ${offsets}` : offsets
    showChanges(terminal, GROUP_DELETION_COLUMNS, changes, flags, {
      todo: `delete ${what}`,
      done: `Deleted ${what}`,
    })
  })
}

function checkUnused(
  { groupId, members }: GroupDescription,
  topic: string,
  positions: readonly Position[],
): void {
  if (!positions.some((position) => position.topic === topic))
    throw new Error(`Group "${groupId}" has no offsets of topic "${topic}"`)
  if (members.some(({ assignment }) => assignment.some((place) => place.topic === topic)))
    throw new Error(
      `Members of group "${groupId}" read topic "${topic}". Stop them first; nothing was changed`,
    )
}

async function existing(admin: Admin, ids: string[], { signal }: Terminal): Promise<GroupDescription[]> {
  const groups = await admin.describeGroups(ids, { signal })
  const missing = groups.find(({ state }) => state === 'Dead')
  if (missing) throw new Error(`The cluster has no consumer group "${missing.groupId}"`)
  return groups
}
