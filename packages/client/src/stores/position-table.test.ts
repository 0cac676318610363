import { describe, expect, test } from 'vitest'
import { memoryOffsetStore } from './memory-store.ts'
import { orders, storeContext } from './testing/store-context.ts'
import { testStoreContract, withStore } from './testing/store-contract.ts'

describe('memoryOffsetStore', () => testStoreContract(memoryOffsetStore))

test('changing a saved or a loaded object does not change the store', async () => {
  await withStore(memoryOffsetStore(), storeContext(), async (open) => {
    const position = orders(0, 5n)
    await open.save([position])
    position.nextOffset = 6n
    for (const loaded of await open.list()) loaded.nextOffset = 7n
    expect(await open.list()).toEqual([orders(0, 5n)])
  })
})
