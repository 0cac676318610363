import { describe, expect, test } from 'vitest'
import { range } from '../../../../shared/src/testing/numbers.ts'
import { memoryOffsetStore } from '../../stores/memory-store.ts'
import { inWorld, orders } from './testing/world.ts'

describe('at most once', () => {
  test(
    'delivers nothing until the commit is stored, and never retries',
    inWorld(async ({ cluster, produce, consume, until, committed }) => {
      const ahead = []
      const consumer = await consume({
        delivery: 'at-most-once',
        concurrency: 2,
        commitTimeoutMs: 500,
        onRecord({ offset }) {
          ahead.push(committed() > offset)
          if (offset === 1n) throw new Error('once')
        },
      })
      const refusals = []
      consumer.on('commitFailed', ({ error }) => refusals.push(error.code))
      cluster.fault({ api: 'OffsetCommit', times: 12 }, { error: 'COORDINATOR_LOAD_IN_PROGRESS' })
      await produce(5)
      await until(() => expect(consumer.seen).toEqual(range(0, 5)))
      expect(ahead).toEqual(Array(5).fill(true))
      expect(refusals).toContain('COORDINATOR_LOAD_IN_PROGRESS')
      expect(consumer.failures).toMatchObject([{ action: 'skip' }])
    }),
  )

  test(
    'stops, with nothing delivered, when it may not commit',
    inWorld(async ({ cluster, produce, consume }) => {
      const consumer = await consume({ delivery: 'at-most-once' })
      cluster.fault({ api: 'OffsetCommit', times: 99 }, { error: 'GROUP_AUTHORIZATION_FAILED' })
      await produce(5)
      await expect(consumer.closed).rejects.toMatchObject({ code: 'GROUP_AUTHORIZATION_FAILED' })
      expect(consumer.seen).toEqual([])
    }),
  )

  test(
    'commits once for a round of handlers, however small the batches in the log',
    inWorld(async ({ cluster, consume, until }) => {
      const records = range(0, 200).map((n) => ({ partition: 0, value: `${n}` }))
      await cluster.append('orders', records, { recordsPerBatch: 1 })
      const consumer = await consume({ delivery: 'at-most-once', concurrency: 20 })
      await until(() => expect(consumer.seen).toEqual(range(0, 200)))
      expect(cluster.requests({ api: 'OffsetCommit' }).length).toBeLessThan(15)
    }),
  )

  test(
    'loses nothing in a clean close',
    inWorld(async ({ produce, consume, sleep, until }) => {
      await produce(50)
      const options = { delivery: 'at-most-once', onRecord: () => sleep(10) }
      const first = await consume(options)
      await until(() => expect(first.seen.length).toBeGreaterThan(2))
      await first.close()
      const second = await consume(options)
      await until(() => expect([...first.seen, ...second.seen]).toEqual(range(0, 50)))
      expect(first.seen).toHaveLength(20)
    }),
  )
})

describe('broadcast', () => {
  const broadcast = (more) => ({ mode: 'broadcast', offsetStore: memoryOffsetStore(), ...more })
  const failOne = ({ offset }) => offset === 1n && Promise.reject(new Error('boom'))

  test(
    'two ordered instances both get everything, in order',
    inWorld(async ({ produce, consume, sleep, until }) => {
      await produce(20)
      const options = { ordering: 'partition', onRecord: ({ offset }) => sleep(Number(offset % 3n)) }
      const instances = [await consume(broadcast(options)), await consume(broadcast(options))]
      await until(() => expect(instances.map(({ seen }) => seen)).toEqual([range(0, 20), range(0, 20)]))
    }),
  )

  test(
    'reports a failure and moves on if it is told to skip',
    inWorld(async ({ produce, consume, until, logs }) => {
      await produce(3)
      const consumer = await consume(
        broadcast({ ordering: 'none', retry: { delaysMs: [], whenExhausted: 'skip' }, onRecord: failOne }),
      )
      await until(() => expect(consumer.progress()[0].committed).toBe(3n))
      expect([consumer.seen, consumer.failures]).toMatchObject([[0, 1, 2], [{ action: 'skip' }]])
      expect(logs).toEqual([expect.stringContaining('offset 1 of orders-0')])
    }),
  )

  for (const [ordering, seen] of [
    ['partition', [0, 1, 1, 1, 1]],
    ['none', [0, 1, 2, 1, 1, 1]],
  ]) {
    test(
      `with ordering '${ordering}' retries in place and then stops`,
      inWorld(async ({ produce, consume }) => {
        await produce(3)
        const consumer = await consume(broadcast({ ordering, onRecord: failOne }))
        await expect(consumer.closed).rejects.toMatchObject({ code: 'HANDLER_FAILED', offset: 1n })
        expect(consumer.seen).toEqual(seen)
      }),
    )
  }

  test(
    'a partition that vanishes and returns keeps its offset, so "latest" skips nothing',
    inWorld(async ({ cluster, produce, consume, sleep, until }) => {
      const options = broadcast({ startFrom: 'latest' })
      const consumer = await consume(options)
      await produce(3)
      await until(() => expect(consumer.progress()[0].committed).toBe(3n))
      const faults = ['Metadata', 'Fetch'].map((api) =>
        cluster.fault({ api }, { error: 'UNKNOWN_TOPIC_OR_PARTITION' }),
      )
      await sleep(10_000)
      await cluster.append('orders', [{ value: 'meanwhile' }])
      await sleep(10_000)
      expect(consumer.seen).toEqual([0, 1, 2])
      for (const fault of faults) fault.remove()
      await until(() => expect(consumer.seen).toEqual([0, 1, 2, 3]))
    }),
  )

  test(
    'a store that cannot be written is reported, and an expired offset is corrected just once',
    inWorld(async ({ client, produce, consume, sleep, logs }) => {
      await produce(10)
      await client.admin.deleteRecords([{ ...orders, before: 8n }])
      const readOnly = {
        load: () => [{ ...orders, nextOffset: 2n }],
        save: () => Promise.reject(new Error('read-only file system')),
      }
      const consumer = await consume(broadcast({ offsetStore: { scope: 'instance', open: () => readOnly } }))
      const refusals = []
      consumer.on('commitFailed', ({ error }) => refusals.push(error.message))
      await sleep(30_000)
      expect(consumer.seen).toEqual([8, 9])
      expect(refusals[0]).toContain('read-only file system')
      expect(logs.filter((line) => /out of range|outside/i.test(line))).toHaveLength(1)
      await consumer.close().catch(() => undefined)
    }),
  )
})
