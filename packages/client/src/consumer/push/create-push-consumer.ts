import { comparePartitions } from '@tidemark/shared'
import type { Cluster } from '../../cluster/cluster.ts'
import { openRetryTopics } from '../../retry/retry-topics.ts'
import { tracingFor } from '../../telemetry/tracing.ts'
import { ConsumerEngine } from '../engine/engine.ts'
import { EngineConsumer } from '../engine/engine-consumer.ts'
import { Dispatcher } from './dispatch/dispatcher.ts'
import { HandlerPipeline } from './handler-pipeline.ts'
import type {
  PartitionProgress,
  PushConsumer,
  PushConsumerEvents,
  PushConsumerMetrics,
} from './push-consumer.ts'
import { type AnyPushOptions, type PushConsumerOptions, pushSettings } from './push-options.ts'

class RunningPushConsumer extends EngineConsumer<PushConsumerEvents> implements PushConsumer {
  readonly #dispatcher: Dispatcher

  constructor(dispatcher: Dispatcher) {
    super(dispatcher.engine)
    this.#dispatcher = dispatcher
  }

  progress(): PartitionProgress[] {
    const { engine, runs } = this.#dispatcher
    const isOwn = ({ topic }: PartitionProgress): number => Number(engine.isOwnTopic(topic))
    return [...runs.values()]
      .map(({ lease, calls, intake }) => ({
        topic: lease.topic,
        partition: lease.partition,
        committed: engine.committedOffset(lease),
        watermark: intake.tracker.watermark,
        running: calls.length,
        blockedBy: intake.tracker.lowestUnfinished,
      }))
      .filter(({ topic, blockedBy }) => blockedBy !== null || !engine.isOwnTopic(topic))
      .sort((a, b) => isOwn(a) - isOwn(b) || comparePartitions(a, b))
  }

  override metrics(): PushConsumerMetrics {
    const { counts, running, runs } = this.#dispatcher
    const unfinished = [...runs.values()].reduce((sum, run) => sum + run.intake.tracker.unfinished, 0)
    return { ...super.metrics(), handlers: { ...counts, running, unfinished } }
  }
}

export async function createPushConsumer<K, V>(
  cluster: Cluster,
  typedOptions: PushConsumerOptions<K, V>,
): Promise<PushConsumer> {
  // The serdes are what make records a K and a V; everything below treats them as unknown.
  const options = typedOptions as AnyPushOptions
  const settings = pushSettings(options)
  const handlers = traced(cluster, options)
  const topics = await openRetryTopics(cluster, settings, options.retry)
  let unregister: (() => void) | undefined
  try {
    const engine = new ConsumerEngine(cluster, settings.consumer, topics)
    const pipeline = new HandlerPipeline(handlers, engine.deserialize, engine.clock)
    const dispatcher = new Dispatcher(engine, settings, pipeline, topics)
    const consumer = new RunningPushConsumer(dispatcher)
    unregister = cluster.register('consumer', () => dispatcher.clientClosing())
    void engine.finished.then(unregister)
    await engine.start(consumer, dispatcher)
    return consumer
  } catch (error) {
    unregister?.()
    await topics?.close()
    throw error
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
