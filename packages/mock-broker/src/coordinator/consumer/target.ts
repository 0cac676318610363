// When a consumer group's epoch rises, and the target assignment that follows from it.
import { createHash } from 'node:crypto'
import { type CoordinatorRecordDraft, rangeAssignor, stickyAssignor } from '@tidemark/shared'
import type { BrokerConfig } from '../../cluster/broker-config.ts'
import { splitList } from '../../cluster/setting.ts'
import type { Shard } from '../shard.ts'
import type { ConsumerGroup } from './consumer-group.ts'
import { epochRecord, patternRecord, targetEpochRecord, targetRecord } from './consumer-records.ts'
import { samePartitions, toNames, toRefs } from './partition-set.ts'
import { compileTopicPattern } from './topic-pattern.ts'

/** The assignors that members may ask for. The first is the default. */
export function serverAssignors(config: BrokerConfig): string[] {
  return splitList(config['group.consumer.assignors'])
}

/** The assignor that most members ask for. */
export function assignorOf(group: ConsumerGroup, config: BrokerConfig): string {
  const votes = new Map<string, number>()
  for (const { serverAssignor } of group.members.values()) {
    if (serverAssignor !== null) votes.set(serverAssignor, (votes.get(serverAssignor) ?? 0) + 1)
  }
  // Ties go by name, since the order of members does not outlive compaction.
  const [winner] = [...votes].sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? -1 : 1))
  return winner?.[0] ?? serverAssignors(config)[0] ?? 'uniform'
}

/** Raises the group's epoch if its members changed, or the topics that they subscribe to did. */
export function refreshEpoch(shard: Shard, group: ConsumerGroup, membersChanged: boolean): void {
  // An ACL can change what a pattern matches while no topic changes.
  const rightsAreOld =
    group.mayDescribe !== undefined &&
    shard.now() - group.patternsResolvedAtMs >= shard.config['group.consumer.regex.refresh.interval.ms']
  if (!membersChanged && !rightsAreOld && group.checkedCatalogVersion === shard.topics.version) return
  group.patternsResolvedAtMs = shard.now()
  const patternRecords = resolvePatterns(shard, group)
  shard.write(patternRecords)
  const metadataHash = hashTopics(shard, group.subscribedTopics())
  if (membersChanged || patternRecords.length > 0 || metadataHash !== group.metadataHash)
    shard.write([epochRecord(group.id, group.epoch + 1, metadataHash)])
  group.checkedCatalogVersion = shard.topics.version
}

/** Computes the target for the group's epoch, unless it exists or the last one is too recent. */
export function refreshTarget(shard: Shard, group: ConsumerGroup): void {
  if (group.targetEpoch >= group.epoch) return
  const intervalMs = shard.groupConfig(group.id)['consumer.assignment.interval.ms']
  if (intervalMs > 0 && shard.now() < group.targetComputedAtMs + intervalMs) return

  const { topics } = shard
  const members = Array.from(group.members, ([memberId, profile]) => ({
    memberId,
    instanceId: profile.instanceId,
    topics: group.topicsOf(profile),
    owned: toNames(topics, group.targetOf(memberId)),
    generation: group.targetEpoch,
    userData: null,
    rack: profile.rackId,
  }))
  const partitionCounts = new Map<string, number>()
  for (const name of group.subscribedTopics()) {
    const topic = topics.byName(name)
    if (topic !== undefined) partitionCounts.set(name, topic.partitions.length)
  }
  const assignor = assignorOf(group, shard.config) === 'range' ? rangeAssignor : stickyAssignor
  const records: CoordinatorRecordDraft[] = []
  for (const [memberId, partitions] of assignor().assign({ members, partitionCounts })) {
    const target = toRefs(topics, partitions)
    if (!samePartitions(target, group.targetOf(memberId)))
      records.push(targetRecord(group.id, memberId, target))
  }
  shard.write([...records, targetEpochRecord(group.id, group.epoch, shard.now())])
}

function resolvePatterns(shard: Shard, group: ConsumerGroup): CoordinatorRecordDraft[] {
  const inUse = new Set([...group.members.values()].flatMap((profile) => profile.subscribedTopicRegex || []))
  const unused = [...group.patterns.keys()].filter((source) => !inUse.has(source))
  const records = unused.map((source) => patternRecord(group.id, source, null))
  for (const source of inUse) {
    const matching = shard.topics.names().filter(compileTopicPattern(source))
    const topics = matching.filter((topic) => group.mayDescribe?.(topic) ?? true).sort()
    if (topics.join() === group.patterns.get(source)?.join()) continue
    const stamp = { version: BigInt(shard.topics.version), timestamp: BigInt(shard.now()) }
    records.push(patternRecord(group.id, source, { topics, ...stamp }))
  }
  return records
}

/** Changes when one of the topics is created, grown or deleted. */
export function hashTopics(shard: Shard, names: Iterable<string>): bigint {
  const shapes = [...names].sort().flatMap((name) => {
    const topic = shard.topics.byName(name)
    return topic === undefined ? [] : [`${name} ${topic.id} ${topic.partitions.length}`]
  })
  return shapes.length === 0 ? 0n : createHash('sha256').update(shapes.join()).digest().readBigInt64BE()
}
