import { isOffset, KafkaError, partitionKey, topicNameProblem } from '@tidemark/shared'
import * as v from 'valibot'
import type { Entry } from './log-identity.ts'

/** Reads an offset in plain decimal digits. Anything else, or one past int64, gives `null`. */
export function parseOffset(text: string): bigint | null {
  return /^\d{1,19}$/.test(text) && isOffset(BigInt(text)) ? BigInt(text) : null
}

const integer = v.pipe(v.number(), v.safeInteger())

/** An entry as JSON holds it. */
export const entrySchema: v.GenericSchema<unknown, Entry> = v.object({
  topic: v.string(),
  partition: v.pipe(integer, v.minValue(0)),
  nextOffset: v.pipe(v.string(), v.transform(parseOffset), v.bigint()),
  leaderEpoch: v.optional(integer),
  metadata: v.optional(v.string()),
  clusterId: v.optional(v.string()),
  topicId: v.optional(v.string()),
})

/** Refuses, before anything is written, a position that a store could not read back. */
export function checkPositions(positions: readonly Entry[]): void {
  for (const position of positions) {
    const problem = problemOf(position)
    if (problem) throw new KafkaError('INVALID_ARGUMENT', `Cannot save ${partitionKey(position)}: ${problem}`)
  }
}

function problemOf({ topic, partition, nextOffset, leaderEpoch, ...rest }: Entry): string | null {
  const badName = typeof topic === 'string' ? topicNameProblem(topic) : 'it is not a string'
  if (badName) return `the topic's name is not legal, as ${badName}`
  if (!Number.isSafeInteger(partition) || partition < 0) return 'partition must be an integer from 0'
  if (!isOffset(nextOffset)) {
    return 'nextOffset must be a bigint from 0 to 2^63 - 1'
  }
  if (!Number.isSafeInteger(leaderEpoch ?? 0)) return 'leaderEpoch must be an integer'
  const notText = (['metadata', 'topicId', 'clusterId'] as const).find(
    (name) => typeof (rest[name] ?? '') !== 'string',
  )
  return notText ? `${notText} must be a string` : null
}
