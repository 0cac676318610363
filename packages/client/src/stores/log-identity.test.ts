import { readFileSync } from 'node:fs'
import { encodeSkipMap } from '@tidemark/shared'
import { describe, expect, test } from 'vitest'
import { temporaryFolder } from '../../../shared/src/testing/temporary-folder.ts'
import { copyOffsets } from './copy-offsets.ts'
import { fileOffsetStore } from './file-store.ts'
import { memoryOffsetStore } from './memory-store.ts'
import { openStore } from './open-store.ts'
import { offsetAndMetadata, ownStore } from './testing/own-stores.ts'
import { orders, storeContext } from './testing/store-context.ts'
import { withStore } from './testing/store-contract.ts'

const ids = { clusterId: 'MkU3OEVBNTcwNTJENDM2Qg', topicId: 'n1Ck4tPuQzWmx0bGq7Ue2A' }
const original = () => storeContext({ clusterId: ids.clusterId, topicIds: { orders: ids.topicId } })
const recreated = () => storeContext({ clusterId: ids.clusterId, topicIds: { orders: 'orders-2' } })
const fromTheStart = [{ ...orders(0, 0n), topicRecreated: true }]
const using = (store, context, use) => withStore({ open: () => openStore(store, context) }, context, use)
const load = (store, context) => using(store, context, (open) => open.load([orders(0)]))

async function holding(store, position = orders(0, 50n), context = original()) {
  await using(store, context, (open) => open.save([position]))
  return store
}

const stores = {
  memory: memoryOffsetStore,
  file: () => fileOffsetStore({ directory: temporaryFolder(), instanceId: 'a' }),
  'a wrapped built-in store': () => ({ ...memoryOffsetStore() }),
  'a table of whole positions': () => ownStore(),
  'a table of offsets and metadata': () => ownStore(offsetAndMetadata),
}

describe.each(Object.entries(stores))('%s', (_, create) => {
  test('gives a position back with its ids and no metadata of ours', async () => {
    expect(await load(await holding(create()), original())).toEqual([{ ...orders(0, 50n), ...ids }])
  })

  test.each([
    [recreated, /Offset 50 .* orders-0 belongs to an earlier topic/],
    [() => storeContext({ clusterId: 'other', topicIds: {} }), /another cluster \(id MkU3.*, now other\)/],
  ])('starts a position of another log at the earliest record (%#)', async (newContext, warning) => {
    const context = newContext()
    expect(await load(await holding(create()), context)).toEqual(fromTheStart)
    expect(context.warnings).toEqual([expect.stringMatching(warning)])
  })

  test('believes a position while the ids are unknown', async () => {
    const unknown = storeContext({ clusterId: null, topicIds: {} })
    expect(await load(await holding(create()), unknown)).toMatchObject([orders(0, 50n)])
  })

  test('does not take a late save for the old topic as progress in the new one', async () => {
    const store = await holding(create(), { ...orders(0, 60n), topicId: ids.topicId }, recreated())
    expect(await load(store, recreated())).toEqual(fromTheStart)
  })

  test('knows the topic of a position that has a skip map', async () => {
    const finished = [{ start: 52n, end: 54n }]
    const metadata = encodeSkipMap({ baseOffset: 50n, topicId: ids.topicId, leaderEpoch: 0, finished })
    const store = await holding(create(), { ...orders(0, 50n), metadata })
    expect(await load(store, original())).toMatchObject([{ nextOffset: 50n, metadata }])
    expect(await load(store, recreated())).toEqual(fromTheStart)
  })

  test.each(Object.entries(stores))('keeps the ids in a copy to %s', async (_, createTarget) => {
    const target = createTarget()
    await copyOffsets(await holding(create()), target, { groupId: 'billing' })
    expect(await load(target, original())).toEqual([{ ...orders(0, 50n), ...ids }])
    expect(await load(target, recreated())).toEqual(fromTheStart)
  })
})

test('reads and writes the version 1 mark', async () => {
  const metadata = readFileSync(new URL('./fixtures/log-mark-v1.txt', import.meta.url), 'utf8')
  const store = await holding(ownStore(offsetAndMetadata))
  expect([...store.rows.values()]).toEqual([{ ...orders(0, 50n), metadata }])
  expect(await load(store, original())).toEqual([{ ...orders(0, 50n), ...ids }])
})

test("a program's own metadata is stored as it is", async () => {
  const store = await holding(ownStore(), { ...orders(0, 50n), metadata: '{"batch":7}' })
  expect([...store.rows.values()]).toEqual([
    { ...orders(0, 50n), topicId: ids.topicId, metadata: '{"batch":7}' },
  ])
})

test('a row with no ids is believed', async () => {
  const store = ownStore()
  store.rows.set('billing/orders-0', { ...orders(0, 50n), metadata: '' })
  expect(await load(store, recreated())).toEqual([orders(0, 50n)])
})

test('the topic id that a handler stored counts, and not the mark beside it', async () => {
  const store = await holding(ownStore())
  Object.assign(store.rows.get('billing/orders-0'), { nextOffset: 3n, topicId: 'orders-2' })
  expect(await load(store, recreated())).toEqual([{ ...orders(0, 3n), topicId: 'orders-2' }])
})
