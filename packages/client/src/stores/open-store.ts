import { forStore, inPresentLog } from './log-identity.ts'
import type { OffsetStore, OffsetStoreContext, OpenOffsetStore } from './offset-store.ts'

/** Opens a store for a tool. Each position is saved with the ids of its log, and checked against them when read. */
export async function openStore(store: OffsetStore, context: OffsetStoreContext): Promise<OpenOffsetStore> {
  const open = await store.open(context)
  const list = open.list?.bind(open)
  return {
    load: async (partitions) => {
      const stored = await open.load(partitions.map(({ topic, partition }) => ({ topic, partition })))
      return stored.map((position) => inPresentLog(position, context))
    },
    list: list && (async () => (await list()).map((position) => inPresentLog(position, context))),
    save: (positions) => open.save(positions.map((position) => forStore(store, position, context))),
    close: () => open.close?.(),
  }
}
