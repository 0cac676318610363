import type { GroupDescription, GroupListing, GroupMemberDescription } from '@tidemark/client'
import { groupByTopic } from '@tidemark/shared'
import { counted } from '../terminal/numbers.ts'
import { type Column, table } from '../terminal/table.ts'
import type { Terminal } from '../terminal/terminal.ts'

const GROUP_COLUMNS: Column<GroupListing>[] = [
  { title: 'GROUP', cell: ({ groupId }) => groupId },
  { title: 'STATE', cell: ({ state }) => state },
  { title: 'PROTOCOL', cell: ({ protocol }) => protocol },
  { title: 'TYPE', cell: ({ protocolType }) => protocolType || null },
]

const MEMBER_COLUMNS: Column<GroupMemberDescription>[] = [
  { title: 'MEMBER', cell: ({ memberId }) => memberId },
  { title: 'INSTANCE', cell: ({ instanceId }) => instanceId, optional: true },
  { title: 'CLIENT', cell: ({ clientId }) => clientId },
  { title: 'HOST', cell: ({ host }) => host },
  { title: 'PARTITIONS', cell: partitionsOf },
]

export const GROUP_DELETION_COLUMNS: Column<{ groupId: string; offsets: number; topics: string[] }>[] = [
  { title: 'GROUP', cell: ({ groupId }) => groupId },
  { title: 'OFFSETS', cell: ({ offsets }) => offsets, numeric: true, style: 'bold' },
  { title: 'TOPICS', cell: ({ topics }) => topics.join(', ') || null },
]

export function showGroupList(terminal: Terminal, groups: readonly GroupListing[]): void {
  terminal.show(groups.length === 0 ? ['No groups.'] : table(terminal, GROUP_COLUMNS, groups))
}

export function showGroup(terminal: Terminal, group: GroupDescription): void {
  const { groupId, state, protocol, assignor, coordinator, members } = group
  terminal.print(`Group "${groupId}" is ${state}, with ${counted(members.length, 'member')}`, 'bold')
  terminal.print(`Protocol ${protocol}, assignor ${assignor ?? 'none'}, coordinator ${coordinator}`)
  if (members.length > 0) terminal.show(['', ...table(terminal, MEMBER_COLUMNS, members)])
}

function partitionsOf({ assignment }: GroupMemberDescription): string | null {
  const topics = groupByTopic(assignment).map(
    ([topic, places]) => `${topic}:${places.map(({ partition }) => partition).join(',')}`,
  )
  return topics.join(' ') || null
}
