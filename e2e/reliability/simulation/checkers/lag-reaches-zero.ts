import { TOPIC } from '../scenario.ts'
import type { Evidence } from './evidence.ts'

/** Once the faults stop, no transaction stays open and the stored offsets pass every record and every retry. */
export function* lagReachesZero(evidence: Evidence): Iterable<string> {
  const { world, audiences, records, copies } = evidence
  for (const topic of world.cluster.topics()) {
    for (const { partition, lastStableOffset, endOffset } of world.cluster.topic(topic).partitions)
      if (lastStableOffset < endOffset) yield `A transaction is still open in ${topic}-${partition}`
  }
  const readable = [
    ...records.filter(({ removed }) => removed === null).map((record) => ({ ...record, topic: TOPIC })),
    ...copies.filter(({ deadLetter }) => !deadLetter),
  ]
  for (const audience of audiences) {
    const behind = readable.find(
      ({ topic, partition, offset }) => offset >= evidence.stored(audience, topic, partition),
    )
    if (behind) yield `${audience} has not committed ${behind.topic}-${behind.partition}@${behind.offset}`
  }
}
