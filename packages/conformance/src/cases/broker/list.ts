import { errorName } from '@tidemark/shared'
import { EARLIEST, LATEST, type Partition } from '../../probe/partition.ts'
import { equal, has } from '../../run/verdict.ts'
import type { BrokerCase, CaseContext } from './case-context.ts'
import { MOVABLE_LEADER, TRANSACTIONS } from './common-needs.ts'

const COMMITTED = { committedOnly: true }
const NOTHING = { error: 'NONE', offset: -1, timestamp: -1 } as const

/** Records at offsets 0 to 3 whose times are `base` plus 100, 300, 400 and 200. */
async function timedLog(t: CaseContext): Promise<{ log: Partition; base: number }> {
  const [log, base] = [await t.topic(), t.time.now() - 1000]
  const at = (...times: number[]): { value: string; timestampMs: number }[] =>
    times.map((ms) => ({ value: 'v', timestampMs: base + ms }))
  await log.append(at(100), at(300, 400, 200))
  return { log, base }
}

/** Offsets 0 to 2 from a first leader epoch, none from a second, and 3 and 4 from the current one. */
async function logOfEpochs(t: CaseContext): Promise<{ log: Partition; first: number; blank: number }> {
  const log = await t.topic({ replicas: 2 })
  const first = log.leaderEpoch
  await log.append(['a', 'b', 'c'])
  await t.moveLeader(log)
  const blank = log.leaderEpoch
  await t.moveLeader(log)
  await log.append(['d', 'e'])
  return { log, first, blank }
}

export const listCases: BrokerCase[] = [
  {
    id: 'LIST-01',
    title: 'Earliest and latest',
    rule: 'Timestamp -2 gives the log start. Timestamp -1 gives the high watermark, or under read_committed the last stable offset. Neither reports a time.',
    async run(t) {
      const log = await t.topic()
      equal('the start and end of a new partition', [await log.start(), await log.end()], [0, 0])
      await log.append(['a', 'b', 'c'])
      equal('the latest offset', await log.listOffset(LATEST), { ...NOTHING, offset: 3 })
      await t.part('a moved log start', { apis: { DeleteRecords: true } }, async () => {
        await log.deleteRecords(1)
        equal('the earliest offset', await log.listOffset(EARLIEST), { ...NOTHING, offset: 1 })
      })
      await t.part('read_committed', { apis: { ...TRANSACTIONS, ListOffsets: 2 } }, async () => {
        await (await t.producer()).write(log, ['open'])
        equal(
          'the latest offset, uncommitted and committed',
          [await log.end(), await log.end(COMMITTED)],
          [4, 3],
        )
      })
    },
  },
  {
    id: 'LIST-02',
    title: 'A time finds the first record at or after it',
    rule: 'A timestamp gives the offset and time of the first record that is not earlier than it. If no readable record is that late, the answer is offset -1 and no error, not the end of the log.',
    async run(t) {
      const { log, base } = await timedLog(t)
      for (const [asked, offset, found] of [
        [0, 0, 100],
        [100, 0, 100],
        [200, 1, 300],
        [301, 2, 400],
      ] as const) {
        equal(`the offset for time +${asked}`, await log.listOffset(base + asked), {
          error: 'NONE',
          offset,
          timestamp: base + found,
        })
      }
      equal('a time after every record', await log.listOffset(base + 401), NOTHING)
      await t.part('read_committed', { apis: { ...TRANSACTIONS, ListOffsets: 2 } }, async () => {
        await (await t.producer()).write(log, [{ value: 'open', timestampMs: base + 500 }])
        equal(
          'a time that only an open transaction reaches',
          await log.listOffset(base + 500, COMMITTED),
          NOTHING,
        )
      })
    },
  },
  {
    id: 'LIST-03',
    title: 'The special timestamps depend on the version',
    rule: 'From v7, -3 gives the record with the greatest time. From v8, -4 gives the local log start. From v9, -5 gives the last tiered offset. From v11, -6 gives the first offset that awaits upload. Without tiering, those last two give -1. Other negative values, or too old a version, get UNSUPPORTED_VERSION.',
    needs: { apis: { ListOffsets: [6, 7] } },
    async run(t) {
      const { log, base } = await timedLog(t)
      equal('-3', await log.listOffset(-3, { version: 7 }), {
        error: 'NONE',
        offset: 2,
        timestamp: base + 400,
      })
      equal('-3 of an empty log', await (await t.topic()).listOffset(-3, { version: 7 }), NOTHING)
      has('-3 in v6', await log.listOffset(-3, { version: 6 }), { error: 'UNSUPPORTED_VERSION' })
      has('-99', await log.listOffset(-99), { error: 'UNSUPPORTED_VERSION' })
      for (const [timestamp, version, offset] of [
        [-4, 8, 0],
        [-5, 9, -1],
        [-6, 11, -1],
      ] as const) {
        await t.part(`timestamp ${timestamp}`, { apis: { ListOffsets: version } }, async () => {
          has(`${timestamp}`, await log.listOffset(timestamp, { version }), { error: 'NONE', offset })
          has(`${timestamp} in v${version - 1}`, await log.listOffset(timestamp, { version: version - 1 }), {
            error: 'UNSUPPORTED_VERSION',
          })
        })
      }
    },
  },
  {
    id: 'LIST-04',
    title: 'A partition cannot be listed twice',
    rule: 'A partition that one ListOffsets request names twice gets INVALID_REQUEST, while the others are answered.',
    async run(t) {
      const log = await t.topic()
      const other = await t.time.poll(
        () => t.topic(),
        ({ leader }) => leader === log.leader,
      )
      const ask = (...times: bigint[]): { partitionIndex: number; timestamp: bigint }[] =>
        times.map((timestamp) => ({ partitionIndex: 0, timestamp }))
      const topics = [
        { name: log.topic, partitions: ask(-1n, -2n) },
        { name: other.topic, partitions: ask(-1n) },
      ]
      const reply = await t.probe.send(log.leader, 'ListOffsets', {
        replicaId: -1,
        topics,
        timeoutMs: 30_000,
      })
      const errors = ({ topic }: Partition): string[] => [
        ...new Set(
          reply.topics
            .filter(({ name }) => name === topic)
            .flatMap(({ partitions }) => partitions.map(({ errorCode }) => errorName(errorCode))),
        ),
      ]
      equal(
        'the repeated and the other partition',
        [errors(log), errors(other)],
        [['INVALID_REQUEST'], ['NONE']],
      )
    },
  },
  {
    id: 'LIST-05',
    title: 'The end of the log is in range, one more is not',
    rule: 'A fetch below the log start or beyond the log end gets OFFSET_OUT_OF_RANGE. A fetch at the end succeeds with no records. Under read_committed, so does a fetch from anywhere between the last stable offset and the end.',
    async run(t) {
      const log = await t.topic()
      await log.append(['a'], ['b'], ['c'])
      has('a fetch at the end', await log.fetch(3), { error: 'NONE', offsets: [], highWatermark: 3 })
      has('a fetch beyond the end', await log.fetch(4), { error: 'OFFSET_OUT_OF_RANGE' })
      await t.part('a moved log start', { apis: { DeleteRecords: true } }, async () => {
        await log.deleteRecords(2)
        has('a fetch below the start', await log.fetch(1), { error: 'OFFSET_OUT_OF_RANGE' })
        has('a fetch at the start', await log.fetch(2), { error: 'NONE', offsets: [2] })
      })
      await t.part('read_committed', { apis: TRANSACTIONS }, async () => {
        await (await t.producer()).write(log, ['open', 'open'])
        for (const offset of [3, 4, 5])
          has(`a read_committed fetch from ${offset}`, await log.fetch(offset, COMMITTED), {
            error: 'NONE',
            offsets: [],
          })
      })
    },
  },
  {
    id: 'LIST-06',
    title: "A request's leader epoch must be the broker's",
    rule: 'In Fetch, ListOffsets and OffsetForLeaderEpoch, an older current leader epoch gets FENCED_LEADER_EPOCH and a newer one gets UNKNOWN_LEADER_EPOCH. An epoch of -1 is not checked.',
    needs: { apis: { Fetch: 9, ListOffsets: 4, OffsetForLeaderEpoch: true, Metadata: 7 } },
    async run(t) {
      const answers = async (log: Partition, currentLeaderEpoch: number, error: string): Promise<void> => {
        const options = { currentLeaderEpoch }
        const replies = [
          await log.fetch(0, options),
          await log.listOffset(LATEST, options),
          await log.endOfEpoch(0, currentLeaderEpoch),
        ]
        equal<string[]>(
          `the three APIs with epoch ${currentLeaderEpoch} at ${log.leaderEpoch}`,
          replies.map((reply) => reply.error),
          [error, error, error],
        )
      }
      const log = await t.topic()
      await answers(log, -1, 'NONE')
      await answers(log, log.leaderEpoch, 'NONE')
      await answers(log, log.leaderEpoch + 1, 'UNKNOWN_LEADER_EPOCH')
      await t.part('an older epoch', MOVABLE_LEADER, async () => {
        const moved = await t.topic({ replicas: 2 })
        await t.moveLeader(moved)
        await answers(moved, moved.leaderEpoch - 1, 'FENCED_LEADER_EPOCH')
      })
    },
  },
  {
    id: 'LIST-07',
    title: 'OffsetForLeaderEpoch tells where an epoch ended',
    rule: 'The current epoch ends at the log end. For an older epoch, the answer names the latest epoch up to it that has records, and the offset at which the next epoch starts. A future epoch, or -1, gives -1 for both values.',
    needs: { apis: { OffsetForLeaderEpoch: true, Metadata: 7 } },
    async run(t) {
      const log = await t.topic()
      await log.append(['a', 'b'])
      equal('the current epoch', await log.endOfEpoch(log.leaderEpoch), {
        error: 'NONE',
        epoch: log.leaderEpoch,
        endOffset: 2,
      })
      for (const epoch of [log.leaderEpoch + 1, -1])
        equal(`epoch ${epoch}`, await log.endOfEpoch(epoch), { error: 'NONE', epoch: -1, endOffset: -1 })
      await t.part('older epochs', MOVABLE_LEADER, async () => {
        const { log: moved, first, blank } = await logOfEpochs(t)
        equal('the first epoch', await moved.endOfEpoch(first), { error: 'NONE', epoch: first, endOffset: 3 })
        equal('an epoch without records', await moved.endOfEpoch(blank), {
          error: 'NONE',
          epoch: first,
          endOffset: 3,
        })
        equal('the last epoch', await moved.endOfEpoch(moved.leaderEpoch), {
          error: 'NONE',
          epoch: moved.leaderEpoch,
          endOffset: 5,
        })
      })
    },
  },
  {
    id: 'LIST-08',
    title: 'A fetch reports divergence',
    rule: "If a fetch's last fetched epoch ended before its offset, or has no records on the leader, the reply has no records and names the diverging epoch and its end. An epoch above the leader's gets OFFSET_OUT_OF_RANGE.",
    needs: { apis: { Fetch: 12, Metadata: 7 } },
    async run(t) {
      const log = await t.topic()
      await log.append(['a'], ['b'])
      const lastFetchedEpoch = log.leaderEpoch
      has('a fetch that agrees', await log.fetch(1, { lastFetchedEpoch }), {
        error: 'NONE',
        offsets: [1],
        diverging: { epoch: -1, endOffset: -1 },
      })
      has('a fetch beyond the end', await log.fetch(5, { lastFetchedEpoch }), {
        error: 'NONE',
        diverging: { epoch: lastFetchedEpoch, endOffset: 2 },
      })
      has('a future epoch', await log.fetch(1, { lastFetchedEpoch: lastFetchedEpoch + 1 }), {
        error: 'OFFSET_OUT_OF_RANGE',
      })
      await t.part('older epochs', MOVABLE_LEADER, async () => {
        const { log: moved, first, blank } = await logOfEpochs(t)
        const diverged = { error: 'NONE' as const, offsets: [], diverging: { epoch: first, endOffset: 3 } }
        has(
          'an epoch that ended before the offset',
          await moved.fetch(4, { lastFetchedEpoch: first }),
          diverged,
        )
        has('an epoch without records', await moved.fetch(3, { lastFetchedEpoch: blank }), diverged)
      })
    },
  },
]
