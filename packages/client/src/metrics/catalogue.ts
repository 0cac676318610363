// Every metric, under the name that each system's conventions give it. docs/metrics.md lists the same.
import type { ConsumerHealth, ConsumerMetrics } from '../consumer/api/consumer.ts'
import type { PushConsumerMetrics } from '../consumer/push/push-consumer.ts'
import type { ProducerMetrics } from '../producer/ledger.ts'

export type LabelName = 'client_id' | 'group' | 'topic' | 'partition' | 'outcome' | 'cause'
export type Labels = Readonly<Partial<Record<LabelName, string>>>

export interface Metric {
  readonly prometheus: string
  readonly openTelemetry: string
  /** In OpenTelemetry's notation. */
  readonly unit: string
  readonly help: string
  readonly labels: readonly LabelName[]
}

export interface Point {
  readonly labels: Labels
  readonly value: number
}

/** A metric whose value is read when it is collected, so that it costs nothing in between. */
export interface ObservedMetric<Reading = never> extends Metric {
  /** Counters and amounts add up over the consumers or producers that share their labels. Of levels, the highest counts. */
  readonly kind: 'counter' | 'amount' | 'level'
  read(reading: Reading): readonly Point[]
}

export interface ConsumerReading extends ConsumerMetrics, Partial<Pick<PushConsumerMetrics, 'handlers'>> {
  readonly health: ConsumerHealth
}

/** In seconds. Up to ten they are those of OpenTelemetry's messaging conventions. */
export const DURATION_BOUNDS: readonly number[] = [
  0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10, 30, 60, 300,
]

const OUTCOMES = {
  succeeded: 'succeeded',
  filtered: 'filtered',
  duplicates: 'duplicate',
  retried: 'retried',
  skipped: 'skipped',
  deadLettered: 'dead_lettered',
} as const

const OF_GROUP: readonly LabelName[] = ['client_id', 'group']
const OF_PARTITION: readonly LabelName[] = [...OF_GROUP, 'topic', 'partition']

function one(value: number | undefined): Point[] {
  return value === undefined ? [] : [{ labels: {}, value }]
}

function at(place: { topic: string; partition: number }, value: number, more: Labels = {}): Point {
  return { labels: { topic: place.topic, partition: String(place.partition), ...more }, value }
}

export const CONSUMER_METRICS: readonly ObservedMetric<ConsumerReading>[] = [
  {
    prometheus: 'tidemark_consumer_lag_records',
    openTelemetry: 'tidemark.consumer.lag',
    unit: '{message}',
    help: "The distance from a partition's oldest unfinished record to the end of its log at the last fetch",
    kind: 'level',
    labels: OF_PARTITION,
    read: ({ partitions }) => partitions.flatMap((it) => (it.lag === null ? [] : at(it, Number(it.lag)))),
  },
  {
    prometheus: 'tidemark_consumer_record_age_seconds',
    openTelemetry: 'tidemark.consumer.record.age',
    unit: 's',
    help: "The age of a partition's oldest unfinished record, or 0 if there is none",
    kind: 'level',
    labels: OF_PARTITION,
    read: ({ partitions }) =>
      partitions.flatMap((it) => (it.recordAgeMs === null ? [] : at(it, it.recordAgeMs / 1000))),
  },
  {
    prometheus: 'tidemark_consumer_stalled',
    openTelemetry: 'tidemark.consumer.stalled',
    unit: '1',
    help: '1 for a partition that has work waiting and does not advance',
    kind: 'level',
    labels: [...OF_PARTITION, 'cause'],
    read: ({ health }) => health.stalls.map((stall) => at(stall, 1, { cause: stall.cause })),
  },
  {
    prometheus: 'tidemark_consumer_unhealthy',
    openTelemetry: 'tidemark.consumer.unhealthy',
    unit: '{consumer}',
    help: 'How many consumers are stalled, or have lost their membership',
    kind: 'amount',
    labels: OF_GROUP,
    read: ({ health }) => one(Number(health.state === 'stalled' || health.state === 'lost')),
  },
  {
    prometheus: 'tidemark_consumer_fatal_errors_total',
    openTelemetry: 'tidemark.consumer.fatal_errors',
    unit: '{error}',
    help: 'Consumers that an error has stopped',
    kind: 'counter',
    labels: OF_GROUP,
    read: ({ health }) => one(Number(health.state === 'failed')),
  },
  {
    prometheus: 'tidemark_consumer_records_total',
    openTelemetry: 'messaging.client.consumed.messages',
    unit: '{message}',
    help: 'Records that were read for the program',
    kind: 'counter',
    labels: OF_GROUP,
    read: ({ records }) => one(records),
  },
  {
    prometheus: 'tidemark_consumer_read_bytes_total',
    openTelemetry: 'tidemark.consumer.read',
    unit: 'By',
    help: 'The size of the records that were read, after decompression',
    kind: 'counter',
    labels: OF_GROUP,
    read: ({ bytes }) => one(bytes),
  },
  {
    prometheus: 'tidemark_consumer_commits_total',
    openTelemetry: 'tidemark.consumer.commits',
    unit: '{commit}',
    help: 'Commits that were stored',
    kind: 'counter',
    labels: OF_GROUP,
    read: ({ commits }) => one(commits),
  },
  {
    prometheus: 'tidemark_consumer_commit_failures_total',
    openTelemetry: 'tidemark.consumer.commit.failures',
    unit: '{commit}',
    help: 'Commits that failed',
    kind: 'counter',
    labels: OF_GROUP,
    read: ({ failedCommits }) => one(failedCommits),
  },
  {
    prometheus: 'tidemark_consumer_rebalances_total',
    openTelemetry: 'tidemark.consumer.rebalances',
    unit: '{rebalance}',
    help: 'Assignments that the group gave, the first one included',
    kind: 'counter',
    labels: OF_GROUP,
    read: ({ rebalances }) => one(rebalances),
  },
  {
    prometheus: 'tidemark_consumer_buffered_bytes',
    openTelemetry: 'tidemark.consumer.buffered',
    unit: 'By',
    help: 'What counts against maxBufferedBytes',
    kind: 'amount',
    labels: OF_GROUP,
    read: ({ bufferedBytes }) => one(bufferedBytes),
  },
  {
    prometheus: 'tidemark_consumer_handled_records_total',
    openTelemetry: 'tidemark.consumer.handled.messages',
    unit: '{message}',
    help: "What became of a push consumer's records",
    kind: 'counter',
    labels: [...OF_GROUP, 'outcome'],
    read: ({ handlers }) =>
      Object.entries(OUTCOMES).flatMap(([count, outcome]) =>
        handlers ? { labels: { outcome }, value: handlers[count as keyof typeof OUTCOMES] } : [],
      ),
  },
  {
    prometheus: 'tidemark_consumer_handler_failures_total',
    openTelemetry: 'tidemark.consumer.handler.failures',
    unit: '{message}',
    help: 'Deliveries of a record that failed',
    kind: 'counter',
    labels: OF_GROUP,
    read: ({ handlers }) => one(handlers?.failed),
  },
  {
    prometheus: 'tidemark_consumer_handler_timeouts_total',
    openTelemetry: 'tidemark.consumer.handler.timeouts',
    unit: '{call}',
    help: 'Calls of the handler that ran out of time',
    kind: 'counter',
    labels: OF_GROUP,
    read: ({ handlers }) => one(handlers?.timedOut),
  },
  {
    prometheus: 'tidemark_consumer_running_handlers',
    openTelemetry: 'tidemark.consumer.handler.running',
    unit: '{call}',
    help: 'Calls of the handler that have not ended',
    kind: 'amount',
    labels: OF_GROUP,
    read: ({ handlers }) => one(handlers?.running),
  },
]

export const PRODUCER_METRICS: readonly ObservedMetric<ProducerMetrics>[] = [
  {
    prometheus: 'tidemark_producer_failed_records_total',
    openTelemetry: 'tidemark.producer.failed.messages',
    unit: '{message}',
    help: 'Records whose send was rejected',
    kind: 'counter',
    labels: ['client_id'],
    read: ({ recordsFailed }) => one(recordsFailed),
  },
  {
    prometheus: 'tidemark_producer_sent_bytes_total',
    openTelemetry: 'tidemark.producer.sent',
    unit: 'By',
    help: 'The size of the acknowledged batches, after compression',
    kind: 'counter',
    labels: ['client_id'],
    read: ({ bytesSent }) => one(bytesSent),
  },
  {
    prometheus: 'tidemark_producer_retries_total',
    openTelemetry: 'tidemark.producer.retries',
    unit: '{batch}',
    help: 'How often a batch was sent again',
    kind: 'counter',
    labels: ['client_id'],
    read: ({ retries }) => one(retries),
  },
  {
    prometheus: 'tidemark_producer_buffered_bytes',
    openTelemetry: 'tidemark.producer.buffered',
    unit: 'By',
    help: 'The size of the unacknowledged batches, before compression',
    kind: 'amount',
    labels: ['client_id'],
    read: ({ bufferedBytes }) => one(bufferedBytes),
  },
  {
    prometheus: 'tidemark_producer_waiting_records',
    openTelemetry: 'tidemark.producer.waiting.messages',
    unit: '{message}',
    help: 'Records that are not in a batch yet',
    kind: 'amount',
    labels: ['client_id'],
    read: ({ waitingRecords }) => one(waitingRecords),
  },
]

export const OBSERVED_METRICS: readonly ObservedMetric[] = [...CONSUMER_METRICS, ...PRODUCER_METRICS]

export const HANDLER_DURATION: Metric = {
  prometheus: 'tidemark_consumer_handler_duration_seconds',
  openTelemetry: 'messaging.process.duration',
  unit: 's',
  help: "How long a call of a push consumer's handler took",
  labels: [...OF_GROUP, 'topic'],
}

export const SENT_RECORDS: Metric = {
  prometheus: 'tidemark_producer_sent_records_total',
  openTelemetry: 'messaging.client.sent.messages',
  unit: '{message}',
  help: 'Records that were sent to a broker',
  labels: ['client_id', 'topic'],
}

export const SEND_DURATION: Metric = {
  prometheus: 'tidemark_producer_send_duration_seconds',
  openTelemetry: 'messaging.client.operation.duration',
  unit: 's',
  help: "The time from the send of a batch's first record until the batch was stored or given up",
  labels: ['client_id', 'topic'],
}
