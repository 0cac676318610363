import { type PartitionLag, totalLag } from '@tidemark/client'
import { partitionKey } from '@tidemark/shared'
import type { GroupStatus, PartitionView } from './view.ts'

/** Adds what only the records can tell. `work` comes from a reading of its own, which may be a little older. */
export function withWork(status: GroupStatus, work: readonly PartitionLag[] | null): GroupStatus {
  const rows = new Map(work?.map((row) => [partitionKey(row), row]))
  const partitions = status.partitions.map((each) => timed(each, rows.get(partitionKey(each))))
  const sources = partitions.filter(({ isCopy }) => !isCopy)
  const left = sources.flatMap((each) => (each.left === null ? [] : BigInt(each.left)))
  const ages = sources.flatMap(({ ageMs }) => ageMs ?? [])
  const total = work && totalLag(work)
  return {
    ...status,
    partitions,
    work: {
      left: left.length === 0 ? null : String(left.reduce((sum, count) => sum + count)),
      ageMs: ages.length === 0 ? null : ages.reduce((most, ageMs) => Math.max(most, ageMs)),
      untimedPartitions: left.length - ages.length,
      retries: total?.retries?.toString() ?? null,
      deadLetters: total?.deadLetters?.toString() ?? null,
    },
  }
}

function timed(view: PartitionView, row: PartitionLag | undefined): PartitionView {
  if (view.left === null) return view
  if (view.left === '0') return { ...view, ageMs: 0 }
  if (row === undefined) return view
  // Only the broker knows how much a share group has finished above its start offset.
  if (row.sharedBy && row.remaining !== null && row.remaining < BigInt(view.left))
    return { ...view, left: String(row.remaining), ageMs: row.timeLagMs }
  // What is left can be a transaction's marker, which is no work.
  const unchanged = String(row.committed) === view.committed && String(row.logEnd) === view.logEnd
  if (unchanged && row.remaining === 0n) return { ...view, left: '0', blockedBy: null, ageMs: 0 }
  return { ...view, ageMs: row.remaining === 0n ? null : row.timeLagMs }
}
