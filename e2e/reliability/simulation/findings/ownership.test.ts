// Bugs that the simulation, or reading for it, has found, each reduced to the steps that show it.
import { sleep } from '@tidemark/shared'
import { describe, expect, it } from 'vitest'
import { world } from '../../../../packages/client/src/consumer/testing/world.ts'

describe('ownership', () => {
  it("does not save a restart again over the next owner's position when its first save ends late", async () => {
    const w = await world()
    await w.fill(3)
    let row = { topic: 't', partition: 0, nextOffset: 2n, topicId: 'of-an-earlier-topic' }
    let hangs = 1
    const save = ([position]) => {
      row = position
      return hangs-- > 0 ? sleep(w.clock, 60_000) : undefined
    }
    const offsetStore = { open: () => ({ load: () => [row], save }) }
    await w.start({ offsetStore, maxPollIntervalMs: 1000 })
    await w.until(() => w.cluster.group('g').members().length === 0)
    const second = await w.start({ offsetStore, autoCommit: false })
    await w.read(second, 3)
    await w.run(second.commitSync())
    await w.clock.advance(70_000)
    expect(row.nextOffset).toBe(3n)
  })

  it('commits nothing for a recreated topic before the coordinator has assigned it (KIP-848)', async () => {
    const w = await world()
    const late = w.cluster.hold({ api: 'OffsetFetch', times: 1 }, 'after-apply')
    const client = w.client()
    const starting = client.pullConsumer({
      groupId: 'g',
      topics: ['t'],
      protocol: 'consumer',
      commitIntervalMs: 10,
    })
    await w.run(late.reached)
    await w.cluster.deleteTopic('t')
    await w.cluster.createTopic('t', 1)
    await w.run(client.admin.describeTopics(['t']))
    late.release()
    await w.run(starting)
    await w.until(() => w.committed() === 0n)
    expect(w.cluster.findings()).toEqual([])
  })
})
