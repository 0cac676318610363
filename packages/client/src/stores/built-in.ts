import type { OffsetStore } from './offset-store.ts'

const stores = new WeakSet<OffsetStore>()

/** Marks one of Tidemark's own stores, which keeps every field, goes back when told to, and is written by no handler. */
export function builtIn(store: OffsetStore): OffsetStore {
  stores.add(store)
  return store
}

export function isBuiltIn(store: OffsetStore): boolean {
  return stores.has(store)
}
