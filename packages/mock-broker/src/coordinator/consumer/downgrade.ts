import { encodeAssignment, type JoinGroupRequestProtocol, NO_BYTES } from '@tidemark/shared'
import { type ClassicGroup, classicGroupRecord } from '../classic/classic-group.ts'
import { CONSUMER_PROTOCOL, electProtocol } from '../classic/embedded-protocol.ts'
import { rebalance, renewSession } from '../classic/rebalance.ts'
import type { Shard } from '../shard.ts'
import type { ConsumerGroup } from './consumer-group.ts'
import { type PartitionRef, toNames } from './partition-set.ts'

const NEWEST_ASSIGNMENT_VERSION = 3

/** Whether the group may become a classic one, once the member `exceptId` speaks that protocol too. */
export function canDowngrade({ config }: Shard, group: ConsumerGroup, exceptId?: string): boolean {
  const policy = config['group.consumer.migration.policy']
  if (policy !== 'bidirectional' && policy !== 'downgrade') return false
  if (group.isEmpty || group.members.size > config['group.max.size']) return false
  return [...group.members].every(
    ([id, profile]) => id === exceptId || profile.classicMemberMetadata !== null,
  )
}

/** Makes a classic group of one whose members all speak the classic protocol. Its epoch becomes the generation. */
export function downgrade(shard: Shard, group: ConsumerGroup, then: { rebalance: boolean }): void {
  const members = [...group.members].flatMap(([memberId, profile]) =>
    profile.classicMemberMetadata === null
      ? []
      : [{ memberId, ...profile, ...profile.classicMemberMetadata }],
  )
  const protocol = electProtocol(members.map((member) => member.supportedProtocols))
  const record = classicGroupRecord(group.id, {
    protocolType: CONSUMER_PROTOCOL,
    generation: group.epoch,
    protocol,
    leader: members[0]?.memberId,
    currentStateTimestamp: BigInt(shard.now()),
    members: members.map((member) => ({
      memberId: member.memberId,
      groupInstanceId: member.instanceId,
      clientId: member.clientId,
      clientHost: member.clientHost,
      rebalanceTimeout: member.rebalanceTimeoutMs,
      sessionTimeout: member.sessionTimeoutMs,
      subscription: member.supportedProtocols.find(({ name }) => name === protocol)?.metadata ?? NO_BYTES,
      assignment: classicAssignment(shard, member.supportedProtocols, group.targetOf(member.memberId)),
    })),
  })
  shard.write([...group.tombstones(), record])
  shard.timers.cancelGroup(group.id)

  const classic = shard.state.group(group.id) as ClassicGroup
  classic.restore()
  for (const { memberId, supportedProtocols } of members) {
    const member = classic.identify({ memberId, groupInstanceId: null })
    member.protocols = supportedProtocols
    renewSession(shard, classic, member)
  }
  if (then.rebalance) rebalance(shard, classic)
}

/** An assignment as a classic leader would write it, in the version of the member's subscription. */
export function classicAssignment(
  shard: Shard,
  protocols: readonly JoinGroupRequestProtocol[],
  refs: Iterable<PartitionRef>,
): Buffer {
  const metadata = protocols[0]?.metadata ?? NO_BYTES
  const version = metadata.length < 2 ? 0 : Math.min(metadata.readUInt16BE(), NEWEST_ASSIGNMENT_VERSION)
  return encodeAssignment({ partitions: toNames(shard.topics, refs) }, version)
}
