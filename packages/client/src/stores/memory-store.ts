import { builtIn } from './built-in.ts'
import type { OffsetStore } from './offset-store.ts'
import { PositionTable } from './position-table.ts'
import { serialStore } from './serial-store.ts'

/** Keeps positions for as long as the returned object lives. Members of one group that share it share them. */
export function memoryOffsetStore(): OffsetStore {
  const groups = new Map<string, PositionTable>()
  return builtIn({
    scope: 'process',
    open(context) {
      const table = groups.get(context.groupId) ?? new PositionTable()
      groups.set(context.groupId, table)
      return serialStore(context, {
        load: (partitions) => table.load(partitions),
        save: (positions) => table.save(positions),
        list: () => table.list(),
        close: () => undefined,
      })
    },
  })
}
