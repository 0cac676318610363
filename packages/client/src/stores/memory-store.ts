import { builtIn } from './built-in.ts'
import type { OffsetStore } from './offset-store.ts'
import { type Entries, PositionTable } from './position-table.ts'
import { serialStore } from './serial-store.ts'

/** Keeps positions for as long as the returned object lives. Consumers of one group that share it share them. */
export function memoryOffsetStore(): OffsetStore {
  const groups = new Map<string, Entries>()
  return builtIn({
    scope: 'process',
    open(context) {
      const entries: Entries = groups.get(context.groupId) ?? new Map()
      groups.set(context.groupId, entries)
      const table = new PositionTable(entries, context)
      return serialStore(context, {
        load: (partitions) => table.load(partitions),
        save: (positions) => table.save(positions, async () => undefined),
        list: () => table.list(),
        close: () => undefined,
      })
    },
  })
}
