import {
  decodeAssignment,
  decodeSubscription,
  encodeAssignment,
  encodeSubscription,
  groupByTopic,
  roundRobinAssignor,
} from '@tidemark/shared'
import type { PartitionMetadata } from '../admin/shapes.ts'
import type { Logger } from '../connection/logger.ts'
import type { TopicPartition } from './shapes.ts'

/** Partitions by topic. */
export type Assignment = Record<string, number[]>

/** What a member sends when it joins. */
export interface MemberMetadata {
  version: number
  topics: string[]
  userData: Buffer
}

/** What the leader sends back to a member. */
export interface MemberAssignment {
  version: number
  assignment: Assignment
  userData: Buffer
}

export interface GroupMember {
  memberId: string
  memberMetadata: Buffer
}

export interface GroupMemberAssignment {
  memberId: string
  memberAssignment: Buffer
}

export interface GroupState {
  name: string
  metadata: Buffer
}

/** Divides a group's partitions. Only the leader's `assign` runs. */
export interface Assigner {
  name: string
  version: number
  protocol(subscription: { topics: string[] }): GroupState
  assign(group: { members: GroupMember[]; topics: string[] }): Promise<GroupMemberAssignment[]>
}

/** The part of kafkajs's cluster object that an assigner can use. */
export interface Cluster {
  findTopicPartitionMetadata(topic: string): PartitionMetadata[]
}

/** Makes an assigner for one consumer. */
export type PartitionAssigner = (context: { cluster: Cluster; groupId: string; logger: Logger }) => Assigner

/** Turns one of the group's messages into bytes and back. */
export interface ISerializer<Message extends { userData: Buffer }> {
  encode(message: Omit<Message, 'userData'> & { userData?: Buffer }): Buffer
  decode(bytes: Buffer): Message | null
}

export function toAssignment(partitions: readonly TopicPartition[]): Assignment {
  const entries = groupByTopic(partitions).map(([topic, owned]) => [
    topic,
    owned.map(({ partition }) => partition),
  ])
  return Object.fromEntries(entries)
}

const NO_DATA = Buffer.alloc(0)

// To kafkajs the leading version is the assigner's own label: the layout after it is always that of version 0.
function labelled(bytes: Buffer, version: number): Buffer {
  const copy = Buffer.from(bytes)
  copy.writeInt16BE(version)
  return copy
}

/** The bytes that a group's members exchange. */
export const AssignerProtocol: {
  MemberMetadata: ISerializer<MemberMetadata>
  MemberAssignment: ISerializer<MemberAssignment>
} = {
  MemberMetadata: {
    encode: ({ version, topics, userData = NO_DATA }) =>
      labelled(encodeSubscription({ topics, userData }, 0), version),
    decode(bytes) {
      if (bytes.length === 0) return null
      const { topics, userData } = decodeSubscription(labelled(bytes, 0))
      return { version: bytes.readInt16BE(), topics, userData: userData ?? NO_DATA }
    },
  },
  MemberAssignment: {
    encode({ version, assignment, userData = NO_DATA }) {
      const partitions = Object.entries(assignment).flatMap(([topic, owned]) =>
        owned.map((partition) => ({ topic, partition })),
      )
      return labelled(encodeAssignment({ partitions, userData }, 0), version)
    },
    decode(bytes) {
      if (bytes.length === 0) return null
      const { partitions, userData } = decodeAssignment(labelled(bytes, 0))
      return {
        version: bytes.readInt16BE(),
        assignment: toAssignment(partitions),
        userData: userData ?? NO_DATA,
      }
    },
  },
}

const roundRobin: PartitionAssigner = ({ cluster }) => ({
  name: 'RoundRobinAssigner',
  version: 0,
  protocol({ topics }): GroupState {
    return {
      name: this.name,
      metadata: AssignerProtocol.MemberMetadata.encode({ version: this.version, topics }),
    }
  },
  async assign(group): Promise<GroupMemberAssignment[]> {
    const members = group.members.map(({ memberId, memberMetadata }) => ({
      ...decodeSubscription(labelled(memberMetadata, 0)),
      memberId,
      instanceId: null,
    }))
    const topics = members.flatMap((member) => member.topics)
    const partitionCounts = new Map(
      topics.map((topic) => [topic, cluster.findTopicPartitionMetadata(topic).length]),
    )
    return [...roundRobinAssignor().assign({ members, partitionCounts })].map(([memberId, partitions]) => ({
      memberId,
      memberAssignment: labelled(encodeAssignment({ partitions, userData: NO_DATA }, 0), this.version),
    }))
  },
})

/** `roundRobin` is the default. It has kafkajs's protocol name, so it can join a live kafkajs group. */
export const PartitionAssigners = { roundRobin }
