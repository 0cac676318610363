// The broker's own dead letters, for a share group that has `errors.deadletterqueue.topic.name` (KIP-1191).
import { decodeRecords, encodeBatch, messageOf, partitionKey } from '@tidemark/shared'
import type { ClusterState } from '../cluster/cluster-state.ts'
import type { Partition, Topic } from '../cluster/topic.ts'
import type { Delivery } from './in-flight.ts'

/** Kafka's words, which readers of the topic may compare. */
const REASONS = {
  rejected: 'Offset rejected by client.',
  exhausted: 'Offset delivery count exceeded the threshold.',
} as const

export interface DeadLetter {
  readonly delivery: Delivery
  readonly reason: keyof typeof REASONS
}

/** As in Kafka, the records stay archived if their letters cannot be written. */
export function writeDeadLetters(
  cluster: ClusterState,
  groupId: string,
  source: Partition,
  letters: readonly DeadLetter[],
): void {
  const config = cluster.groupConfig(groupId)
  const name = config['errors.deadletterqueue.topic.name']
  if (letters.length === 0 || !name || cluster.config['share.version'] < 2) return
  try {
    const { partitions } = deadLetterTopic(cluster, name)
    const target = partitions[source.partition % partitions.length] as Partition
    const originalAt = originals(source)
    for (const { delivery, reason } of letters) {
      const original = config['errors.deadletterqueue.copy.record.enable']
        ? originalAt(delivery.offset)
        : null
      const headers = Object.entries({
        topic: source.topic,
        partition: source.partition,
        offset: delivery.offset,
        group: groupId,
        'delivery.count': delivery.count,
        message: REASONS[reason],
      }).map(([field, value]) => ({ key: `__dlq.errors.${field}`, value: String(value) }))
      const { key = null, value = null } = original ?? {}
      target.append(encodeBatch([{ key, value, headers, timestampMs: cluster.clock.now() }]))
    }
  } catch (err) {
    cluster.logger.warn(
      { err, groupId },
      `Share group ${groupId} archived records of ${partitionKey(source)} without dead letters: ${messageOf(err)}`,
    )
  }
}

function deadLetterTopic(cluster: ClusterState, name: string): Topic {
  const prefix = cluster.config['errors.deadletterqueue.topic.name.prefix'] ?? ''
  if (name.startsWith('__') || !name.startsWith(prefix))
    throw new Error(`the name "${name}" must start with "${prefix}", and not with "__"`)
  const topic = cluster.topics.get(name)
  if (topic?.overrides.get('errors.deadletterqueue.group.enable')?.trim().toLowerCase() === 'true')
    return topic
  if (topic !== undefined) throw new Error(`topic "${name}" needs errors.deadletterqueue.group.enable=true`)
  if (!cluster.config['errors.deadletterqueue.auto.create.topics.enable'])
    throw new Error(`topic "${name}" does not exist`)
  const overrides = new Map([
    ['errors.deadletterqueue.group.enable', 'true'],
    ['message.timestamp.type', 'CreateTime'],
  ])
  return cluster.createTopic({ name, overrides })
}

/** Finds records by offset, and decodes each batch once. */
function originals(
  source: Partition,
): (offset: bigint) => { key: Buffer | null; value: Buffer | null } | null {
  const known = new Map<bigint, { key: Buffer | null; value: Buffer | null }>()
  return (offset) => {
    const [batch] = known.has(offset) ? [] : source.log.batches(offset)
    for (const record of batch === undefined ? [] : decodeRecords(batch, source))
      known.set(record.offset, record)
    return known.get(offset) ?? null
  }
}
