import { ZERO_UUID } from '@tidemark/shared'
import { describe, expect, test } from 'vitest'
import { memoryOffsetStore } from './memory-store.ts'
import { orders, storeContext } from './testing/store-context.ts'
import { testStoreContract, withStore } from './testing/store-contract.ts'

describe('memoryOffsetStore', () => testStoreContract(memoryOffsetStore))

const fromTheStart = [{ ...orders(0, 0n), topicRecreated: true }]
const load = (store, context) => withStore(store, context, (open) => open.load([orders(0)]))

async function storeAt50() {
  const store = memoryOffsetStore()
  await withStore(store, storeContext(), (open) =>
    open.save([{ ...orders(0, 50n), leaderEpoch: 0, metadata: 'm' }]),
  )
  return store
}

test.each([
  [{ topicIds: { orders: 'orders-2' } }, /Offset 50 .* orders-0 belongs to an earlier topic/],
  [{ clusterId: 'cluster-2' }, /another cluster \(id cluster-1, now cluster-2\)/],
])(
  'a position from another log starts at the earliest record, with a warning (%#)',
  async (change, warning) => {
    const context = storeContext(change)
    expect(await load(await storeAt50(), context)).toEqual(fromTheStart)
    expect(context.warnings).toEqual([expect.stringMatching(warning)])
  },
)

test.each([null, ZERO_UUID])(
  'the unknown id %s matches any, and does not erase the stored one',
  async (id) => {
    const store = await storeAt50()
    const context = storeContext({ topicIds: { orders: id }, clusterId: null })
    expect(await load(store, context)).toEqual([{ ...orders(0, 50n), leaderEpoch: 0, metadata: 'm' }])
    await withStore(store, context, (open) => open.save([orders(0, 60n)]))
    expect(await load(store, storeContext({ topicIds: { orders: 'orders-2' } }))).toEqual(fromTheStart)
  },
)

test('a topic recreated under a running consumer does not inherit its progress', async () => {
  const context = storeContext()
  await withStore(await storeAt50(), context, async (open) => {
    await open.load([orders(0)])
    context.topicIds.orders = 'orders-2'
    await open.save([orders(0, 60n)])
    expect(await open.load([orders(0)])).toEqual(fromTheStart)
    await open.save([orders(0, 4n)])
    expect(await open.load([orders(0)])).toEqual([orders(0, 4n)])
  })
})

test('changing a saved or a loaded object does not change the store', async () => {
  await withStore(memoryOffsetStore(), storeContext(), async (open) => {
    const position = orders(0, 5n)
    await open.save([position])
    position.nextOffset = 6n
    for (const loaded of await open.list()) loaded.nextOffset = 7n
    expect(await open.list()).toEqual([orders(0, 5n)])
  })
})
