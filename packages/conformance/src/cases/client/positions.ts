import { setTimeout as delay } from 'node:timers/promises'
import type { RequestOf } from '@tidemark/shared'
import type { AdapterSettings } from '../../adapters/client-adapter.ts'
import { equal, within } from '../../run/verdict.ts'
import { CONSUMER_PROTOCOL } from '../broker/common-needs.ts'
import {
  type ClientCase,
  type ClientContext,
  fill,
  MANUAL_COMMITS,
  type Member,
  range,
} from './client-context.ts'
import { truncateLog, withoutFetchSessions } from './staged-logs.ts'

const HOUR_MS = 3_600_000

/** Waits until the client has asked for records of a partition, and so has chosen its position there. */
function fetches(t: ClientContext, member: Member, partition = 0, after = 0): Promise<void> {
  const asked = (): number[] =>
    member.wire
      .seen('Fetch')
      .slice(after)
      .flatMap(({ request }) =>
        request.topics.flatMap(({ partitions }) => partitions.map((entry) => entry.partition)),
      )
  return t.until(`the consumer fetches partition ${partition}`, () => asked().includes(partition))
}

/** The first look-up of the committed offset fails. Resetting to the end would skip ninety records. */
async function survivesLookUp(t: ClientContext, settings: Partial<AdapterSettings> = {}): Promise<void> {
  const scene = await t.scene({ records: 100 })
  await scene.group.store(scene.log, 10)
  const consumer = await t.consumer(scene, { startFrom: 'latest', ...settings })
  // Only a look-up that names a member epoch can be told that it is stale.
  const namesEpoch = ({ groups }: RequestOf<'OffsetFetch'>): boolean => (groups[0]?.memberEpoch ?? -1) >= 0
  const stale = consumer.wire.refuse('OffsetFetch', 'STALE_MEMBER_EPOCH', { matches: namesEpoch })
  const loading = consumer.wire.refuse('OffsetFetch', 'COORDINATOR_LOAD_IN_PROGRESS', {
    matches: (request) => !namesEpoch(request),
  })
  consumer.start()
  await fetches(t, consumer)
  await fill(scene.log, 1)
  await t.delivers(
    `the records after a failed look-up under the ${settings.protocol ?? 'classic'} protocol`,
    consumer,
    range(10, 101),
  )
  within('the refused look-ups', stale.count + loading.count, { min: 1 })
}

export const positionCases: ClientCase[] = [
  {
    id: 'CLIENT-03',
    title: 'A partition starts at its settled committed offset',
    rule: 'A partition starts at its committed offset, or by the reset policy if that is missing or -1. While a transaction has an offset pending, the consumer waits for the outcome.',
    async run(t) {
      const scene = await t.scene({ partitions: 3, records: 10 })
      await scene.group.store(scene.logs[0], 4)
      await scene.group.store(scene.logs[1], -1)
      const consumer = await t.running(scene)
      await t.delivers('the records after an offset of 4', consumer, range(4, 10))
      await t.delivers('the records after an offset of -1', consumer, range(0, 10), 1)
      await t.delivers('the records with no offset', consumer, range(0, 10), 2)

      await t.part('a pending offset', { apis: { OffsetFetch: 7, TxnOffsetCommit: true } }, async () => {
        const pending = await t.scene({ records: 10 })
        await pending.group.store(pending.log, 4)
        const transaction = await t.producer()
        await transaction.stage(pending.group, pending.log, 7)
        const waiting = await t.running(pending)
        await t.until('the consumer looks up its offset', () =>
          waiting.wire.seen('OffsetFetch').some(({ isAnswered }) => isAnswered),
        )
        await transaction.end('commit')
        await t.delivers(
          'the records after a transaction moved the offset from 4 to 7',
          waiting,
          range(7, 10),
        )
      })
    },
  },
  {
    id: 'CLIENT-04',
    title: 'The reset policy covers a missing offset and one out of range',
    rule: 'Under earliest, an offset past the end or before the start of the log gives the whole log. Under latest, a new group gets only new records. A policy of failing reports an error and delivers nothing.',
    async run(t) {
      const scene = await t.scene({ partitions: 2, records: 10 })
      await scene.group.store(scene.logs[0], 100)
      await scene.group.store(scene.logs[1], 2)
      equal('deleting records', (await scene.logs[1].deleteRecords(5)).error, 'NONE')
      const consumer = await t.running(scene)
      await t.delivers('the records after an offset past the end', consumer, range(0, 10))
      await t.delivers('the records after an offset before the start', consumer, range(5, 10), 1)

      const fresh = await t.scene({ records: 10 })
      const latest = await t.running(fresh, { startFrom: 'latest' })
      await fetches(t, latest)
      await fill(fresh.log, 2)
      await t.delivers('the records of a new group under latest', latest, [10, 11])

      await t.given('a policy of failing', ['start-or-fail'], async () => {
        const strict = await t.consumer({ ...fresh, group: await t.group() }, { startFrom: 'fail' })
        strict.mustLive = false
        strict.start()
        await t.until(
          'a missing offset is reported',
          () => t.failureOf(strict) !== null || strict.deliveries.length > 0,
        )
        equal('the records under a policy of failing', strict.offsets(), [])
      })
    },
  },
  {
    id: 'CLIENT-05',
    title: 'A reset by time starts at the first recent record',
    rule: 'A new group that starts an hour back gets the records since then. A partition that has none so recent gives only what is written later.',
    needs: ['start-from-time'],
    async run(t) {
      const scene = await t.scene({ partitions: 2 })
      const now = t.time.now()
      for (const log of scene.logs)
        await log.append(range(0, 5).map(() => ({ value: 'old', timestampMs: now - 2 * HOUR_MS })))
      await fill(scene.log, 3)
      const consumer = await t.running(scene, { startFrom: { timestampMs: now - HOUR_MS } })
      await t.delivers('the records of the last hour', consumer, range(5, 8))
      await t.linger(consumer, 'with no recent record in a partition', 2)
      await fill(scene.logs[1], 1)
      await t.delivers('the records of a partition that had no recent one', consumer, [5], 1)
    },
  },
  {
    id: 'CLIENT-13',
    title: 'A seek drops what was buffered',
    rule: 'After a seek, forwards or back, the next record is the one sought, whatever was already fetched. With automatic commits off, a seek commits nothing.',
    needs: ['seek'],
    async run(t) {
      const scene = await t.scene({ records: 20 })
      const consumer = await t.consumer(scene, MANUAL_COMMITS)
      const gate = consumer.holdAt(3)
      consumer.start()
      await t.until('the handler gets record 3', () => gate.reached)
      const seeking = consumer.call('seek', 0, 15)
      await t.succeeds('a call into the process during a seek', consumer.call('ping'))
      gate.open()
      await t.succeeds('a seek', seeking)
      const forwards = [...range(0, 4), ...range(15, 20)]
      await t.delivers('the records around a seek from 3 to 15', consumer, forwards)
      await t.succeeds('a seek', consumer.call('seek', 0, 10))
      await t.delivers('the records around a seek back to 10', consumer, [...forwards, ...range(10, 20)])
      equal('the offset after seeking', await scene.group.committed(scene.log), -1)
    },
  },
  {
    id: 'CLIENT-14',
    title: 'A paused partition keeps its place',
    rule: 'A paused partition delivers nothing while another flows, and its finished work is committed. On resuming it goes on with no gap or repeat.',
    needs: ['pause'],
    async run(t) {
      const scene = await t.scene({ partitions: 2, records: 5 })
      const consumer = await t.running(scene)
      for (const partition of [0, 1])
        await t.delivers('the records before a pause', consumer, range(0, 5), partition)
      await t.succeeds('pausing', consumer.call('pause', 0))
      await fill(scene.logs, 5)
      await t.delivers('the records of the other partition', consumer, range(0, 10), 1)
      await t.commits('the offset of the paused partition', scene.group, scene.log, 5)
      await t.linger(consumer, 'during a pause')
      await t.delivers('the records of the paused partition', consumer, range(0, 5))
      await t.succeeds('resuming', consumer.call('resume', 0))
      await t.delivers('the records after resuming', consumer, range(0, 10))
    },
  },
  {
    id: 'CLIENT-17',
    title: 'A truncated log is read from where it diverged',
    rule: 'A new leader has different records from offset 6 on. A consumer that had read to 10 under the old leader goes back to 6, and so misses none of them. So does a consumer that starts from a commit of 10 made under the old leader.',
    async run(t) {
      for (const isRunning of [true, false]) {
        const scene = await t.scene({ records: 6 })
        const { group, log } = scene
        await fill(log, 4)
        const consumer = await t.consumer(scene, { ...MANUAL_COMMITS, startFrom: 'latest' })
        withoutFetchSessions(consumer.wire)
        await group.store(log, isRunning ? 0 : 10, { leaderEpoch: isRunning ? -1 : log.leaderEpoch })
        if (isRunning) {
          consumer.start()
          await t.delivers('the records of the old leader', consumer, range(0, 10))
        }
        truncateLog(consumer.wire, log.leaderEpoch, 6n)
        const before = consumer.wire.seen('Fetch').length
        if (!isRunning) consumer.start()
        await fetches(t, consumer, 0, before)
        await fill(log, 2)
        const check = isRunning
          ? 'the records around a truncation to 6'
          : 'the records from a commit beyond a truncation to 6'
        await t.delivers(check, consumer, [...range(0, isRunning ? 10 : 0), ...range(6, 12)])
      }
    },
  },
  {
    id: 'F1',
    title: 'A failed look-up is not a missing offset',
    rule: 'A group has committed 10 of 100 records and has the reset policy latest, and its first OffsetFetch fails with a passing error. The consumer starts at 10, under either group protocol.',
    async run(t) {
      await survivesLookUp(t)
      await t.part('KIP-848', CONSUMER_PROTOCOL, async () => {
        t.require(['consumer-protocol'])
        await survivesLookUp(t, { protocol: 'consumer' })
      })
    },
  },
  {
    id: 'F3',
    title: 'One wrong out-of-range answer resets nothing',
    rule: 'A consumer at 50 of 100 gets OFFSET_OUT_OF_RANGE once, as a leader in transition can answer. The offset is still in the log, so it goes on from 50.',
    async run(t) {
      const scene = await t.scene({ records: 100 })
      await scene.group.store(scene.log, 50)
      const consumer = await t.consumer(scene, { startFrom: 'latest' })
      let refusedAt = -1
      consumer.wire.refuse('Fetch', 'OFFSET_OUT_OF_RANGE', {
        matches({ topics }) {
          if (topics.length > 0) refusedAt = consumer.wire.seen('Fetch').length
          return topics.length > 0
        },
      })
      consumer.start()
      await t.until('the consumer fetches', () => refusedAt >= 0)
      await fetches(t, consumer, 0, refusedAt)
      await fill(scene.log, 1)
      await t.delivers('the records after a wrong out-of-range answer', consumer, range(50, 101))
    },
  },
  {
    id: 'F19',
    title: 'Started means positioned',
    rule: 'A new group reads from the latest offset, and ListOffsets is slow. A record written as soon as the start-up calls have resolved is delivered.',
    async run(t) {
      const scene = await t.scene({ records: 3 })
      const consumer = await t.consumer(scene, { startFrom: 'latest' })
      consumer.wire.intercept('ListOffsets', (_, forward) => delay(1000).then(forward))
      await t.succeeds('starting', consumer.start())
      await fill(scene.log, 1)
      await fetches(t, consumer)
      await fill(scene.log, 1)
      await t.delivers('the records written after the start', consumer, [3, 4])
    },
  },
]
