import { consistentHashAssignor, rangeAssignor, roundRobinAssignor, stickyAssignor } from '@tidemark/client'
import { describe, expect, test } from 'vitest'
import { eventually } from '../../support/eventually.ts'
import { describeEachBroker, uniqueName } from '../../support/kafka/index.ts'
import { drainInto, read, scene } from './testing/scene.ts'

const KINDS = {
  'cooperative-sticky': {},
  range: { assignors: [rangeAssignor()] },
  roundrobin: { assignors: [roundRobinAssignor()] },
  sticky: { assignors: [stickyAssignor()] },
  'consistent-hash': { assignors: [consistentHashAssignor()] },
  'KIP-848 uniform': { protocol: 'consumer' },
  'KIP-848 range': { protocol: 'consumer', serverAssignor: 'range' },
} as const

describeEachBroker('groups', (target) => {
  test.each(Object.entries(KINDS))('%s moves partitions with no loss and no repeat', async (_, options) => {
    const { start, fill } = await scene(target, 6)
    const seen: string[] = []
    let sent = 0
    let producing = true
    const production = (async () => {
      while (producing) sent += (await fill(1)).length
    })()
    const a = await start(options)
    const loops = [drainInto(seen, a)]
    await eventually(() => expect(seen.length).toBeGreaterThan(0))
    const b = await start(options)
    loops.push(drainInto(seen, b))
    await eventually(() => expect([...a.assignment(), ...b.assignment()]).toHaveLength(6))
    await a.close()
    await eventually(() => expect(b.assignment()).toHaveLength(6))
    producing = false
    await production
    await eventually(() => expect(new Set(seen).size).toBe(sent))
    await b.close()
    await Promise.all(loops)
    expect(seen).toHaveLength(sent)
  })

  test('a cooperative group takes in a member that knows only an eager assignor', async () => {
    const { start, fill } = await scene(target, 4)
    await fill(5)
    const seen: string[] = []
    const a = await start()
    void drainInto(seen, a)
    await eventually(() => expect(seen).toHaveLength(20))
    const b = await start({ assignors: [rangeAssignor()] })
    await eventually(() =>
      expect(b.metrics().partitions.map(({ nextOffset }) => nextOffset)).toEqual([5n, 5n]),
    )
    expect(seen).toHaveLength(20)
  })

  describe.each(['classic', 'consumer'] as const)('%s', (protocol) => {
    test('a static member restarts with its partitions and disturbs nobody', async () => {
      const { start } = await scene(target, 2)
      const a = await start({ protocol, instanceId: 'a' })
      const b = await start({ protocol, instanceId: 'b' })
      await eventually(() => expect(b.assignment()).toHaveLength(1))
      const partitions = a.assignment()
      const moves: unknown[] = []
      for (const event of ['assigned', 'revoked', 'lost'] as const) b.on(event, (move) => moves.push(move))
      await a.close()
      expect((await start({ protocol, instanceId: 'a' })).assignment()).toEqual(partitions)
      expect(moves).toEqual([])
    })

    test('a pattern picks up a new topic and its new partitions from their start', async () => {
      const { client, start, fill } = await scene(target)
      const topic = uniqueName('later')
      const seen: string[] = []
      void drainInto(seen, await start({ protocol, topics: new RegExp(`^${topic}$`), startFrom: 'latest' }))
      await client.admin.createTopics([{ topic, partitions: 1 }])
      await fill(1, [0], topic)
      await eventually(() => expect(seen).toEqual([`${topic}-0@0`]))
      await client.admin.createPartitions([{ topic, partitions: 2 }])
      await fill(1, [1], topic)
      await eventually(() => expect(seen).toEqual([`${topic}-0@0`, `${topic}-1@0`]))
    })

    test('a recreated topic is read from its start', async () => {
      const { client, topic, start, fill } = await scene(target)
      await fill(2)
      const consumer = await start({ protocol })
      const seen: string[] = []
      void drainInto(seen, consumer)
      await eventually(() => expect(seen).toHaveLength(2))
      await client.admin.deleteTopics([topic])
      await eventually(() => client.admin.createTopics([{ topic, partitions: 1 }]))
      await client.producer().sendMany(['a', 'b', 'c'].map((value) => ({ topic, value })))
      await eventually(() => expect(seen.slice(2)).toHaveLength(3))
    })

    test('a member that stopped polling hands its partition over, and can come back', async () => {
      const { start, fill } = await scene(target)
      await fill(3)
      const idle = await start({ protocol, maxPollIntervalMs: 500 })
      await new Promise((resolve) => idle.on('lost', resolve))
      const other = await start({ protocol })
      expect(await read(other, 2)).toEqual([0, 1])
      await other.commitSync()
      await other.close()
      expect(await read(idle, 1)).toEqual([2])
    })
  })

  test('an event loop that is blocked past maxPollIntervalMs costs the session, and nothing buffered is delivered under it', async () => {
    const { start, fill } = await scene(target)
    await fill(5)
    const consumer = await start({
      sessionTimeoutMs: 3000,
      maxPollIntervalMs: 1000,
      commitIntervalMs: 60_000,
    })
    let losses = 0
    consumer.on('lost', () => losses++)
    expect(await read(consumer, 2)).toEqual([0, 1])
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3100)
    expect(await read(consumer, 1)).toEqual([0])
    expect(losses).toBeGreaterThan(0)
  })
})
