import { expect, test } from 'vitest'
import type { OffsetStore, OpenOffsetStore } from '../offset-store.ts'
import { orders, storeContext, type TestContext } from './store-context.ts'

/** Opens a store for the length of `use`. */
export async function withStore<T>(
  store: OffsetStore,
  context: TestContext,
  use: (open: Required<OpenOffsetStore>) => T | Promise<T>,
): Promise<T> {
  const open = (await store.open(context)) as Required<OpenOffsetStore>
  try {
    return await use(open)
  } finally {
    await open.close()
  }
}

/** Registers the tests that every built-in store passes. `create` gives an empty store. */
export function testStoreContract(create: () => OffsetStore | Promise<OffsetStore>): void {
  test('resumes after a restart, with no position for a partition that was never saved', async () => {
    const store = await create()
    const saved = [orders(0, 0n), orders(1, 2n ** 63n - 1n)]
    await withStore(store, storeContext(), async (open) => {
      expect(await open.list()).toEqual([])
      await open.save(saved)
    })
    expect(
      await withStore(store, storeContext(), (open) => open.load([0, 1, 2].map((p) => orders(p)))),
    ).toEqual(saved)
  })

  test('keeps every field of a position, and none of the one before', async () => {
    const store = await create()
    const whole = {
      ...orders(0, 5n),
      leaderEpoch: 3,
      metadata: '~skip1:"\n\ud800é',
      clusterId: 'c',
      topicId: 't',
    }
    for (const position of [whole, { ...whole, topicId: 'u' }, orders(0, 5n)]) {
      await withStore(store, storeContext(), (open) => open.save([position]))
      expect(await withStore(store, storeContext(), (open) => open.list())).toEqual([position])
    }
  })

  test('keeps the position of a partition that vanishes and returns', async () => {
    const store = await create()
    await withStore(store, storeContext(), (open) => open.save([orders(0, 5n), orders(1, 7n)]))
    await withStore(store, storeContext({ topicIds: {} }), async (open) => {
      await open.load([orders(0)])
      await open.save([orders(0, 6n)])
    })
    const listed = await withStore(store, storeContext(), (open) => open.list())
    expect(listed.toSorted((a, b) => a.partition - b.partition)).toEqual([orders(0, 6n), orders(1, 7n)])
  })

  test('applies saves in the order made, so a rewind is not undone by one in flight', async () => {
    const store = await create()
    await withStore(
      store,
      storeContext(),
      (open) => void [90n, 100n, 3n].map((offset) => open.save([orders(0, offset)])),
    )
    expect(await withStore(store, storeContext(), (open) => open.list())).toEqual([orders(0, 3n)])
  })

  test('keeps groups apart', async () => {
    const store = await create()
    await withStore(store, storeContext(), (open) => open.save([orders(0, 5n)]))
    expect(await withStore(store, storeContext({ groupId: 'audit' }), (open) => open.list())).toEqual([])
  })

  test('lets a reader follow a running owner, and refuses its saves', async () => {
    const store = await create()
    await withStore(store, storeContext(), (owner) =>
      withStore(store, storeContext({ readOnly: true }), async (reader) => {
        await owner.save([orders(0, 8n)])
        await expect(reader.save([orders(0, 1n)])).rejects.toThrow(/read-only/)
        expect(await reader.list()).toEqual([orders(0, 8n)])
      }),
    )
  })

  test('refuses a whole save for one position that it could not read back', async () => {
    await withStore(await create(), storeContext(), async (open) => {
      for (const bad of [
        orders(1, -1n),
        orders(1, 2n ** 63n),
        orders(1.5),
        { ...orders(1), topic: '../x' },
      ]) {
        await expect(open.save([orders(0, 1n), bad])).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' })
      }
      expect(await open.list()).toEqual([])
    })
  })

  test('closes twice, and refuses use afterwards', async () => {
    const open = await withStore(await create(), storeContext(), (opened) => opened)
    await open.close()
    await expect(open.load([orders(0)])).rejects.toMatchObject({ code: 'CLOSED' })
  })
}
