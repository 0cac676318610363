import { type Entry, type Partition, recordsOf } from '../../probe/partition.ts'
import { Producer } from '../../probe/producer.ts'
import { configureTopic, type TopicConfig } from '../../probe/topics.ts'
import { equal, has, present, within } from '../../run/verdict.ts'
import type { BrokerCase, CaseContext } from './case-context.ts'
import { TRANSACTIONS } from './common-needs.ts'
import type { Needs } from './needs.ts'

const SEGMENT_MS = 1000
const BACKOFF = 'log.cleaner.backoff.ms'
const CLEANER: Needs = { apis: { IncrementalAlterConfigs: true }, settings: { [BACKOFF]: { max: 15_000 } } }
const COMPACTED = { 'cleanup.policy': 'compact', 'min.cleanable.dirty.ratio': 0.001 }

/** `k=v` is a record, and `k` alone its tombstone. */
function records(...texts: string[]): Entry[] {
  return texts.map((text) => {
    const [key, value = null] = text.split('=')
    return { key, value }
  })
}

/** A log that is not compacted until `startCleaning`, so that no cleaning sees half of a case's records. */
function plainLog(t: CaseContext): Promise<Partition> {
  return t.topic({ config: { 'cleanup.policy': 'delete', 'segment.ms': SEGMENT_MS } })
}

/** Appends a batch late enough that it opens a new active segment. */
async function roll(t: CaseContext, log: Partition, ...texts: string[]): Promise<void> {
  await t.time.sleep(SEGMENT_MS + 200)
  await log.append(records(...texts))
}

async function startCleaning(t: CaseContext, log: Partition, config: TopicConfig = {}): Promise<void> {
  await configureTopic(t.probe, log, { ...COMPACTED, ...config })
}

function becomes(t: CaseContext, check: string, log: Partition, contents: string[]): Promise<void> {
  return t.time.eventually(check, () => log.contents(), contents)
}

/** Gives the cleaner three chances, and fails if it changes anything. */
async function stays(t: CaseContext, check: string, log: Partition, contents: string[]): Promise<void> {
  await t.time.sleep(3 * t.setting(BACKOFF))
  equal(check, await log.contents(), contents)
}

/** Five batches of one record, of which offsets 0 and 2 are then cleaned away. */
async function cleanedLog(t: CaseContext): Promise<Partition> {
  const log = await plainLog(t)
  await log.append(...['a=1', 'b=1', 'a=2', 'a=3'].map((text) => records(text)))
  await roll(t, log, 'z=1')
  await startCleaning(t, log)
  await t.time.eventually(
    'the number of records after cleaning',
    async () => (await log.contents()).length,
    3,
  )
  return log
}

const cases: BrokerCase[] = [
  {
    id: 'COMPACT-01',
    title: 'The last record of each key survives',
    rule: 'Cleaning keeps, of each key, only the record with the highest offset. Keys are compared as bytes.',
    async run(t) {
      const log = await plainLog(t)
      const binary = [0xfe, 0xff].map((byte) => ({ key: Buffer.of(byte), value: `binary-${byte}` }))
      await log.append(records('a=1', 'A=1', 'b=1'), binary, records('b=2', 'a=2', 'a=3'))
      await roll(t, log, 'z=1')
      await startCleaning(t, log)
      const values = async (): Promise<unknown[]> =>
        (await log.contents()).map((text) => text.replace(/^\d+:\ufffd?/, ''))
      await t.time.eventually('the cleaned log', values, [
        'A=1',
        '=binary-254',
        '=binary-255',
        'b=2',
        'a=3',
        'z=1',
      ])
    },
  },
  {
    id: 'COMPACT-02',
    title: 'Cleaning renumbers nothing',
    rule: 'The records that survive keep their offsets and order. The log keeps its start and end, so the distance between those is no longer a count of records.',
    async run(t) {
      const log = await cleanedLog(t)
      equal('the cleaned log', await log.contents(), ['1:b=1', '3:a=3', '4:z=1'])
      equal('the start and end of the log', [await log.start(), await log.end()], [0, 5])
    },
  },
  {
    id: 'COMPACT-03',
    title: 'A fetch from a removed offset moves on',
    rule: 'Fetching an offset that was cleaned away is no error. The data starts with the next batch that remains.',
    async run(t) {
      const log = await cleanedLog(t)
      for (const offset of [0, 2]) {
        const { error, offsets } = await log.fetch(offset)
        equal(
          `the error and first offset of a fetch from ${offset}`,
          [error, offsets[0]],
          ['NONE', offset + 1],
        )
      }
    },
  },
  {
    id: 'COMPACT-04',
    title: 'Cleaning stops short of recent and undecided data',
    rule: 'The active segment, an open transaction and segments younger than min.compaction.lag.ms are not cleaned. Their records do not replace older ones with the same key.',
    needs: { apis: TRANSACTIONS },
    async run(t) {
      const [active, young, undecided, producer] = [
        await plainLog(t),
        await plainLog(t),
        await plainLog(t),
        await t.producer(),
      ]
      for (const log of [active, young, undecided]) await log.append(records('a=1', 'a=2'))
      await t.time.sleep(SEGMENT_MS + 200)
      await producer.write(undecided, records('t=1'))
      for (const log of [active, young, undecided]) await log.append(records('a=3', 'a=4'))
      await roll(t, undecided, 'z=1')
      await startCleaning(t, young, { 'min.compaction.lag.ms': 3_600_000 })
      await startCleaning(t, active)
      await startCleaning(t, undecided)
      await becomes(t, 'a log with newer values in its active segment', active, ['1:a=2', '2:a=3', '3:a=4'])
      await becomes(t, 'a log with an open transaction', undecided, [
        '1:a=2',
        '2:t=1',
        '3:a=3',
        '4:a=4',
        '5:z=1',
      ])
      await stays(t, 'a log younger than the lag', young, ['0:a=1', '1:a=2', '2:a=3', '3:a=4'])
    },
  },
  {
    id: 'COMPACT-05',
    title: 'Cleaning waits for a roll and for enough dirt',
    rule: 'A segment rolls only on an append after segment.ms. A log is cleaned once its dirty share passes min.cleanable.dirty.ratio, or once max.compaction.lag.ms has passed.',
    async run(t) {
      const log = await t.topic({
        config: { ...COMPACTED, 'min.cleanable.dirty.ratio': 0.5, 'segment.ms': SEGMENT_MS },
      })
      const large = `b=${'x'.repeat(2000)}`
      await log.append(records('a=1', 'a=2', large))
      await t.time.sleep(SEGMENT_MS)
      await stays(t, 'an old segment that no append has rolled', log, ['0:a=1', '1:a=2', `2:${large}`])
      await roll(t, log, 'a=3')
      await becomes(t, 'the log after a roll', log, ['1:a=2', `2:${large}`, '3:a=3'])
      await roll(t, log, 'z=1')
      await stays(t, 'a log with a small dirty share', log, ['1:a=2', `2:${large}`, '3:a=3', '4:z=1'])
      await configureTopic(t.probe, log, { 'max.compaction.lag.ms': SEGMENT_MS })
      await becomes(t, 'the log after the longest lag', log, [`2:${large}`, '3:a=3', '4:z=1'])
    },
  },
  {
    id: 'COMPACT-06',
    title: 'A tombstone outlives its first cleaning',
    rule: 'The first cleaning keeps a tombstone and marks its batch with a horizon, delete.retention.ms ahead. A cleaning after the horizon removes it. An empty value is not a tombstone.',
    async run(t) {
      const retentionMs = 8000
      const log = await plainLog(t)
      await log.append(records('a=1', 'e=1'), records('a'), records('e='))
      await roll(t, log, 'z=1')
      const before = t.time.now()
      await startCleaning(t, log, { 'delete.retention.ms': retentionMs })
      await becomes(t, 'the log after one cleaning', log, ['2:a=null', '3:e=', '4:z=1'])
      const batch = present(
        "the tombstone's batch",
        (await log.read()).find(({ baseOffset }) => baseOffset === 2n),
      )
      equal('the delete-horizon attribute', batch.deleteHorizon, true)
      within('the horizon', batch.baseTimestampMs - retentionMs, {
        min: before - 5000,
        max: t.time.now() + 5000,
      })
      await t.time.sleep(retentionMs)
      await roll(t, log, 'y=1')
      await becomes(t, 'the log after the horizon', log, ['3:e=', '4:z=1', '5:y=1'])
    },
  },
  {
    id: 'COMPACT-07',
    title: 'A thinned batch keeps its bounds',
    rule: 'A batch that loses records keeps its base offset, last offset delta and base sequence. That holds even if it loses its first and last records.',
    async run(t) {
      const [log, producer] = [await plainLog(t), await new Producer(t.probe).init()]
      await producer.produce(log, records('p=1'))
      await producer.produce(log, records('a=1', 'b=1', 'c=1'))
      await log.append(records('a=2', 'c=2'))
      await roll(t, log, 'z=1')
      await startCleaning(t, log)
      await becomes(t, 'the cleaned log', log, ['0:p=1', '2:b=1', '4:a=2', '5:c=2', '6:z=1'])
      has('the thinned batch', (await log.read())[1], {
        baseOffset: 1n,
        lastOffsetDelta: 2,
        baseSequence: 1,
        recordCount: 1,
      })
    },
  },
  {
    id: 'COMPACT-08',
    title: 'An emptied batch may stay as a header',
    rule: "A batch that loses every record is dropped, unless it is a live producer's latest. That one is served to consumers with a count of zero.",
    async run(t) {
      const [log, producer] = [await plainLog(t), await new Producer(t.probe).init()]
      await producer.produce(log, records('a=1'))
      await producer.produce(log, records('a=2', 'b=1'))
      await log.append(records('a=3'), records('a=4', 'b=2'))
      await roll(t, log, 'z=1')
      await startCleaning(t, log)
      await becomes(t, 'the cleaned log', log, ['4:a=4', '5:b=2', '6:z=1'])
      const batches = await log.read()
      equal(
        'the base offsets of the batches',
        batches.map(({ baseOffset }) => baseOffset),
        [1n, 4n, 6n],
      )
      has("the producer's latest batch", batches[0], {
        recordCount: 0,
        lastOffsetDelta: 1,
        producerId: producer.producerId,
        baseSequence: 1,
      })
    },
  },
  {
    id: 'COMPACT-09',
    title: 'A compacted topic needs keys',
    rule: 'One record without a key fails its whole batch with INVALID_RECORD. Keyless records from before the topic was compacted are cleaned away.',
    async run(t) {
      const log = await plainLog(t)
      await log.append(['keyless', ...records('a=1')])
      await roll(t, log, 'z=1')
      await startCleaning(t, log)
      await becomes(t, 'the cleaned log', log, ['1:a=1', '2:z=1'])
      equal(
        'a batch with a keyless record',
        (await log.produce([...records('b=1'), 'keyless'])).error,
        'INVALID_RECORD',
      )
      equal('the end of the log', await log.end(), 3)
    },
  },
  {
    id: 'COMPACT-10',
    title: 'Aborted records are cleaned and evict nothing',
    rule: 'Cleaning removes aborted records and keeps the committed values that they would have replaced. A marker stays while its transaction has data, and afterwards ages out like a tombstone.',
    needs: { apis: TRANSACTIONS },
    async run(t) {
      const [log, producer] = [await plainLog(t), await t.producer()]
      await producer.write(log, records('a=committed'))
      await producer.end('commit')
      await producer.write(log, records('a=aborted'))
      await producer.end('abort')
      // A producer's latest batch stays as a header and holds on to its marker, so the aborted one must not be last.
      await producer.write(log, records('b=later'))
      await producer.end('commit')
      await t.time.eventually('the last stable offset', () => log.end({ committedOnly: true }), 6)
      await roll(t, log, 'z=1')
      await startCleaning(t, log, { 'delete.retention.ms': 1000 })
      await becomes(t, 'the log after one cleaning', log, [
        '0:a=committed',
        '1:marker',
        '3:marker',
        '4:b=later',
        '5:marker',
        '6:z=1',
      ])
      // A marker goes in steps, each of which takes a cleaning, and each cleaning needs new dirt.
      const markers = async (): Promise<number[]> => {
        await roll(t, log, 'z=1')
        return (await log.read())
          .filter(({ control }) => control)
          .flatMap(recordsOf)
          .map(({ offset }) => offset)
      }
      await t.time.eventually(
        'the offsets of the markers after more cleanings',
        markers,
        [1, 5],
        45_000 + 4 * t.setting(BACKOFF),
      )
    },
  },
]

export const compactCases: BrokerCase[] = cases.map((testCase) => ({
  ...testCase,
  slow: true,
  needs: { ...CLEANER, apis: { ...CLEANER.apis, ...testCase.needs?.apis } },
}))
