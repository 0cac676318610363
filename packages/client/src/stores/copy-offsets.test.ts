import { expect, test } from 'vitest'
import { copyOffsets } from './copy-offsets.ts'
import { memoryOffsetStore } from './memory-store.ts'
import { orders, storeContext } from './testing/store-context.ts'
import { withStore } from './testing/store-contract.ts'

const groupId = 'billing'
const marked = { ...orders(0, 5n), leaderEpoch: 2, metadata: 'm' }
const refund = { topic: 'refunds', partition: 0, nextOffset: 1n }
const list = (store) => withStore(store, storeContext(), (open) => open.list())

async function holding(...positions) {
  const store = memoryOffsetStore()
  await withStore(store, storeContext(), (open) => open.save(positions))
  return store
}

test('copies every position, also backwards, and leaves the rest alone', async () => {
  const [from, to] = [await holding(refund, marked), await holding(orders(0, 9n), orders(1, 3n))]
  expect(await copyOffsets(from, to, { groupId })).toEqual([
    { ...marked, previous: 9n },
    { ...refund, previous: null },
  ])
  expect(await list(to)).toEqual([marked, orders(1, 3n), refund])
  expect(await list(from)).toEqual([refund, marked])
})

test('a dry run reports the chosen topics and writes nothing', async () => {
  const to = await holding()
  const report = await copyOffsets(await holding(marked, refund), to, {
    groupId,
    dryRun: true,
    topics: ['refunds'],
  })
  expect(report).toEqual([{ ...refund, previous: null }])
  expect(await list(to)).toEqual([])
})

test('a target that drops the save fails the copy, and is closed', async () => {
  let closed = false
  const to = { open: () => ({ load: () => [], save() {}, close: () => (closed = true) }) }
  await expect(copyOffsets(await holding(marked), to, { groupId })).rejects.toThrow(
    /orders-0, but the target holds nothing/,
  )
  expect(closed).toBe(true)
  await expect(copyOffsets(to, await holding(), { groupId })).rejects.toThrow(/has no list\(\)/)
})

test('needs only a group id, and a misspelt dry run writes nothing', async () => {
  const [from, to] = [await holding(refund), await holding()]
  await expect(copyOffsets(from, to, { groupId, dryrun: true })).rejects.toThrow(/"dryrun" is not known/)
  expect(await copyOffsets(from, to, { groupId })).toEqual([{ ...refund, previous: null }])
})
