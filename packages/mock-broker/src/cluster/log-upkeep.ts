// The periodic work on logs: retention, compaction and forgetting idle producers.
import { KafkaError } from '@tidemark/shared'
import { compact, needsCompaction } from '../log/compaction.ts'
import { retainedFrom } from '../log/retention.ts'
import type { ClusterState } from './cluster-state.ts'
import type { Topic } from './topic.ts'

export function startLogUpkeep(cluster: ClusterState): void {
  const { clock, config, settings } = cluster
  clock.every(config['log.retention.check.interval.ms'], () => {
    for (const partition of cluster.partitions()) {
      const policy = partition.config
      if (!policy.deletes) continue
      const offset = retainedFrom(partition.log, policy, clock.now())
      if (offset === partition.log.endOffset) partition.log.roll(clock.now())
      partition.deleteBefore(offset)
    }
  })
  clock.every(config['producer.id.expiration.check.interval.ms'], () => {
    for (const { log, leader } of cluster.partitions())
      log.producers.expire(clock.now() - settings.broker(leader)['producer.id.expiration.ms'])
  })
  if (config['log.cleaner.enable']) startCleaner(cluster)
}

/** One cleaner serves all nodes, as often as the most eager of them asks. */
function startCleaner(cluster: ClusterState): void {
  const { clock, settings } = cluster
  const backoffMs = (): number =>
    Math.max(1, Math.min(...cluster.nodes.map(({ id }) => settings.broker(id)['log.cleaner.backoff.ms'])))
  const clean = (): void => {
    for (const { log, config } of cluster.partitions())
      if (config.compacts && needsCompaction(log, config, clock.now())) compact(log, config, clock.now())
  }
  let intervalMs = backoffMs()
  let timer = clock.every(intervalMs, clean)
  settings.brokersChanged.on(() => {
    if (intervalMs === backoffMs()) return
    timer.cancel()
    intervalMs = backoffMs()
    timer = clock.every(intervalMs, clean)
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
