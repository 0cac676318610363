// The periodic work on logs: retention, compaction and forgetting idle producers.
import { KafkaError } from '@tidemark/shared'
import { compact, needsCompaction } from '../log/compaction.ts'
import { retainedFrom } from '../log/retention.ts'
import type { ClusterState } from './cluster-state.ts'
import type { Topic } from './topic.ts'

export function startLogUpkeep(cluster: ClusterState): void {
  const { clock, config } = cluster
  clock.every(config['log.retention.check.interval.ms'], () => {
    for (const partition of cluster.partitions()) {
      const policy = partition.parent.config
      if (policy.deletes) partition.deleteBefore(retainedFrom(partition.log, policy, clock.now()))
    }
  })
  clock.every(config['producer.id.expiration.check.interval.ms'], () => {
    for (const { log } of cluster.partitions())
      log.producers.expire(clock.now() - config['producer.id.expiration.ms'])
  })
  if (!config['log.cleaner.enable']) return
  clock.every(config['log.cleaner.backoff.ms'], () => {
    for (const { config: policy, partitions } of cluster.topics.values()) {
      if (!policy.compacts) continue
      for (const { log } of partitions)
        if (needsCompaction(log, policy, clock.now())) compact(log, policy, clock.now())
    }
  })
}

/** Rolls each partition's active segment and cleans the log, however little is dirty. Returns how many records went. */
export function compactTopic(cluster: ClusterState, topic: Topic): number {
  if (!topic.config.compacts) {
    throw new KafkaError(
      'INVALID_ARGUMENT',
      `Topic "${topic.name}" is not compacted: give it the config { 'cleanup.policy': 'compact' } first`,
    )
  }
  const nowMs = cluster.clock.now()
  let removed = 0
  for (const { log } of topic.partitions) {
    log.roll(nowMs)
    removed += compact(log, topic.config, nowMs)
  }
  return removed
}
