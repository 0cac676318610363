/**
 * Broker settings, in Kafka's property names and over Kafka's defaults, under which a new cluster of three nodes
 * runs every case. They suit a cluster made for the run, and nothing else: offsets last one minute.
 */
export const CONFORMANCE_BROKER_CONFIG: Readonly<Record<string, number>> = Object.freeze({
  'offsets.retention.minutes': 1,
  'offsets.retention.check.interval.ms': 1000,
  'offsets.topic.num.partitions': 7,
  'group.initial.rebalance.delay.ms': 2000,
  'group.min.session.timeout.ms': 1000,
  'group.max.size': 4,
  'group.consumer.heartbeat.interval.ms': 500,
  'group.consumer.min.heartbeat.interval.ms': 500,
  'group.consumer.session.timeout.ms': 15_000,
  'group.consumer.min.session.timeout.ms': 15_000,
  'group.share.assignment.interval.ms': 0,
  'group.share.heartbeat.interval.ms': 500,
  'group.share.min.heartbeat.interval.ms': 500,
  'group.share.min.session.timeout.ms': 2000,
  'group.share.min.record.lock.duration.ms': 1000,
  'share.coordinator.state.topic.num.partitions': 3,
  'log.cleaner.backoff.ms': 500,
  'transaction.abort.timed.out.transaction.cleanup.interval.ms': 1000,
  'transaction.state.log.num.partitions': 3,
})
