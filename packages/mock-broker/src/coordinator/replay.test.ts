import { isDeepStrictEqual } from 'node:util'
import {
  decodeCoordinatorRecord,
  encodeCoordinatorRecord,
  type GroupMetadataValue,
  seededRandom,
} from '@tidemark/shared'
import { expect, test } from 'vitest'
import { FUZZ_FACTOR } from '../../../shared/src/testing/fuzzing.ts'
import { compactTopic } from '../cluster/log-upkeep.ts'
import type { ClassicGroup } from './classic/classic-group.ts'
import { heldIn } from './consumer/consumer-group.ts'
import { replay } from './replay.ts'
import type { Group, ShardState } from './shard-state.ts'
import { GROUP_IDS, randomOperations } from './testing/random-operations.ts'
import { Rig } from './testing/rig.ts'

const SEEDS = 40 * FUZZ_FACTOR
const STEPS = 250

/** Maps and sets, so that order does not count: compaction changes which member comes first. */
function durable(state: ShardState) {
  return GROUP_IDS.map((groupId) => ({
    group: durableGroup(state.group(groupId)),
    committed: new Set(state.offsets.committed(groupId)),
    pending: new Set(state.offsets.pending(groupId)),
    // Offsets that no group owns would never expire.
    orphaned: state.offsets.has(groupId) && state.group(groupId) === undefined,
  }))
}

function durableGroup(group: Group | undefined) {
  if (group?.type !== 'consumer') return group?.stored ?? null
  const { epoch, metadataHash, targetEpoch, targetComputedAtMs, patterns, state } = group
  const members = new Map(
    Array.from(group.members, ([id, profile]) => {
      const seat = group.staticMemberId(profile.instanceId)
      const waitsFor = new Set([...group.targetOf(id)].filter((ref) => group.isHeldByAnother(ref, id)))
      return [id, { profile, seat, waitsFor, target: group.targetOf(id), progress: group.progressOf(id) }]
    }),
  )
  return { epoch, metadataHash, targetEpoch, targetComputedAtMs, patterns, state, members }
}

/** A classic group's working state, as it would be stored now. */
function working(group: ClassicGroup): GroupMetadataValue {
  return decodeCoordinatorRecord(encodeCoordinatorRecord(group.toRecord()))?.value as GroupMetadataValue
}

/** Far faster than `expect` while all is well. */
function expectSame(actual: unknown, expected: unknown, where: string): void {
  if (!isDeepStrictEqual(actual, expected)) expect(actual, where).toEqual(expected)
}

function checkGroup(group: Group, where: string): void {
  if (group.type === 'consumer') {
    const held = [...group.members.keys()].flatMap((id) => heldIn(group.progressOf(id)))
    expectSame(held.length, new Set(held).size, `${where}: no partition has two owners`)
  } else if (group.stored !== null && (group.state === 'Stable' || group.state === 'Empty')) {
    // The record is written just before the group turns Stable.
    const untimed = { currentStateTimestamp: 0n }
    expectSame(
      { ...working(group), ...untimed },
      { ...group.stored, ...untimed },
      `${where}: a settled group is stored`,
    )
  }
}

test('after any operations, live state = replay(log) = replay(compact(log))', {
  timeout: 60_000 * FUZZ_FACTOR,
}, async () => {
  const seen = new Set<string>()
  for (let seed = 1; seed <= SEEDS; seed++) {
    const random = seededRandom(seed)
    const config = {
      'offsets.topic.num.partitions': 1,
      'offsets.retention.minutes': 2,
      'offsets.retention.check.interval.ms': 30_000,
      'log.cleaner.delete.retention.ms': seed % 2 === 0 ? 0 : 60_000,
      'group.initial.rebalance.delay.ms': seed % 3 === 0 ? 1000 : 0,
      'group.consumer.assignment.interval.ms': seed % 5 === 0 ? 1000 : 0,
    }
    const rig = new Rig(config, seed)
    const step = randomOperations(rig, random)
    const home = rig.home()
    for (let count = 1; count <= STEPS; count++) {
      await step()
      const where = `seed ${seed}, step ${count}`
      const state = rig.groups.shardOf(GROUP_IDS[0] as string)?.state as ShardState
      for (const group of state.groups()) {
        checkGroup(group, where)
        seen.add(`${group.type} ${group.state}`)
      }
      if (random.next() > 0.2 && count < STEPS) continue
      const live = durable(state)
      expectSame(
        live.some(({ orphaned }) => orphaned),
        false,
        where,
      )
      expectSame(durable(replay(home.log.batches())), live, `${where}: replay`)
      if (live.some(({ pending }) => pending.size > 0)) seen.add('pending offsets')
      if (random.next() > 0.4 && count < STEPS) continue
      for (const { type, value } of rig.group().log())
        seen.add(`${type}${value === null ? ' tombstone' : ''}`)
      if (compactTopic(rig.cluster, home.parent) > 0) seen.add('compaction')
      expectSame(durable(replay(home.log.batches())), live, `${where}: replay after compaction`)
    }
    expect(rig.errors, `seed ${seed}`).toEqual([])
  }

  // The operations must reach every state and record, or the property says little.
  const consumerRecords = [
    'Metadata',
    'MemberMetadata',
    'TargetAssignmentMetadata',
    'TargetAssignmentMember',
    'CurrentMemberAssignment',
    'RegularExpression',
  ]
  const records = ['OffsetCommit', 'GroupMetadata', ...consumerRecords.map((name) => `ConsumerGroup${name}`)]
  expect(seen).toEqual(
    new Set([
      ...['Empty', 'PreparingRebalance', 'CompletingRebalance', 'Stable'].map((state) => `classic ${state}`),
      ...['Empty', 'Assigning', 'Reconciling', 'Stable'].map((state) => `consumer ${state}`),
      ...records.flatMap((type) => [type, `${type} tombstone`]),
      'pending offsets',
      'compaction',
    ]),
  )
})
