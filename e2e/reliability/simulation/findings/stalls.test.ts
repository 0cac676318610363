// Bugs that the simulation, or reading for it, has found, each reduced to the steps that show it.
import { createClient } from '@tidemark/client'
import { silentLogger } from '@tidemark/shared'
import { describe, expect, it } from 'vitest'
import { consume, world } from '../../../../packages/client/src/consumer/testing/world.ts'
import { SimulatedProcess } from '../world/process.ts'

describe('stalls', () => {
  it('names a partition that is not fetched because a stalled one fills the buffer', async () => {
    const w = await world({ topics: { t: 2 } })
    await w.fill(500, 0)
    const consumer = await w.start({ maxBufferedBytes: 1000, stallTimeoutMs: 2000 })
    await w.read(consumer, 1)
    await w.clock.advance(5000)
    expect(consumer.health().stalls.map(({ cause }) => cause)).toEqual(['program', 'memory'])
  })

  it('reports a silent leader while other partitions keep the buffer full', async () => {
    const w = await world({ nodes: 2, topics: { t: 2 } })
    for (const partition of [0, 1]) await w.cluster.moveLeader('t', partition, partition + 1)
    const consumer = await w.start({ maxBufferedBytes: 1000, stallTimeoutMs: 2000 })
    const frozen = w.cluster.hold({ api: 'Fetch', node: 2 })
    await w.run(frozen.reached)
    await w.fill(500, 0)
    for (let step = 0; step < 10; step++) {
      await w.read(consumer, 1)
      await w.clock.advance(500)
    }
    expect(consumer.health().stalls).toMatchObject([{ partition: 1, cause: 'fetch' }])
  })

  it('assigns a partition that was added while the static leader was down', async () => {
    const w = await world()
    const first = await w.start({ instanceId: 'only' })
    await w.run(first.close())
    await w.cluster.addPartitions('t')
    await w.fill(1, 1)
    const second = await w.start({ instanceId: 'only' })
    expect(await w.read(second, 1)).toMatchObject([{ partition: 1 }])
  })

  it('rejoins when a stall overtakes an at-most-once commit to an outside store', async () => {
    const w = await world({ topics: { t: 2 } })
    const process = new SimulatedProcess('sleeper', w.runtime, w.runtime.random)
    const client = createClient({
      brokers: w.cluster.brokers,
      runtime: process.runtime,
      logger: silentLogger,
    })
    const consumer = await w.run(
      client.pushConsumer({
        groupId: 'g',
        topics: ['t'],
        sessionTimeoutMs: 3000,
        delivery: 'at-most-once',
        offsetStore: { open: () => ({ load: () => [], save: () => process.sleep(200) }) },
        onRecord: () => undefined,
      }),
    )
    // The second partition's commit waits behind the first's.
    for (const partition of [0, 1]) {
      await w.fill(1, partition)
      await w.clock.advance(50)
    }
    process.stall(5000)
    await w.clock.advance(10_000)
    const { state } = consumer.health()
    await w.run(client.close())
    expect(state).toBe('consuming')
  })

  it('commits again after a commit that timed out has landed late', async () => {
    const w = await world()
    const seen = consume(await w.start({ commitIntervalMs: 1000 }))
    await w.clock.advance(3000)
    const late = w.cluster.hold({ api: 'OffsetCommit', times: 1 })
    await w.fill(2)
    await w.until(() => late.hits === 1)
    await w.fill(2)
    await w.until(() => seen.length === 4 && w.committed() === 4n)
    late.release()
    await w.until(() => w.committed() === 2n)
    await w.clock.advance(2000)
    expect(w.committed()).toBe(4n)
  })
})
