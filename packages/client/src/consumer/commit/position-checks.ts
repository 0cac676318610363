import type { Position, TopicPartition } from '@tidemark/shared'
import { invalidArgument, isOffset } from '@tidemark/shared'

/** The longest string that the protocol can carry. The broker's own limit is usually far lower. */
const MAX_METADATA_BYTES = 32_767

function isIndex(value: unknown): boolean {
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) < 2 ** 31
}

export function partitionProblem(place: TopicPartition): string | null {
  if (typeof place?.topic !== 'string') return '"topic" must be a string'
  return isIndex(place.partition) ? null : '"partition" must be a whole number from 0'
}

export function positionProblem(position: Position): string | null {
  const problem = partitionProblem(position)
  if (problem !== null) return problem
  const { nextOffset, leaderEpoch, metadata } = position
  if (nextOffset === undefined && 'offset' in position)
    return '"nextOffset" is missing; positionAfter(record) gives the position of a record'
  if (!isOffset(nextOffset)) return '"nextOffset" must be a bigint from 0'
  if (leaderEpoch !== undefined && !isIndex(leaderEpoch)) return '"leaderEpoch" must be a whole number from 0'
  if (metadata === undefined) return null
  const fits = typeof metadata === 'string' && Buffer.byteLength(metadata) <= MAX_METADATA_BYTES
  return fits ? null : `"metadata" must be a string of at most ${MAX_METADATA_BYTES} bytes`
}

/** Throws INVALID_ARGUMENT unless `items` is an array without a problem. `action` completes "Cannot …". */
export function checkEach<T>(
  action: string,
  items: readonly T[],
  problemOf: (item: T) => string | null,
): void {
  if (!Array.isArray(items)) throw invalidArgument(`Cannot ${action}: the argument must be an array`)
  for (const [index, item] of items.entries()) {
    const problem = problemOf(item)
    if (problem !== null) throw invalidArgument(`Cannot ${action}: at index ${index}, ${problem}`)
  }
}
