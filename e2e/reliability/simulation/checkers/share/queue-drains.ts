import { partitionKey } from '@tidemark/shared'
import { GROUP } from '../../scenario.ts'
import type { Evidence } from '../evidence.ts'

/** Once the faults stop, the broker has every record as finished. Its stored start offset may stay before a hole. */
export function* queueDrains({ world: { cluster }, records }: Evidence): Iterable<string> {
  const group = cluster.group(GROUP)
  const seen = new Map<string, { start: bigint; finished: Set<bigint> }>()
  for (const record of records) {
    const { id, topic, partition, offset, removed } = record
    if (removed !== null) continue
    const known = seen.get(partitionKey(record)) ?? {
      start: group.committed(topic, partition) ?? 0n,
      finished: new Set(
        group
          .deliveries(topic, partition)
          .flatMap((each) => (each.state === 'acknowledged' || each.state === 'archived' ? each.offset : [])),
      ),
    }
    seen.set(partitionKey(record), known)
    if (offset >= known.start && !known.finished.has(offset)) yield `The broker still waits for ${id}`
  }
}
