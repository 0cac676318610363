import { memoryOffsetStore, positionAfter } from '@tidemark/client'
import { expect, test } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { describeEachBroker, uniqueName } from '../../support/kafka/index.ts'
import { drainInto, read, scene } from './testing/scene.ts'

describeEachBroker('consumer offsets', (target) => {
  test.each(['classic', 'consumer'] as const)(
    'each commit style stores what it promises (%s)',
    async (protocol) => {
      const { start, fill, first } = await scene(target)
      await fill(20)
      const automatic = await start({ protocol })
      await read(automatic, 3)
      await read(automatic, 3)
      await automatic.close()

      const manual = await start({ protocol, autoCommit: false })
      expect(await read(manual, 2)).toEqual([3, 4])
      expect(await new Promise((resolve) => manual.commitAsync(undefined, resolve))).toBeNull()
      expect(await manual.committed()).toEqual([{ ...first, nextOffset: 5n, leaderEpoch: 0 }])
      const positions = (await manual.poll({ maxRecords: 1 })).map(positionAfter)
      await manual.commitSync(positions.map((position) => ({ ...position, metadata: 'é' })))
      await expect(
        manual.commitSync([{ ...first, nextOffset: 9n, metadata: 'x'.repeat(5000) }]),
      ).rejects.toMatchObject({
        code: 'OFFSET_METADATA_TOO_LARGE',
        outcomeUnknown: false,
      })
      expect(await manual.committed()).toMatchObject([{ nextOffset: 6n, metadata: 'é' }])
      await read(manual, 4)
      manual.commitAsync()
      await manual.close()

      const byHand = await start({ partitions: [first], autoCommit: false })
      expect(await read(byHand, 1)).toEqual([10])
      await byHand.commitSync()
      expect(await byHand.committed()).toMatchObject([{ nextOffset: 11n }])
    },
  )

  test('seek, pause and the start policies', async () => {
    const { client, topic, start, fill, first } = await scene(target)
    const now = Date.now()
    await client
      .producer()
      .sendMany([0, 1, 2, 3].map((index) => ({ topic, value: 'x', timestampMs: now + index })))
    await expect(start({ startFrom: 'fail' })).rejects.toMatchObject({ code: 'NO_OFFSET' })
    const timed = await start({ groupId: uniqueName('group'), startFrom: { timestampMs: now + 2 } })
    expect(await read(timed, 2)).toEqual([2, 3])

    const consumer = await start({ startFrom: 'latest' })
    expect(await consumer.committed()).toMatchObject([{ nextOffset: 4n }])
    await fill(1)
    expect(await read(consumer, 1)).toEqual([4])
    for (const [to, offset] of [
      [3n, 3],
      ['earliest', 0],
      [{ timestampMs: now + 1 }, 1],
    ] as const) {
      await consumer.seek(first, to)
      expect(await read(consumer, 1)).toEqual([offset])
    }
    consumer.pause()
    expect(await consumer.poll({ timeoutMs: 0 })).toEqual([])
    consumer.resume()
    expect(await read(consumer, 1)).toEqual([2])
  })

  test.each([
    ['earliest', 0n],
    ['latest', 5n],
    ['fail', null],
  ] as const)('out of range under %s goes to %s', async (whenOutOfRange, to) => {
    const { start, fill, first } = await scene(target)
    await fill(5)
    const consumer = await start({ whenOutOfRange })
    const reset = new Promise((resolve) => consumer.on('offsetReset', resolve))
    await consumer.seek(first, 99n)
    expect(await reset).toEqual({ ...first, reason: 'out-of-range', from: 99n, to })
    if (to === null) await expect(consumer.closed).rejects.toMatchObject({ code: 'OFFSET_OUT_OF_RANGE' })
    else await eventually(async () => expect(await consumer.committed()).toMatchObject([{ nextOffset: to }]))
  })

  test('read_committed hides aborted and open transactions, and its lag reaches zero', async () => {
    const { client, topic, start } = await scene(target)
    const producer = client.transactionalProducer({ transactionalId: uniqueName('txn') })
    const send = async () => {
      const transaction = await producer.begin()
      await transaction.send({ topic, value: 'x' })
      return transaction
    }
    await (await send()).abort()
    await (await send()).commit()
    const open = await send()
    const everything = await start({ groupId: uniqueName('group'), isolation: 'read_uncommitted' })
    expect(await read(everything, 3)).toEqual([0, 2, 4])
    const consumer = await start({ commitIntervalMs: 50 })
    const seen: string[] = []
    void drainInto(seen, consumer)
    await eventually(() => expect(consumer.metrics().partitions).toMatchObject([{ committed: 4n, lag: 0n }]))
    await open.abort()
    await eventually(() => expect(consumer.metrics().partitions).toMatchObject([{ committed: 6n, lag: 0n }]))
    expect(seen).toEqual([`${topic}-0@2`])
  })

  test('broadcast gives every instance every record, within a small budget', async () => {
    const { start, fill } = await scene(target, 12)
    for (let round = 0; round < 4; round++) await fill(500)
    const instances = [0, 1].map(async () => {
      const seen: string[] = []
      const consumer = await start({
        mode: 'broadcast',
        offsetStore: memoryOffsetStore(),
        maxBufferedBytes: 40_000,
      })
      void drainInto(seen, consumer)
      await eventually(() => expect(seen.length).toBe(24_000))
      return new Set(seen).size
    })
    expect(await Promise.all(instances)).toEqual([24_000, 24_000])
  })
})
