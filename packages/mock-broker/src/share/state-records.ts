// The records of `__share_group_state`, in Kafka's formats, and the state that they add up to.
import {
  decodePrefixed,
  encodePrefixed,
  higherOffset,
  lowerOffset,
  type ShareSnapshotKey,
  ShareSnapshotRecord,
  type ShareSnapshotValue,
  type ShareSnapshotValueStateBatch,
  ShareUpdateRecord,
  type ShareUpdateValue,
} from '@tidemark/shared'

/** One share group's view of one partition. */
export type SharePartitionId = ShareSnapshotKey
export type StoredState = ShareSnapshotValue
/** Offsets that have the same state and delivery count. */
export type StoredRun = ShareSnapshotValueStateBatch

/** The start offset of a partition that the group has not read yet. */
export const NO_START = -1n

export interface StateRecord {
  readonly key: Buffer
  readonly value: Buffer | null
}

/** Kafka hashes this text to choose the partition of `__share_group_state`. */
export function shareKey({ groupId, topicId, partition }: SharePartitionId): string {
  return `${groupId}:${topicId}:${partition}`
}

/** A snapshot replaces all that is known of the partition, and a null one deletes it. */
export function snapshotRecord(id: SharePartitionId, state: StoredState | null): StateRecord {
  const { key, value, id: type } = ShareSnapshotRecord
  return { key: encodePrefixed(key, id, 0, type), value: state && encodePrefixed(value, state, 0) }
}

export function updateRecord(id: SharePartitionId, update: ShareUpdateValue): StateRecord {
  const { key, value, id: type } = ShareUpdateRecord
  return { key: encodePrefixed(key, id, 0, type), value: encodePrefixed(value, update, 0) }
}

/** The partition that a record is about, and its state after the record. Undefined if it has none. */
export function applyRecord(
  { key, value }: StateRecord,
  stateOf: (id: SharePartitionId) => StoredState | undefined,
): [id: SharePartitionId, state: StoredState | undefined] {
  const { prefix: type, message: id } = decodePrefixed(ShareSnapshotRecord.key, key)
  if (value === null) return [id, undefined]
  if (type === ShareSnapshotRecord.id) return [id, decodePrefixed(ShareSnapshotRecord.value, value).message]
  const former = stateOf(id)
  if (former === undefined || type !== ShareUpdateRecord.id) return [id, former]
  const update = decodePrefixed(ShareUpdateRecord.value, value).message
  const stateBatches = overlay(former.stateBatches, update.stateBatches, update.startOffset)
  return [id, { ...former, ...update, stateBatches }]
}

/** Adds a run at the end of `runs`, as part of the last one if it continues it. */
export function appendRun(runs: StoredRun[], run: StoredRun): void {
  const last = runs[runs.length - 1]
  const continues =
    last?.lastOffset === run.firstOffset - 1n &&
    last.deliveryState === run.deliveryState &&
    last.deliveryCount === run.deliveryCount
  if (continues) last.lastOffset = run.lastOffset
  else runs.push({ ...run })
}

/** Both lists are in order. Where they overlap `newer` wins, and what lies below `startOffset` goes. */
function overlay(older: readonly StoredRun[], newer: readonly StoredRun[], startOffset: bigint): StoredRun[] {
  const merged: StoredRun[] = []
  let nextOffset = startOffset
  const take = (run: StoredRun, lastOffset: bigint): void => {
    const firstOffset = higherOffset(run.firstOffset, nextOffset)
    if (firstOffset > lastOffset) return
    appendRun(merged, { ...run, firstOffset, lastOffset })
    nextOffset = lastOffset + 1n
  }
  let at = 0
  for (const run of newer) {
    for (let old = older[at]; old !== undefined && old.firstOffset < run.firstOffset; old = older[++at]) {
      take(old, lowerOffset(old.lastOffset, run.firstOffset - 1n))
      if (old.lastOffset > run.lastOffset) break
    }
    take(run, run.lastOffset)
  }
  for (const old of older.slice(at)) take(old, old.lastOffset)
  return merged
}
