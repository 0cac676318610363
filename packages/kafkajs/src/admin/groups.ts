import type { Admin as EngineAdmin, GroupMemberDescription, Position } from '@tidemark/client'
import { encodeAssignment, groupByTopic, partitionKey } from '@tidemark/shared'
import type { Link } from '../connection/link.ts'
import { toSeekTarget } from '../consumer/offsets.ts'
import { checkList, checkName, checkOffset, checkPartition, demand } from '../errors/arguments.ts'
import { KafkaJSDeleteGroupsError } from '../errors/classes.ts'
import { protocolErrorOf } from '../errors/translate.ts'
import type { ConsumerGroupState, GroupAdmin, GroupDescriptions, MemberDescription } from './shapes.ts'

function toMember({ memberId, clientId, host, raw, assignment }: GroupMemberDescription): MemberDescription {
  return {
    memberId,
    clientId,
    clientHost: `/${host}`,
    // A member under KIP-848 exchanges no such bytes.
    memberMetadata: raw?.metadata ?? Buffer.alloc(0),
    memberAssignment: raw?.assignment ?? encodeAssignment({ partitions: assignment }, 0),
  }
}

export async function describeGroups(link: Link, groupIds: string[]): Promise<GroupDescriptions> {
  const described = await link.use(({ admin }) => admin.describeGroups(checkList('groupIds', groupIds)))
  const groups = described.map(({ groupId, state, protocolType, assignor, members }) => ({
    errorCode: 0,
    groupId,
    state: state as ConsumerGroupState,
    protocolType,
    protocol: assignor ?? '',
    members: members.map(toMember),
  }))
  return { groups }
}

async function requireIdle(admin: EngineAdmin, groupId: string): Promise<void> {
  const [group] = await admin.describeGroups([checkName('groupId', groupId)])
  demand(
    !group?.members.length,
    `The consumer group must have no running instances, current state: ${group?.state}`,
  )
}

export function groupAdmin(link: Link): GroupAdmin {
  return {
    async listGroups() {
      const groups = await link.use(({ admin }) => admin.listGroups())
      return { groups: groups.map(({ groupId, protocolType }) => ({ groupId, protocolType })) }
    },

    describeGroups: (groupIds) => describeGroups(link, groupIds),

    async deleteGroups(groupIds) {
      const results = await Promise.all(
        checkList('groupIds', groupIds).map(async (groupId) => {
          const error = await protocolErrorOf(link.use(({ admin }) => admin.deleteGroups([groupId])))
          return error ? { groupId, errorCode: error.code, error } : { groupId, errorCode: 0 }
        }),
      )
      const failed = results.filter(({ error }) => error)
      if (failed.length > 0) throw new KafkaJSDeleteGroupsError('Error in DeleteGroups', failed)
      return results
    },

    fetchOffsets: ({ groupId, topics = [], resolveOffsets = false }) =>
      link.use(async ({ admin }) => {
        const named = checkList('topics', topics).length > 0
        const positions = await admin.committed(checkName('groupId', groupId), named ? { topics } : {})
        const stored = new Map(positions.map((position) => [partitionKey(position), position]))
        const ends =
          named && resolveOffsets
            ? await admin.listOffsets(topics, 'latest', { isolation: 'read_committed' })
            : []
        const fallback = new Map(ends.map((end) => [partitionKey(end), end.offset]))
        const wanted = named
          ? (await admin.describeTopics(topics)).flatMap(({ topic, partitions }) =>
              partitions.map(({ partition }) => ({ topic, partition })),
            )
          : positions
        return groupByTopic(wanted).map(([topic, partitions]) => ({
          topic,
          partitions: partitions.map((each) => {
            const { nextOffset = fallback.get(partitionKey(each)) ?? -1n, metadata } =
              stored.get(partitionKey(each)) ?? {}
            return { partition: each.partition, offset: String(nextOffset), metadata: metadata || null }
          }),
        }))
      }),

    setOffsets: ({ groupId, topic, partitions }) =>
      link.use(async ({ admin }) => {
        checkName('topic', topic)
        demand(checkList('partitions', partitions).length > 0, 'Invalid partitions: the list is empty')
        const resolving = partitions.map(async ({ partition, offset }): Promise<Position> => {
          const place = { topic, partition: checkPartition(partition) }
          const to = toSeekTarget(checkOffset(offset, -2n))
          if (typeof to === 'bigint') return { ...place, nextOffset: to }
          const [found] = await admin.listOffsets([place], to, { isolation: 'read_committed' })
          return { ...place, nextOffset: found?.offset as bigint }
        })
        const [positions] = await Promise.all([Promise.all(resolving), requireIdle(admin, groupId)])
        await admin.setOffsets(groupId, positions)
      }),

    resetOffsets: ({ groupId, topic, earliest = false }) =>
      link.use(async ({ admin }) => {
        await requireIdle(admin, groupId)
        await admin.resetOffsets(groupId, checkName('topic', topic), earliest ? 'earliest' : 'latest')
      }),
  }
}
