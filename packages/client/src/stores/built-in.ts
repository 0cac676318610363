import type { OffsetStore } from './offset-store.ts'

const stores = new WeakSet<OffsetStore>()

/** Marks one of Tidemark's own stores, which keeps topic ids, takes every save, and has no other writer. */
export function builtIn(store: OffsetStore): OffsetStore {
  stores.add(store)
  return store
}

export function isBuiltIn(store: OffsetStore): boolean {
  return stores.has(store)
}
