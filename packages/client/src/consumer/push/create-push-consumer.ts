import { comparePartitions } from '@tidemark/shared'
import type { Cluster } from '../../cluster/cluster.ts'
import type { HandlerTimer } from '../../metrics/recorder.ts'
import { openRetryTopics } from '../../retry/retry-topics.ts'
import { tracingFor } from '../../telemetry/tracing.ts'
import { recordDeserializer } from '../api/deserialize.ts'
import { withJsonForm } from '../api/json-form.ts'
import type { ConsumerEngine } from '../engine/engine.ts'
import { EngineConsumer } from '../engine/engine-consumer.ts'
import { startConsumer } from '../engine/start-consumer.ts'
import type { TransactionOptions } from './exactly-once/options.ts'
import { Transactions } from './exactly-once/transactions.ts'
import { FAILURE_EVENTS } from './failure/failure-route.ts'
import { HandlerPipeline } from './handler-pipeline.ts'
import type {
  PartitionProgress,
  PushConsumer,
  PushConsumerEvents,
  PushConsumerMetrics,
} from './push-consumer.ts'
import { PushDelivery } from './push-delivery.ts'
import {
  type AnyPushOptions,
  type ExactlyOnceOptions,
  type PushConsumerOptions,
  pushSettings,
} from './push-options.ts'

class RunningPushConsumer extends EngineConsumer<PushConsumerEvents> implements PushConsumer {
  readonly #delivery: PushDelivery

  constructor(engine: ConsumerEngine, delivery: PushDelivery) {
    super(engine, false)
    this.#delivery = delivery
  }

  progress(): PartitionProgress[] {
    const { port, runs, stragglers, retryTopics } = this.#delivery
    const isOwn = ({ topic }: PartitionProgress): number => Number(retryTopics?.has(topic) ?? false)
    return [...runs.values()]
      .map(({ lease, running }) => ({
        topic: lease.topic,
        partition: lease.partition,
        committed: port.committedOffset(lease),
        watermark: lease.tracker.watermark,
        running: running + stragglers.of(lease).length,
        blockedBy: lease.tracker.lowestUnfinished,
      }))
      .filter((entry) => entry.blockedBy !== null || !isOwn(entry))
      .sort((a, b) => isOwn(a) - isOwn(b) || comparePartitions(a, b))
      .map(withJsonForm)
  }

  override metrics(): PushConsumerMetrics {
    const { counts, dispatcher, stragglers, runs } = this.#delivery
    const running = dispatcher.running + stragglers.running
    const unfinished = [...runs.keys()].reduce((sum, { tracker }) => sum + tracker.unfinished, 0)
    return Object.assign(super.metrics(), { handlers: { ...counts, running, unfinished } })
  }
}

export async function createPushConsumer<K, V>(
  cluster: Cluster,
  typedOptions: PushConsumerOptions<K, V> | ExactlyOnceOptions<K, V, never, never>,
): Promise<PushConsumer> {
  // The serdes are what make records a K and a V; everything below treats them as unknown.
  const options = typedOptions as AnyPushOptions
  const settings = pushSettings(options)
  const timer = cluster.metrics?.timeHandlers(cluster, options.groupId)
  const transactions =
    options.delivery === 'exactly-once'
      ? new Transactions(cluster, options as TransactionOptions<never, never>, options.instanceId)
      : null
  const pipeline = new HandlerPipeline(
    traced(cluster, timed(timer, withOutputs(transactions, options))),
    recordDeserializer(settings.consumer),
    cluster.clock,
  )
  const topics = await openRetryTopics(cluster, settings, options.retry)
  try {
    await transactions?.transactor.init(options.signal)
    return await startConsumer<PushDelivery, RunningPushConsumer>(
      cluster,
      settings.consumer,
      {
        events: FAILURE_EVENTS,
        delivery: (port) => new PushDelivery(port, settings, pipeline, topics, transactions),
        consumer(engine, delivery) {
          if (timer) void engine.lifecycle.finished.then(() => timer.close())
          return new RunningPushConsumer(engine, delivery)
        },
      },
      topics,
    )
  } catch (error) {
    await Promise.all([topics?.close(), transactions?.transactor.close()])
    throw error
  }
}

function timed(timer: HandlerTimer | undefined, options: AnyPushOptions): AnyPushOptions {
  if (timer === undefined) return options
  const { onRecord, onBatch } = options
  return {
    ...options,
    onRecord: onRecord && timer.around(onRecord, ({ topic }) => topic),
    onBatch: onBatch && timer.around(onBatch, ([first]) => first?.topic ?? ''),
  }
}

function withOutputs(transactions: Transactions | null, options: AnyPushOptions): AnyPushOptions {
  if (transactions === null) return options
  const { collector } = transactions
  const { onRecord, onBatch } = options
  return {
    ...options,
    onRecord: onRecord && collector.wrap(onRecord),
    onBatch: onBatch && collector.wrap(onBatch),
  }
}

function traced(cluster: Cluster, options: AnyPushOptions): AnyPushOptions {
  const tracing = tracingFor(cluster)
  if (tracing === null) return options
  const { onRecord, onBatch } = options
  return {
    ...options,
    onRecord:
      onRecord && ((record, context) => tracing.process([record], options, () => onRecord(record, context))),
    onBatch:
      onBatch && ((records, context) => tracing.process(records, options, () => onBatch(records, context))),
  }
}
