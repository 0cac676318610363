import { BATCH_HEADER_BYTES, COMPRESSIONS, encodeBatch, readBatch, sealBatch } from '@tidemark/shared'
import type { Partition } from '../../probe/partition.ts'
import { equal, present } from '../../run/verdict.ts'
import { type ClientCase, type ClientContext, fill, range } from './client-context.ts'
import { rewriteBatches, withoutFetchSessions } from './staged-logs.ts'

/** The Java framing's header, and the length before its first block. */
const SNAPPY_FRAMING_BYTES = 20

/** Writes a whole transaction, and waits for its marker. Returns the producer's id. */
async function transact(
  t: ClientContext,
  log: Partition,
  values: string[],
  outcome: 'commit' | 'abort',
): Promise<bigint> {
  const end = (await log.end()) + values.length + 1
  const producer = await t.producer()
  await producer.write(log, values)
  await producer.end(outcome)
  await marked(t, log, end)
  return producer.producerId
}

function marked(t: ClientContext, log: Partition, end: number): Promise<void> {
  return t.time.eventually('the end of the log after a marker', () => log.end(), end)
}

export const logCases: ClientCase[] = [
  {
    id: 'CLIENT-15',
    title: 'Markers and aborted records stay hidden',
    rule: 'Two producers interleave transactions, and one commits after an abort. Under read_committed only committed records are delivered; under read_uncommitted all are. A marker never is.',
    async run(t) {
      const scene = await t.scene()
      const { log } = scene
      const [first, second] = [await t.producer(), await t.producer()]
      await first.write(log, ['aborted', 'aborted'])
      await second.write(log, ['committed'])
      await first.write(log, ['aborted'])
      await first.end('abort')
      await marked(t, log, 5)
      await second.end('commit')
      await marked(t, log, 6)
      await first.write(log, ['committed'])
      await first.end('commit')
      await marked(t, log, 8)
      await fill(log, 1)
      await t.delivers('the records under read_committed', await t.running(scene), [2, 6, 8])
      const all = await t.running({ ...scene, group: await t.group() }, { isolation: 'read_uncommitted' })
      await t.delivers('the records under read_uncommitted', all, [0, 1, 2, 3, 6, 8])
    },
  },
  {
    id: 'CLIENT-16',
    title: 'The position moves over batches that deliver nothing',
    rule: 'With one batch in each fetch, a consumer starts in the middle of a batch, passes an aborted transaction and its marker, and ends up fetching from beyond a final marker.',
    async run(t) {
      const scene = await t.scene({ records: 5 })
      await transact(t, scene.log, ['aborted', 'aborted'], 'abort')
      await transact(t, scene.log, ['committed'], 'commit')
      await scene.group.store(scene.log, 2)
      const consumer = await t.consumer(scene)
      withoutFetchSessions(consumer.wire)
      rewriteBatches(consumer.wire, (batches) => batches.slice(0, 1))
      consumer.start()
      await t.delivers('the records from the middle of a batch', consumer, [2, 3, 4, 8])
      await t.until('the consumer fetches from beyond the last marker', () =>
        consumer.wire
          .seen('Fetch')
          .some(({ request }) => request.topics[0]?.partitions[0]?.fetchOffset === 10n),
      )
      await t.delivers('the records after the last marker', consumer, [2, 3, 4, 8])
    },
  },
  {
    id: 'F9',
    title: 'Compacted batches do not stall a partition',
    rule: 'Compaction has left only record 2 of a batch that spans 0 to 9, and nothing of the next. From offset 5, with one batch in each fetch, the consumer reaches record 20.',
    async run(t) {
      const scene = await t.scene()
      for (const count of [10, 10, 2]) await fill(scene.log, count)
      await scene.group.store(scene.log, 5)
      const consumer = await t.consumer(scene)
      withoutFetchSessions(consumer.wire)
      rewriteBatches(consumer.wire, (batches) =>
        batches.slice(0, 1).map((batch) => {
          if (batch.baseOffset >= 20n) return batch
          const kept =
            batch.baseOffset === 0n ? [{ offset: 2n, value: '2', timestampMs: batch.baseTimestampMs }] : []
          return encodeBatch(kept, batch)
        }),
      )
      consumer.start()
      await t.delivers('the records after compacted batches', consumer, [20, 21])
    },
  },
  {
    id: 'F10',
    title: 'An abort marker needs no entry in the aborted list',
    rule: 'A read_committed consumer resumes at an abort marker whose transaction the fetch does not list. It passes that and a second aborted transaction, and delivers the committed one.',
    async run(t) {
      const scene = await t.scene()
      const unlisted = await transact(t, scene.log, ['aborted'], 'abort')
      await transact(t, scene.log, ['aborted'], 'abort')
      await transact(t, scene.log, ['committed', 'committed'], 'commit')
      await scene.group.store(scene.log, 1)
      const consumer = await t.consumer(scene)
      consumer.wire.intercept('Fetch', async (_, forward) => {
        const response = await forward()
        for (const partition of response.responses.flatMap(({ partitions }) => partitions)) {
          partition.abortedTransactions &&= partition.abortedTransactions.filter(
            ({ producerId }) => producerId !== unlisted,
          )
        }
        return response
      })
      consumer.start()
      await t.delivers('the records from an abort marker on', consumer, [4, 5])
    },
  },
  {
    id: 'F17',
    title: 'Every compression is read with no set-up',
    rule: 'One partition holds plain, gzip, framed snappy, lz4, zstd and raw snappy batches. Each record is delivered intact.',
    async run(t) {
      const scene = await t.scene()
      const { log } = scene
      const text = (name: string): string => name.padEnd(60, '.')
      const framed = present('a batch', readBatch(log.batch([text('raw snappy')], { compression: 'snappy' })))
      const unframed = [
        framed.bytes.subarray(0, BATCH_HEADER_BYTES),
        framed.bytes.subarray(BATCH_HEADER_BYTES + SNAPPY_FRAMING_BYTES),
      ]
      await log.append(
        ...COMPRESSIONS.map((compression) => log.batch([text(compression)], { compression })),
        sealBatch(Buffer.concat(unframed), framed).bytes,
      )
      const consumer = await t.running(scene)
      await t.delivers('the compressed records', consumer, range(0, 6))
      equal(
        'their values',
        consumer.deliveries.map(({ value }) => value),
        [...COMPRESSIONS, 'raw snappy'].map(text),
      )
    },
  },
]
