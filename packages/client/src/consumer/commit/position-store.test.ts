import { describe, expect, test } from 'vitest'
import { range } from '../../../../shared/src/testing/numbers.ts'
import { memoryOffsetStore } from '../../stores/memory-store.ts'
import { neverBack, offsetAndMetadata, ownStore } from '../../stores/testing/own-stores.ts'
import { inWorld, orders } from '../push/testing/world.ts'
import { storePositions } from './position-store.ts'

const mode = 'broadcast'

async function readAll({ consume, until }, options, expected) {
  const consumer = await consume(options)
  await until(() => expect(consumer.seen).toEqual(expected))
  await consumer.close()
}

async function recreate({ cluster }, count) {
  await cluster.deleteTopic('orders')
  await cluster.createTopic('orders', 1)
  await cluster.append(
    'orders',
    range(0, count).map((n) => ({ value: `${n}` })),
  )
}

describe('a topic that is recreated', () => {
  test.each([ownStore(), ownStore(offsetAndMetadata), memoryOffsetStore()])(
    'while the consumer is down is read from its start, once (%#)',
    inWorld(async (world, offsetStore) => {
      await world.produce(3)
      await readAll(world, { offsetStore }, [0, 1, 2])
      await recreate(world, 5)
      expect(await world.client.admin.committed('billing', { store: offsetStore })).toEqual([])
      await readAll(world, { offsetStore }, range(0, 5))
      await world.cluster.append('orders', [{ value: 'more' }])
      await readAll(world, { offsetStore }, [5])
    }),
  )

  test(
    'cannot be given an offset of its predecessor',
    inWorld(async (world) => {
      const { admin } = world.client
      const store = ownStore(offsetAndMetadata)
      await admin.setOffsets('billing', [{ ...orders, nextOffset: 2n }], { store })
      const old = await admin.committed('billing', { store })
      expect(old).toEqual([{ ...orders, nextOffset: 2n, topicId: expect.any(String) }])
      await recreate(world, 5)
      for (const target of [store, 'broker'])
        await expect(admin.setOffsets('billing', old, { store: target })).rejects.toThrow(/an earlier topic/)
    }),
  )
})

test(
  'the mark in a store reaches neither committed() nor the broker',
  inWorld(async ({ client, produce, consume, until }) => {
    await produce(3)
    const offsetStore = ownStore(offsetAndMetadata)
    const consumer = await consume({ offsetStore })
    await until(() => expect(offsetStore.rows.get('billing/orders-0').metadata).toMatch(/^~log1:/))
    await until(() => expect(consumer.progress()[0].committed).toBe(3n))
    const [position] = await consumer.committed([orders])
    await consumer.close()
    await client.admin.migrateOffsets('billing', { from: offsetStore, to: 'broker' })
    expect(position).toEqual({ ...orders, nextOffset: 3n, topicId: expect.any(String) })
    expect(await client.admin.committed('billing')).toEqual([{ ...orders, nextOffset: 3n }])
  }),
)

test(
  'null stands for a field that a stored position lacks',
  inWorld(async (world) => {
    await world.produce(3)
    const offsetStore = ownStore()
    offsetStore.rows.set('billing/orders-0', {
      ...orders,
      nextOffset: 1n,
      leaderEpoch: null,
      topicId: null,
      metadata: null,
    })
    await readAll(world, { offsetStore }, [1, 2])
  }),
)

describe('broadcast on a shared store', () => {
  test(
    'resumes each instance from its own position',
    inWorld(async (world) => {
      const offsetStore = ownStore()
      await world.produce(2)
      await readAll(world, { mode, offsetStore, instanceId: 'b' }, [0, 1])
      await world.produce(3)
      await readAll(world, { mode, offsetStore, instanceId: 'a' }, range(0, 5))
      await readAll(world, { mode, offsetStore, instanceId: 'b' }, [2, 3, 4])
      expect([...offsetStore.rows.keys()]).toEqual(['billing@b/orders-0', 'billing@a/orders-0'])
    }),
  )

  test(
    "resumes from positions stored under the group's name, in place or once copied",
    inWorld(async (world) => {
      const { admin } = world.client
      const store = ownStore()
      store.rows.set('billing/orders-0', { ...orders, nextOffset: 2n })
      await world.produce(4)
      await admin.setOffsets('billing@a', await admin.committed('billing', { store }), { store })
      await readAll(world, { mode, offsetStore: store, instanceId: 'a' }, [2, 3])
      await readAll(world, { mode, offsetStore: { ...store, scope: 'instance' } }, [2, 3])
    }),
  )

  test(
    'refuses a second reader of a name until the first has closed',
    inWorld(async ({ consume }) => {
      const options = { mode, offsetStore: memoryOffsetStore() }
      const first = await consume(options)
      await expect(consume(options)).rejects.toThrow(/give each its own instanceId/)
      await consume({ ...options, instanceId: 'b' })
      await first.close()
      await consume(options)
    }),
  )

  test(
    'frees the name of a reader that failed to start or has stopped',
    inWorld(async ({ produce, consume }) => {
      await produce(1)
      const store = ownStore()
      let opened = 0
      const open = (context) => (opened++ === 0 ? Promise.reject(new Error('down')) : store.open(context))
      const options = { mode, offsetStore: { open }, instanceId: 'a' }
      await expect(consume(options)).rejects.toThrow(/down/)
      const failing = await consume({ ...options, onRecord: () => Promise.reject(new Error('boom')) })
      await expect(failing.closed).rejects.toMatchObject({ code: 'HANDLER_FAILED' })
      await consume(options)
    }),
  )
})

test.each(
  [
    [undefined, undefined],
    [neverBack, 'POSITION_NOT_REPLACED'],
  ].map(([keep, code]) => ({ keep, code })),
)(
  'a commit that goes back is read back ($code)',
  inWorld(async ({ client }, { keep, code }) => {
    const options = {
      groupId: 'billing',
      partitions: [orders],
      offsetStore: ownStore(keep),
      autoCommit: false,
    }
    await client.producer().sendMany(range(0, 5).map((n) => ({ ...orders, value: `${n}` })))
    await client.admin.setOffsets('billing', [{ ...orders, nextOffset: 5n }], { store: options.offsetStore })
    const consumer = await client.pullConsumer(options)
    const outcome = await consumer.commitSync([{ ...orders, nextOffset: 2n }]).catch((error) => error)
    expect(outcome?.code).toBe(code)
    await consumer.close().catch(() => undefined)
  }),
)

describe('a restart below what a handler has stored', () => {
  const at = (nextOffset, topicId = 'first') => ({ ...orders, nextOffset, topicId })
  const cluster = { metadata: { clusterId: null, topic: () => undefined } }

  async function restart(keep, position) {
    const store = ownStore(keep)
    const positions = await storePositions(cluster, { groupId: 'billing' }, store)
    store.rows.set('billing/orders-0', at(50n))
    await positions.save([position], null, new Map(), new Set(['orders-0']))
    return store.rows.get('billing/orders-0')
  }

  test.each([
    ['a truncation', neverBack, at(20n)],
    ['a recreation', neverBack, at(0n, 'second')],
    ['a recreation', ({ nextOffset }, row) => ({ ...row, nextOffset }), at(0n, 'second')],
  ])('fails after %s if the store keeps its old position (%#)', async (_, keep, position) => {
    await expect(restart(keep, position)).rejects.toMatchObject({ code: 'POSITION_NOT_REPLACED', ...orders })
  })

  test("is saved again if a former owner's save lands on it", async () => {
    const late = [at(51n)]
    expect(await restart((position) => late.pop() ?? position, at(20n))).toMatchObject(at(20n))
  })
})
