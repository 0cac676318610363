// A position belongs to one reader: a whole group, or one broadcast instance.
//
//   The store's scope   A group's member                     Broadcast
//   'instance'          refused: partitions move             allowed
//   'process'           refused with startFrom 'latest'      allowed, for one consumer of a name at a time
//   'shared'            allowed                              needs an instanceId, which joins the name
import { isBuiltIn } from './built-in.ts'
import type { OffsetStore } from './offset-store.ts'
import { storeError } from './store-error.ts'

/** The options of a consumer that say whose positions it keeps, and where. */
export interface StoreReader {
  readonly groupId: string
  readonly instanceId?: string
  readonly mode?: 'cluster' | 'broadcast'
  readonly partitions?: readonly unknown[]
  readonly startFrom?: unknown
  readonly offsetStore?: OffsetStore
}

const SCOPES = ['instance', 'process', 'shared']
const READ_ALONE = `set mode: 'broadcast' or list "partitions", which keep the stored positions`

/** The names that running broadcast consumers of this process hold in each store. */
const claimed = new WeakMap<OffsetStore, Set<string>>()

/** Why these options would give a reader another's positions, or hide its own from it. */
export function storeConflict({
  offsetStore,
  mode,
  partitions,
  instanceId,
  startFrom,
}: StoreReader): string | null {
  const scope = offsetStore?.scope ?? 'shared'
  if (!SCOPES.includes(scope)) return `option "offsetStore.scope" must be 'instance', 'process' or 'shared'`
  if (mode === 'broadcast') return broadcastConflict(offsetStore, instanceId)
  if (partitions !== undefined) {
    return instanceId === undefined
      ? null
      : 'option "instanceId" has no effect with option "partitions", which joins no group'
  }
  if (scope === 'instance') {
    return (
      `option "offsetStore" belongs to one instance, but a group moves partitions to members that cannot read it. ` +
      `To read alone, ${READ_ALONE}. To share the work, move them to the broker with admin.migrateOffsets()`
    )
  }
  if (scope === 'process' && startFrom === 'latest') {
    return (
      `option "offsetStore" belongs to one process, so with startFrom 'latest' a partition that moves to another ` +
      `would skip records. To read alone, ${READ_ALONE}. To share the work, leave "offsetStore" out`
    )
  }
  return null
}

function broadcastConflict(store: OffsetStore | undefined, instanceId: string | undefined): string | null {
  if (store === undefined) {
    return `mode 'broadcast' needs option "offsetStore": fileOffsetStore() to resume after a restart, or memoryOffsetStore()`
  }
  const { scope = 'shared' } = store
  if (scope === 'instance' && instanceId !== undefined) {
    return `option "instanceId" has no effect with mode 'broadcast' and an "offsetStore" that belongs to one instance`
  }
  if (scope !== 'shared' || instanceId !== undefined) return null
  return (
    `mode 'broadcast' on a shared "offsetStore" needs option "instanceId", or instances would take each other's ` +
    `positions. If no other instance reads this groupId from the store, give the store scope: 'instance' instead, ` +
    'which keeps the stored positions'
  )
}

/**
 * With a store of the program's own and no automatic commits, it is the handler that stores offsets. One
 * offset can stand for the work done only while records come in order.
 */
export function handlerStoreConflict(
  options: StoreReader & { autoCommit?: boolean; ordering?: string; retry?: { whenExhausted?: string } },
): string | null {
  const { offsetStore, autoCommit, ordering = 'partition', retry, mode, partitions } = options
  if (offsetStore === undefined || isBuiltIn(offsetStore) || autoCommit !== false) return null
  const readsReplays =
    retry?.whenExhausted === 'dead-letter' && mode !== 'broadcast' && partitions === undefined
  if (ordering === 'partition' && !readsReplays) return null
  const cause =
    ordering === 'partition'
      ? 'dead letters, which are replayed'
      : `ordering '${ordering}', which handles records`
  return (
    `option "autoCommit" cannot be false with your own "offsetStore" and ${cause} out of order: an offset that ` +
    'a handler stores would hide earlier records. Leave "autoCommit" on, and give the consumer a ledger, ' +
    'as docs/exactly-once.md shows'
  )
}

/** The name to open `store` under. A broadcast consumer has it to itself until `release`. */
export function claimName(
  store: OffsetStore,
  { groupId, mode, instanceId }: StoreReader,
): { name: string; release(): void } {
  if (mode !== 'broadcast') return { name: groupId, release: () => undefined }
  // Stored positions are found by this name, so it can never change. The escapes keep it unambiguous.
  const name =
    instanceId === undefined ? groupId : `${groupId}@${instanceId.replace(/[%/@]/g, encodeURIComponent)}`
  const names = claimed.get(store) ?? new Set()
  if (names.has(name)) {
    const message = `Another broadcast consumer keeps its positions as '${name}' in this offset store`
    throw storeError(`${message}. Close it first, or give each its own instanceId.`, { groupId })
  }
  claimed.set(store, names.add(name))
  let held = true
  return {
    name,
    release(): void {
      if (held) names.delete(name)
      held = false
    },
  }
}
