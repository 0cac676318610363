import { isOffset, KafkaError, type Position, partitionKey, topicNameProblem } from '@tidemark/shared'

/** Reads an offset in plain decimal digits. Anything else, or one past int64, gives `null`. */
export function parseOffset(text: string): bigint | null {
  return /^\d{1,19}$/.test(text) && isOffset(BigInt(text)) ? BigInt(text) : null
}

/** Refuses, before anything is written, a position that a store could not read back. */
export function checkPositions(positions: readonly Position[]): void {
  for (const position of positions) {
    const problem = problemOf(position)
    if (problem) throw new KafkaError('INVALID_ARGUMENT', `Cannot save ${partitionKey(position)}: ${problem}`)
  }
}

function problemOf({ topic, partition, nextOffset, leaderEpoch, metadata }: Position): string | null {
  const badName = typeof topic === 'string' ? topicNameProblem(topic) : 'it is not a string'
  if (badName) return `the topic's name is not legal, as ${badName}`
  if (!Number.isSafeInteger(partition) || partition < 0) return 'partition must be an integer from 0'
  if (!isOffset(nextOffset)) {
    return 'nextOffset must be a bigint from 0 to 2^63 - 1'
  }
  if (!Number.isSafeInteger(leaderEpoch ?? 0)) return 'leaderEpoch must be an integer'
  return typeof (metadata ?? '') === 'string' ? null : 'metadata must be a string'
}
