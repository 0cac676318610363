// Watches a consumer's positions against the broker's logs, and asks it for its health when one has stood still.
import type { Consumer, TopicPartition } from '@tidemark/client'
import { partitionKey } from '@tidemark/shared'
import { TIMES } from '../scenario.ts'
import type { Instance } from '../world/service.ts'

export const EVERY_MS = 250
/** A fetch may stay silent for just less than a stall, and its record then hang. One more look has to see that. */
const OVERDUE_MS = TIMES.fetchWaitMs + 2 * TIMES.stallMs + 2 * EVERY_MS

interface Notes {
  leaseOf(place: TopicPartition): string
  /** The offset of the partition's first record on which the program's work has not ended. */
  atWork(place: TopicPartition): bigint | null
}

export async function probe(instance: Instance, consumer: Consumer, notes: Notes): Promise<void> {
  const { world, process } = instance
  const { history, cluster, archive, runtime, scenario } = world
  let marks = new Map<string, { state: string; sinceMs: number }>()
  while (instance.controls !== null) {
    const dueMs = runtime.clock.monotonic() + EVERY_MS
    await process.sleep(EVERY_MS)
    const atMs = runtime.clock.monotonic()
    // A process that was frozen could not say anything.
    const before = atMs > dueMs + 1 ? undefined : marks
    marks = new Map()
    for (const place of consumer.metrics().partitions) {
      const { topic, partition, nextOffset, paused } = place
      const topicId = archive.topicId(topic)
      const log = topicId === null ? undefined : cluster.topic(topic).partitions[partition]
      if (log === undefined || paused) continue
      const key = partitionKey(place)
      // A pull consumer's position is past the records in hand.
      const inHand = scenario.program.kind === 'push' ? null : notes.atWork(place)
      if (inHand === null && (nextOffset ?? -1n) >= log.lastStableOffset) continue
      const state = [topicId, notes.leaseOf(place), nextOffset, inHand].join()
      const last = before?.get(key)
      const sinceMs = last?.state === state ? last.sinceMs : atMs
      marks.set(key, { state, sinceMs })
      if (atMs - sinceMs < OVERDUE_MS) continue
      // The log is read first, since `health()` itself logs what it finds.
      const warnings = history.stallWarnings.filter((line) => line.process === process.name)
      const health = consumer.health()
      history.standstills.push({ process: process.name, key, sinceMs, atMs, warnings, health })
      for (const stall of health.stalls)
        if (partitionKey(stall) === key) history.count(`stall by ${stall.cause}`)
    }
  }
}
