// A group's total lag, worked out in the same way for the list and for the group's own page.
import { groupByTopic, type Position, type TopicPartition } from '@tidemark/shared'
import type { LogEnds } from './partition-view.ts'
import type { GroupLag } from './view.ts'

/** By topic, and then by partition. A partition whose ends could not be read has none. */
export type Logs = ReadonlyMap<string, readonly (LogEnds | undefined)[]>

export interface MeasuredLag extends GroupLag {
  /** Whether a log that the group has a commit in could not be read, so that the total has dropped for no good reason. */
  interrupted: boolean
}

/** Whether the name is one that a push consumer of this group gives to a retry or dead-letter topic. */
export function isCopyTopic(groupId: string, topic: string): boolean {
  const stem = /^(.+)\.(?:dlq|retry\.\d+)$/.exec(topic)?.[1]
  return stem !== undefined && (stem === groupId || /[-.][0-9a-f]{16}$/.test(stem))
}

/** Covers every partition of the topics in which the group has a commit or an assignment. */
export function groupLag(
  groupId: string,
  commits: readonly Position[],
  assigned: readonly TopicPartition[],
  logs: Logs,
): MeasuredLag {
  let lag: bigint | null = null
  let unknownPartitions = 0
  let interrupted = false
  for (const [topic, places] of groupByTopic<TopicPartition & Partial<Position>>([...assigned, ...commits])) {
    if (isCopyTopic(groupId, topic)) continue
    const ends = logs.get(topic) ?? []
    const offsets: (bigint | undefined)[] = []
    for (const { partition, nextOffset } of places) offsets[partition] = nextOffset
    for (let partition = 0; partition < Math.max(ends.length, offsets.length); partition++) {
      const [log, offset] = [ends[partition], offsets[partition]]
      if (log !== undefined && offset !== undefined && offset <= log.end) lag = (lag ?? 0n) + log.end - offset
      else if (log === undefined || offset !== undefined || log.start < log.end) unknownPartitions++
      interrupted ||= log === undefined && offset !== undefined
    }
  }
  return { lag: lag?.toString() ?? null, unknownPartitions, interrupted }
}
