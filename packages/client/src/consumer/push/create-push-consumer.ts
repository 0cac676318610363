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
import { keepTidy, type OpenLedger, onceInLedger } from './exactly-once/ledger.ts'
import { Transactions } from './exactly-once/transactions.ts'
import { FAILURE_EVENTS } from './failure/failure-route.ts'
import { HandlerPipeline } from './handler-pipeline.ts'
import { DEFAULT_TIMEOUT_MS } from './progress/running-calls.ts'
import type {
  PartitionProgress,
  PushConsumer,
  PushConsumerEvents,
  PushConsumerMetrics,
} from './push-consumer.ts'
import { PushDelivery } from './push-delivery.ts'
import { type AnyPushOptions, type PushConsumerOptions, pushSettings } from './push-options.ts'
import { WorkerPool } from './workers/worker-pool.ts'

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
  typedOptions: PushConsumerOptions<K, V>,
): Promise<PushConsumer> {
  // The serdes are what make records a K and a V; everything below treats them as unknown.
  const options = typedOptions as AnyPushOptions
  const settings = pushSettings(options)
  const { groupId, transactionalId, handlerTimeoutMs = DEFAULT_TIMEOUT_MS } = options
  const transactions =
    transactionalId === undefined
      ? null
      : new Transactions(cluster, { ...options, transactionalId }, options.instanceId)
  const topics = await openRetryTopics(cluster, settings, options.retry)
  let ledger: OpenLedger<unknown> | undefined
  let workers: WorkerPool | undefined
  try {
    workers = options.workers && new WorkerPool(options.workers, transactions !== null, cluster.logger)
    await workers?.check()
    await transactions?.transactor.init(options.signal)
    ledger = await options.ledger?.open({ groupId, handlerTimeoutMs, logger: cluster.logger })
    const timer = cluster.metrics?.timeHandlers(cluster, groupId)
    const own = workers ? { ...options, onRecord: workers.handle } : withLedger(ledger, options)
    const handlers = traced(cluster, timed(timer, withOutputs(transactions, own)))
    const pipeline = new HandlerPipeline(handlers, recordDeserializer(settings.consumer), cluster.clock)
    return await startConsumer<PushDelivery, RunningPushConsumer>(
      cluster,
      settings.consumer,
      {
        events: FAILURE_EVENTS,
        delivery: (port) => new PushDelivery(port, settings, pipeline, topics, transactions),
        consumer(engine, delivery) {
          const { finished } = engine.lifecycle
          const consumer = new RunningPushConsumer(engine, delivery)
          if (timer) void finished.then(() => timer.close())
          if (ledger) keepTidy(cluster, ledger, consumer, finished)
          void finished.then(() => workers?.close())
          ledger = undefined
          return consumer
        },
      },
      topics,
    )
  } catch (error) {
    ledger?.close?.()
    await Promise.all([topics?.close(), transactions?.transactor.close(), workers?.close()])
    throw error
  }
}

function withLedger(ledger: OpenLedger<unknown> | undefined, options: AnyPushOptions): AnyPushOptions {
  const { groupId, onRecord } = options
  return ledger && onRecord ? { ...options, onRecord: onceInLedger(ledger, groupId, onRecord) } : options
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
