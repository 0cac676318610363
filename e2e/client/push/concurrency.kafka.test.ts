import { setImmediate as nextTurn } from 'node:timers/promises'
import { decodeSkipMap } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { range } from '../../../packages/shared/src/testing/numbers.ts'
import { eventually } from '../../support/eventually.ts'
import { describeEachBroker } from '../../support/kafka/index.ts'
import { scene } from './testing/scene.ts'

describeEachBroker('concurrent handling', (target) => {
  test('record 5 of 1,000 hangs: the commit stays at 5, and after SIGKILL only record 5 comes again', async () => {
    const { client, topic, groupId, produce, consume, spawnConsumer } = await scene(target)
    await produce(1000)
    // A static member's successor takes over without waiting for the session to expire.
    const member = { ordering: 'none', instanceId: 'one' }
    const victim = spawnConsumer({ ...member, hangAt: 5 })
    const onlooker = await client.pullConsumer({
      groupId,
      partitions: [{ topic, partition: 0 }],
      autoCommit: false,
    })
    await eventually(async () => {
      const [stored] = await onlooker.committed()
      expect(stored.nextOffset).toBe(5n)
      expect(decodeSkipMap(stored.metadata).finished).toEqual([{ start: 6n, end: 1000n }])
    })
    await eventually(() => expect(victim.handled).toHaveLength(999))
    await victim.kill()

    const successor = await consume(member)
    await eventually(() => expect(successor.progress()[0].committed).toBe(1000n))
    expect(successor.seen).toEqual([5])
    expect((await successor.committed())[0].metadata ?? '').toBe('')
  })

  test('2,000 records over 200 keys run up to 100 at a time with every key in order', async () => {
    const { producer, topic, consume } = await scene(target)
    await producer.sendMany(range(0, 2000).map((n) => ({ topic, key: `k${(n * 7) % 200}`, value: `${n}` })))
    const ends = new Map()
    const faults = []
    let running = 0
    let peak = 0
    const consumer = await consume({
      ordering: 'key',
      concurrency: 100,
      async onRecord({ key, offset }) {
        const name = `${key}`
        if (!(offset > (ends.get(name) ?? -1n))) faults.push(offset)
        ends.set(name, Infinity)
        peak = Math.max(peak, ++running)
        for (let turns = Number(offset % 3n); turns >= 0; turns--) await nextTurn()
        running--
        ends.set(name, offset)
      },
    })
    await eventually(() => expect(consumer.progress()[0].committed).toBe(2000n))
    expect([faults, consumer.seen.length]).toEqual([[], 2000])
    expect(peak).toBeGreaterThan(1)
    expect(peak).toBeLessThanOrEqual(100)
  })

  test('F11: a handler that holds the thread past maxPollIntervalMs starts no more records until it has rejoined', async () => {
    const { produce, spawnConsumer } = await scene(target)
    await produce(3)
    const consumer = spawnConsumer({ sessionTimeoutMs: 2000, maxPollIntervalMs: 600, blockOnceMs: 3500 })
    await eventually(() => expect(consumer.committed).toEqual([3]))
    expect(consumer.handled.slice(0, 3)).toEqual(['0:0', 'lost', '0:0'])
  })

  test('the commit passes aborted records and transaction markers, and never the end of the log', async () => {
    const { client, topic, groupId, consume } = await scene(target)
    const writer = client.transactionalProducer({ transactionalId: groupId })
    const write = (tx) => tx.sendMany(range(0, 2).map((n) => ({ topic, value: `${n}` })))
    await writer.transaction(write)
    await expect(
      writer.transaction((tx) => write(tx).then(() => Promise.reject(new Error('undo')))),
    ).rejects.toThrow('undo')
    await writer.transaction(write)

    const consumer = await consume({ ordering: 'none' })
    await eventually(() => expect(consumer.progress()[0].committed).toBe(9n))
    expect(consumer.seen).toEqual([0, 1, 6, 7])
  })
})
