import { isTransactional } from '../scenario.ts'
import { passedBy } from './commits-follow-work.ts'
import type { Evidence } from './evidence.ts'

/** Once the faults stop, no transaction stays open and the stored offsets pass every record and every retry. */
export function* lagReachesZero(evidence: Evidence): Iterable<string> {
  const { audiences, records, copies } = evidence
  yield* noTransactionIsOpen(evidence)
  const readable = [
    // A record that gets no transaction is committed only with a later one.
    ...records.filter((record) =>
      isTransactional(evidence.scenario) ? evidence.needsOutput(record) : record.removed === null,
    ),
    ...copies.filter(({ deadLetter }) => !deadLetter),
  ]
  for (const audience of audiences) {
    const behind = readable.find(({ topic, partition, offset }) => {
      const stored = evidence.stored(audience, topic, partition)
      if (stored === null) return true
      // A transaction cannot store the end of work that needs none, so its skip map may be the last word.
      const isMapped = isTransactional(evidence.scenario) && passedBy(stored)({ offset, sinceEpoch: -1 })
      return offset >= stored.nextOffset && !isMapped
    })
    if (behind) yield `${audience} has not committed ${behind.topic}-${behind.partition}@${behind.offset}`
  }
}

export function* noTransactionIsOpen({ world }: Evidence): Iterable<string> {
  for (const topic of world.cluster.topics()) {
    for (const { partition, lastStableOffset, endOffset } of world.cluster.topic(topic).partitions)
      if (lastStableOffset < endOffset) yield `A transaction is still open in ${topic}-${partition}`
  }
}
