import { describe, expect, it } from 'vitest'
import { range } from '../../../../shared/src/testing/numbers.ts'
import { positionAfter } from '../api/record-access.ts'
import { inWorld, never } from '../push/testing/world.ts'

/** A pipeline from `orders` to `out`. `copy` is one transaction, and `last` runs at its end. */
async function pipelineOf({ client, cluster }) {
  await cluster.createTopic('out', 1)
  const producer = client.transactionalProducer({ transactionalId: 'copier' })
  await producer.init()
  return {
    producer,
    outputs: () => cluster.records('out').map(({ value }) => Number(value)),
    copy: (owner, records, last = () => undefined) =>
      producer.transaction(async (tx) => {
        await tx.sendMany(records.map(({ value }) => ({ topic: 'out', value })))
        await tx.sendOffsets(owner, records.map(positionAfter))
        await last()
      }),
  }
}

function once(effect) {
  let done = false
  return () => {
    if (done) return
    done = true
    return effect()
  }
}

const blip = () => Promise.reject(new Error('blip'))
const PULL = { groupId: 'billing', topics: ['orders'], autoCommit: false }

describe('a pull consumer in transactions', () => {
  it.each([
    ['the consumer', (consumer) => consumer],
    ['its groupMetadata()', (consumer) => consumer.groupMetadata()],
    ['its group id', () => 'billing'],
  ])('repeats the records of an aborted one, when it is named by %s', (_, name) =>
    inWorld(async (w) => {
      await w.produce(30)
      const { copy, outputs } = await pipelineOf(w)
      const consumer = await w.client.pullConsumer(PULL)
      const failOnce = once(blip)
      for (let polls = 0; polls < 6; polls++)
        await copy(name(consumer), await consumer.poll({ maxRecords: 10 }), failOnce).catch(() => undefined)
      expect([outputs(), w.committed()]).toEqual([range(0, 30), 30n])
    })(),
  )

  it(
    'repeats the records of one that aborted before its offsets were sent',
    inWorld(async (w) => {
      await w.produce(30)
      const { copy, outputs, producer } = await pipelineOf(w)
      const consumer = await w.client.pullConsumer(PULL)
      for (let polls = 0; polls < 8; polls++) {
        const records = await consumer.poll({ maxRecords: 10 })
        await (polls === 0 || polls === 3 ? producer.transaction(blip) : copy(consumer, records)).catch(
          () => undefined,
        )
      }
      expect([outputs(), w.committed()]).toEqual([range(0, 30), 30n])
    }),
  )

  it(
    'stops, and commits nothing, if it has autoCommit',
    inWorld(async (w) => {
      await w.produce(10)
      const { copy } = await pipelineOf(w)
      const consumer = await w.client.pullConsumer({ ...PULL, autoCommit: true })
      await expect(copy(consumer, await consumer.poll())).rejects.toThrow('with autoCommit: false')
      await expect(consumer.closed).rejects.toThrow('with autoCommit: false')
      expect(w.committed() ?? 0n).toBe(0n)
    }),
  )

  it(
    'makes no commit of its own afterwards',
    inWorld(async (w) => {
      await w.produce(10)
      const { copy } = await pipelineOf(w)
      const consumer = await w.client.pullConsumer(PULL)
      await copy(consumer, await consumer.poll({ maxRecords: 4 }))
      await copy(consumer, await consumer.poll(), blip).catch(() => undefined)
      await expect(consumer.commitSync()).rejects.toThrow('travel in transactions')
      await consumer.close()
      expect(w.committed()).toBe(4n)
    }),
  )
})

describe('a push handler in transactions', () => {
  it.each(['key', 'none'])(
    'passes no unfinished record under ordering %s, and its successor repeats no committed one',
    inWorld(async (w, ordering) => {
      await w.produce(10, (n) => ({ key: `${n}` }))
      const { copy, outputs } = await pipelineOf(w)
      const options = { autoCommit: false, ordering }
      const first = await w.consume({
        ...options,
        onRecord: (record) => (record.offset === 2n ? never() : copy(first, [record])),
      })
      await w.until(() => expect(outputs()).toHaveLength(9))
      await first.close()
      expect(w.committed()).toBe(2n)
      const second = await w.consume({ ...options, onRecord: (record) => copy(second, [record]) })
      await w.until(() => expect(w.committed()).toBe(10n))
      expect([second.seen, outputs().toSorted()]).toEqual([[2], range(0, 10)])
    }),
  )

  it.each([
    ['catches an abort', (copy, fail) => copy(fail).catch(() => undefined)],
    ['does not wait for one that aborts', (copy, fail) => void copy(fail).catch(() => undefined)],
    ['fails after a commit', (copy, fail) => copy().then(fail)],
  ])('writes each output once when it %s', (_, careless) =>
    inWorld(async (w) => {
      await w.produce(3)
      const { copy, outputs } = await pipelineOf(w)
      const failOnce = once(blip)
      const consumer = await w.consume({
        autoCommit: false,
        onRecord: (record) => careless((last) => copy(consumer, [record], last), failOnce),
      })
      await w.until(() => expect(w.committed()).toBe(3n))
      await w.sleep(10_000)
      expect(outputs()).toEqual([0, 1, 2])
    })(),
  )

  it(
    'does not repeat a record whose commit got no answer and took effect',
    inWorld(async (w) => {
      await w.produce(3)
      const { copy, outputs } = await pipelineOf(w)
      const fault = w.cluster.fault({ api: 'EndTxn' }, { disconnect: 'after-apply' })
      const consumer = await w.consume({
        autoCommit: false,
        onRecord: (record) => copy(consumer, [record]).finally(() => fault.remove()),
      })
      await w.until(() => expect(w.committed()).toBe(3n))
      expect(outputs()).toEqual([0, 1, 2])
    }),
  )

  it(
    'cannot have retry topics, nor at-most-once delivery',
    inWorld(async (w) => {
      await w.produce(3)
      const { copy } = await pipelineOf(w)
      await expect(
        w.consume({ autoCommit: false, ordering: 'none', retry: { via: 'topic' } }),
      ).rejects.toThrow('With transactions, retry in place')
      const consumer = await w.consume({
        autoCommit: false,
        delivery: 'at-most-once',
        onRecord: (record) => copy(consumer, [record]),
      })
      await expect(consumer.closed).rejects.toThrow("delivery 'at-most-once'")
    }),
  )
})

it(
  'a transaction does not commit once a send of it was given up',
  inWorld(async (w) => {
    const { producer, outputs } = await pipelineOf(w)
    w.cluster.fault({ api: 'Produce', times: 1 }, { delayMs: 300 })
    const stop = new AbortController()
    w.clock.setTimer(100, () => stop.abort())
    const work = (tx) => tx.send({ topic: 'out', value: '1' }, { signal: stop.signal }).catch(() => undefined)
    await expect(producer.transaction(work)).rejects.toThrow('The transaction was aborted')
    expect(outputs()).toEqual([])
  }),
)
