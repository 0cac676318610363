import { KafkaError, oneAtATime, type Position } from '@tidemark/shared'
import type { OffsetStoreContext, OpenOffsetStore } from './offset-store.ts'
import { storeError } from './store-error.ts'

/**
 * Gives a built-in store the behaviour that they share: calls run one at a time in the order made, a
 * read-only opening refuses to save, and `close` is repeatable and ends all use.
 */
export function serialStore(context: OffsetStoreContext, store: Required<OpenOffsetStore>): OpenOffsetStore {
  const { groupId } = context
  const enqueue = oneAtATime()
  let closing: Promise<void> | null = null
  function inTurn<T>(call: () => T | Promise<T>): Promise<T> {
    if (closing)
      return Promise.reject(new KafkaError('CLOSED', `The offset store of group '${groupId}' is closed`))
    return enqueue(call)
  }
  function save(positions: readonly Position[]): void | Promise<void> {
    if (context.readOnly)
      throw storeError(`The offset store of group '${groupId}' is open read-only`, { groupId })
    return store.save(positions)
  }
  return {
    load: (partitions) => inTurn(() => store.load(partitions)),
    save: (positions) => inTurn(() => save(positions)),
    list: () => inTurn(() => store.list()),
    close: () => (closing ??= inTurn(() => store.close())),
  }
}
