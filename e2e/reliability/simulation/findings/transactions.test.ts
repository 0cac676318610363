// Each bug that the simulation has found in a consumer's transactions, reduced to the steps that show it.
import { positionAfter } from '@tidemark/client'
import { describe, expect, it } from 'vitest'
import { inWorld, never } from '../../../../packages/client/src/consumer/push/testing/world.ts'
import { offsets, world } from '../../../../packages/client/src/consumer/testing/world.ts'

/** `copy` is one transaction from `orders` to `out`. It aborts once, before its offsets, at each of `abortAt`. */
async function copier({ client, cluster }, abortAt: number[] = []) {
  await cluster.createTopic('out', 1)
  const producer = client.transactionalProducer({ transactionalId: 'copier' })
  const aborts = new Set(abortAt)
  return {
    outputs: () => cluster.records('out').map(({ value }) => Number(value)),
    copy: (...records) =>
      producer.transaction(async (tx) => {
        await tx.sendMany(records.map(({ value }) => ({ topic: 'out', value })))
        if (aborts.delete(Number(records[0].offset))) throw new Error('blip')
        await tx.sendOffsets('billing', records.map(positionAfter))
      }),
  }
}

describe('lost records', () => {
  it.each([
    { abortAt: 0, batches: false },
    { abortAt: 2, batches: false },
    { abortAt: 0, batches: true },
    { abortAt: 2, batches: true },
  ])(
    'repeats a record whose handler catches an abort that held no offsets yet (%o)',
    inWorld(async (w, { abortAt, batches }) => {
      await w.produce(4)
      const { copy, outputs } = await copier(w, [abortAt])
      const onRecord = (record) => copy(record).catch(() => undefined)
      const onBatch = async (records) => {
        for (const record of records) await onRecord(record)
      }
      await w.consume({ autoCommit: false, ...(batches ? { onBatch } : { onRecord }) })
      await w.until(() => expect(w.committed()).toBe(4n))
      expect(outputs()).toEqual([0, 1, 2, 3])
    }),
  )

  it(
    'leaves a caught abort alone if the offsets never travel in transactions',
    inWorld(async (w) => {
      await w.produce(2)
      const producer = w.client.transactionalProducer({ transactionalId: 'unrelated' })
      const onRecord = () => producer.begin().then((tx) => tx.abort())
      const consumer = await w.consume({ autoCommit: false, onRecord })
      await w.until(() => expect(consumer.metrics().handlers.succeeded).toBe(2))
      await consumer.commitSync()
      expect([consumer.seen, w.committed()]).toEqual([[0, 1], 2n])
    }),
  )

  it.each([1, 2])('stores no offset for a topic that was recreated unseen (version %i)', async (version) => {
    const w = await world({ config: { 'transaction.version': version } })
    await w.fill(3)
    const consumer = await w.start({ autoCommit: false })
    const records = await w.read(consumer, 3)
    const late = w.cluster.hold({ api: 'TxnOffsetCommit' })
    const producer = w.client().transactionalProducer({ transactionalId: 'copier' })
    const outcome = producer.transaction((tx) => tx.sendOffsets(consumer, records.map(positionAfter)))
    outcome.catch(() => undefined)
    await w.run(late.reached)
    await w.cluster.deleteTopic('t')
    await w.cluster.createTopic('t', 1)
    await w.fill(5)
    late.release()
    await expect(w.run(outcome)).rejects.toThrow('the topic of t-0 was deleted')
    expect(w.committed()).toBeNull()
    expect(offsets(await w.read(consumer, 5))).toEqual([0, 1, 2, 3, 4])
  })
})

describe('stalls', () => {
  it(
    'commits past the records that a filter has dropped from a batch',
    inWorld(async (w) => {
      await w.produce(3)
      const { copy } = await copier(w)
      await w.consume({
        autoCommit: false,
        filter: ({ offset }) => offset === 2n,
        onBatch: ([only]) => copy(only),
      })
      await w.until(() => expect(w.committed()).toBe(3n))
    }),
  )
})

describe('repeats', () => {
  it(
    'refuses the retry of a batch once the handler that timed out has committed a part of it',
    inWorld(async (w) => {
      await w.produce(3)
      const { copy, outputs } = await copier(w)
      let calls = 0
      const onBatch = async (records) => {
        const call = ++calls
        await w.sleep([1500, 900][call - 1] ?? 0)
        await (call === 1 ? copy(records[0]) : copy(...records))
      }
      const options = { ordering: 'none', handlerTimeoutMs: 1000, retry: { delaysMs: [10, 10, 10] } } as const
      await w.consume({ ...options, autoCommit: false, onBatch })
      await w.until(() => expect(w.committed()).toBe(3n))
      expect(outputs()).toEqual([0, 1, 2])
    }),
  )

  it(
    'keeps the skip map when retention has passed the stored offset',
    inWorld(async (w) => {
      await w.produce(5)
      const { copy, outputs } = await copier(w)
      const options = { autoCommit: false, ordering: 'none' } as const
      const first = await w.consume({
        ...options,
        onRecord: (record) => (record.offset % 3n === 0n ? never() : copy(record)),
      })
      await w.until(() => expect(outputs()).toEqual([1, 2, 4]))
      await first.close()
      await w.cluster.deleteRecords('orders', 0, 2n)
      await w.consume({ ...options, onRecord: (record) => copy(record) })
      await w.until(() => expect(w.committed()).toBe(5n))
      expect(outputs()).toEqual([1, 2, 4, 3])
    }),
  )
})
