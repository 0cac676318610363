import { coordinatorPartitionFor, errorName } from '@tidemark/shared'
import { Partition } from '../../probe/partition.ts'
import {
  alterShareOffset,
  configureGroup,
  deleteShareOffsets,
  sharePosition,
} from '../../probe/share-group.ts'
import { CLOSING, ShareMember } from '../../probe/share-member.ts'
import { describeTopic } from '../../probe/topics.ts'
import { equal, has } from '../../run/verdict.ts'
import type { BrokerCase, CaseContext } from './case-context.ts'
import { MOVABLE_LEADER, TRANSACTIONS } from './common-needs.ts'
import { held, type Queue, queue, shareCases, startAtEnd, values } from './share-setup.ts'

const RESET = 'share.auto.offset.reset'
const STATE_TOPIC = '__share_group_state'
const HOUR_MS = 3_600_000
/** Time for a leader to see that a group's connections have closed, and to forget what it held for the group. */
const UNLOAD_MS = 2000

/** Ends the sessions and the membership of a queue's members. */
async function disband(t: CaseContext, { a, b }: Queue): Promise<void> {
  for (const member of [a, b]) {
    await member.acknowledge([], { shareSessionEpoch: CLOSING })
    member.hangUp()
    await member.leave()
  }
  await t.time.sleep(UNLOAD_MS)
}

/** Offsets 0 and 1 are aborted, 2 is their marker, 3 is in no transaction, and 4 is in one that is open. */
async function transactionalLog(
  t: CaseContext,
  isolation: string,
): Promise<Queue & { commit(): Promise<void> }> {
  const [made, producer] = [await queue(t, [], { 'share.isolation.level': isolation }), await t.producer()]
  await producer.write(made.log, values(2))
  await producer.end('abort')
  await t.time.eventually(
    'the end of the log after the abort',
    () => made.log.end({ committedOnly: true }),
    3,
  )
  await made.log.append(values(1))
  await producer.write(made.log, values(1))
  return {
    ...made,
    async commit(): Promise<void> {
      await producer.end('commit')
      await t.time.eventually(
        'the end of the log after the commit',
        () => made.log.end({ committedOnly: true }),
        6,
      )
    },
  }
}

export const sharePositionCases: BrokerCase[] = shareCases([
  {
    id: 'SHARE-25',
    title: 'A new share group starts at the end',
    rule: 'By default a group starts at the end that a partition has at its first fetch. Records that were written after the join, and before that fetch, are never delivered.',
    async run(t) {
      const [log, group] = [await t.topic(), await t.group()]
      const member = await new ShareMember(group, log).join()
      await log.append(values(2))
      await startAtEnd(t, member, 'the first fetch')
      await log.append(values(1))
      await member.takes('a fetch of a later record', ['2#1'])
    },
  },
  {
    id: 'SHARE-26',
    title: 'share.auto.offset.reset chooses the start',
    rule: 'With earliest a group starts at the log start, even inside a batch. With by_duration it starts at the first record that is no older than the duration.',
    needs: { apis: { DeleteRecords: true } },
    async run(t) {
      const log = await t.topic()
      const aged = (hours: number): { value: string; timestampMs: number } => ({
        value: 'v',
        timestampMs: t.time.now() - hours * HOUR_MS,
      })
      await log.append([aged(5), aged(4), aged(3)], [aged(1), aged(0)])
      has('deleting a record', await log.deleteRecords(1), { error: 'NONE' })
      for (const [reset, expected] of [
        ['earliest', '1-4#1'],
        ['by_duration:PT2H', '3-4#1'],
      ] as const) {
        const group = await t.group()
        await configureGroup(group, { [RESET]: reset })
        await (await new ShareMember(group, log).join()).takes(`the first fetch with ${reset}`, [expected])
      }
    },
  },
  {
    id: 'SHARE-27',
    title: 'An added partition is read from its beginning',
    rule: 'A partition that is added to a topic which the group already reads starts at offset 0, although the group resets to latest.',
    needs: { apis: { CreatePartitions: true } },
    async run(t) {
      const [log, group] = [await t.topic(), await t.group()]
      const member = await new ShareMember(group, log).join()
      const topics = [{ name: log.topic, count: 2, assignments: null }]
      const { results } = await t.probe.send(log.leader, 'CreatePartitions', { topics, timeoutMs: 30_000 })
      equal('adding a partition', errorName(results[0]?.errorCode ?? -1), 'NONE')
      const added = new Partition(t.probe, { name: log.topic, topicId: log.topicId }, 1)
      const produce = async (): Promise<string> =>
        (await added.locate()) < 0 ? 'no leader' : (await added.produce(values(2))).error
      await t.time.eventually('producing to it', produce, 'NONE')
      await member.join(2)
      await new ShareMember(group, added).takes('the first fetch from it', ['0-1#1'])
    },
  },
  {
    id: 'SHARE-28',
    title: 'By default a share group reads uncommitted records',
    rule: 'Records of aborted and open transactions are delivered. The offsets of transaction markers are acquired like records.',
    needs: { apis: TRANSACTIONS },
    async run(t) {
      const { a } = await transactionalLog(t, 'read_uncommitted')
      await a.takes('a fetch over an abort and an open transaction', ['0-4#1'])
    },
  },
  {
    id: 'SHARE-29',
    title: 'With read_committed the broker filters',
    rule: 'Aborted records are archived and never acquired, though their marker is. Nothing at or above the last stable offset is delivered until its transaction ends.',
    needs: { apis: TRANSACTIONS },
    async run(t) {
      const { a, commit } = await transactionalLog(t, 'read_committed')
      await a.takes('a fetch over an abort and an open transaction', ['2-3#1'])
      await a.getsNothing('a fetch while the transaction is open')
      await commit()
      await a.takes('a fetch after the commit', ['4-5#1'])
    },
  },
  {
    id: 'SHARE-30',
    title: 'A share group follows the log start',
    rule: 'When records are deleted before the group has finished them, the start offset moves up without an error. Acknowledging such a record is no error either.',
    needs: { apis: { DeleteRecords: true } },
    async run(t) {
      const { log, a, b } = await held(t, 2)
      await log.append(values(2), values(2))
      await a.settle(['release', 0])
      has('deleting records', await log.deleteRecords(4), { error: 'NONE' })
      await b.takes('a fetch after the deletion', ['4-5#1'])
      equal('acknowledging a deleted record', await a.acknowledge([['release', 1]]), 'NONE')
      await b.getsNothing('a fetch after that')
    },
  },
  {
    id: 'SHARE-31',
    title: 'Lag counts the unfinished records',
    rule: 'DescribeShareGroupOffsets gives -1 until the group has stored something. Its lag leaves out every finished record, also above an unfinished one. Its start offset can trail by one acknowledgement, but never passes an unfinished record.',
    needs: { apis: { DescribeShareGroupOffsets: 1 } },
    async run(t) {
      const { group, log, a } = await queue(t, [6])
      equal('the position before any fetch', await sharePosition(group, log), { startOffset: -1, lag: -1 })
      await a.takes('the first fetch', ['0-5#1'])
      await a.settle(['accept', 0, 1])
      has('the position after two records', await sharePosition(group, log), { lag: 4 })
      await a.settle(['reject', 3], ['release', 4], ['accept', 5])
      equal('the position above an unfinished record', await sharePosition(group, log, false), {
        startOffset: 2,
        lag: 2,
      })
    },
  },
  {
    id: 'SHARE-32',
    title: 'A reset needs an empty share group, and forgets all deliveries',
    rule: 'AlterShareGroupOffsets gets NON_EMPTY_GROUP while the group has members. Afterwards every record from the new start offset is delivered with count 1, whatever became of it before.',
    needs: { apis: { AlterShareGroupOffsets: true } },
    async run(t) {
      const made = await held(t, 4)
      const { group, log } = made
      await made.a.settle([['accept', 'accept', 'release', 'reject'], 0, 3])
      equal('a reset of a group with members', await alterShareOffset(group, log, 1), 'NON_EMPTY_GROUP')
      await disband(t, made)
      equal(
        'a reset of a missing partition',
        await alterShareOffset(group, { ...log, partition: 1 }, 1),
        'UNKNOWN_TOPIC_OR_PARTITION',
      )
      equal('a reset of the empty group', await alterShareOffset(group, log, 1), 'NONE')
      has('the position after it', await sharePosition(group, log), { startOffset: 1 })
      await (await new ShareMember(group, log).join()).takes('a fetch after it', ['1-3#1'])
    },
  },
  {
    id: 'SHARE-33',
    title: 'Deleting offsets or the group starts it afresh',
    rule: 'DeleteShareGroupOffsets and DeleteGroups get NON_EMPTY_GROUP while the group has members. After either, a new member starts where share.auto.offset.reset says.',
    needs: { apis: { DeleteShareGroupOffsets: true } },
    async run(t) {
      const deletions = {
        'deleting the offsets': ({ group, log }: Queue) => deleteShareOffsets(group, log),
        'deleting the group': ({ group }: Queue) => group.delete(),
      }
      for (const [what, remove] of Object.entries(deletions)) {
        const made = await held(t, 2)
        await made.a.settle(['accept', 0, 1])
        equal(`${what} while it has members`, await remove(made), 'NON_EMPTY_GROUP')
        await disband(t, made)
        equal(what, await remove(made), 'NONE')
        equal(`the position after ${what}`, await sharePosition(made.group, made.log, false), undefined)
        await (await new ShareMember(made.group, made.log).join()).takes(`a fetch after ${what}`, ['0-1#1'])
      }
    },
  },
  {
    id: 'SHARE-34',
    title: 'A new leader knows the verdicts, but not the locks',
    rule: 'After a leader move, finished records stay finished and released ones keep their count. Records that were locked are available at once, and that delivery does not count. The former leader refuses a fetch with NOT_LEADER_OR_FOLLOWER and names the new one; an acknowledgement there gets UNKNOWN_TOPIC_OR_PARTITION.',
    needs: MOVABLE_LEADER,
    async run(t) {
      const { log, a, b } = await held(t, 5, {}, { replicas: 2 })
      await a.settle(['accept', 0], ['release', 2], ['reject', 3])
      const nodeId = log.leader
      await t.moveLeader(log)
      const atFormer = async (): Promise<unknown> => {
        const { error, leaderId } = await a.fetch({ nodeId })
        return [error, leaderId]
      }
      await t.time.eventually('the metadata of the former leader', () => log.locate(nodeId), log.leader)
      await t.time.eventually(
        'a fetch at the former leader',
        atFormer,
        ['NOT_LEADER_OR_FOLLOWER', log.leader],
        10_000,
      )
      equal(
        'an acknowledgement there',
        await a.acknowledge([['accept', 1]], { nodeId }),
        'UNKNOWN_TOPIC_OR_PARTITION',
      )
      await b.takes('a fetch at the new leader', ['1#1', '2#2', '4#1'])
    },
  },
  {
    id: 'SHARE-35',
    title: 'Share state outlives its coordinators',
    rule: "When the group's coordinator and the leaders of __share_group_state move, members go on at their epoch, and a leader that loads the partition afterwards finds every verdict.",
    needs: { nodes: 2, controls: ['moveLeader', 'moveCoordinator'] },
    alone: 'last',
    async run(t) {
      const { group, log, a, b } = await held(t, 4, {}, { replicas: 2 })
      await a.settle(['accept', 0], ['release', 1], ['accept', 2])
      const { topicId, partitions } = await describeTopic(t.probe, STATE_TOPIC)
      const index = coordinatorPartitionFor(`${group.id}:${log.topicId}:0`, partitions.length)
      const home = new Partition(t.probe, { name: STATE_TOPIC, topicId }, index)
      await home.locate()
      await Promise.all([t.moveLeader(home), t.moveCoordinator(group), t.moveLeader(log)])
      has('a heartbeat at the new coordinator', await a.heartbeat(), { error: 'NONE' })
      await b.takes('a fetch after the moves', ['1#2', '3#1'])
    },
  },
])
