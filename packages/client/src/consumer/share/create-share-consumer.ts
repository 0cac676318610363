import { abortedError, invalidOption, KafkaError } from '@tidemark/shared'
import { within } from '../../async/signals.ts'
import { asKafkaError } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import { closedError } from '../../network/connection-pool.ts'
import { RetryTopics } from '../../retry/retry-topics.ts'
import type { ConsumerMetrics } from '../api/consumer.ts'
import { Subscription } from '../group/subscription.ts'
import { requireShareGroups, settleGroup } from './group-settings.ts'
import { HandlerOutlet } from './handler-outlet.ts'
import type { Outlet, OutletPort } from './outlet.ts'
import { PollOutlet } from './poll-outlet.ts'
import { Replays } from './replays.ts'
import { RunningShareConsumer, RunningSharePullConsumer } from './running-share-consumer.ts'
import type { ShareConsumer, ShareConsumerEvents, SharePullConsumer } from './share-consumer.ts'
import { ShareEngine, type ShareParts } from './share-engine.ts'
import { ShareLifecycle } from './share-lifecycle.ts'
import {
  type ShareConsumerOptions,
  type ShareOptions,
  type ShareSettings,
  shareSettings,
} from './share-options.ts'
import { storeStarts } from './start-offsets.ts'

export function createShareConsumer<K, V>(
  cluster: Cluster,
  typedOptions: ShareConsumerOptions<K, V>,
): Promise<ShareConsumer> {
  // The serdes are what make records a K and a V; everything below treats them as unknown.
  const options = typedOptions as ShareConsumerOptions<unknown, unknown>
  const settings = shareSettings('shareConsumer', options)
  return start(cluster, settings, (port) => new HandlerOutlet(port, options), RunningShareConsumer)
}

export async function createSharePullConsumer<K, V>(
  cluster: Cluster,
  options: ShareOptions<K, V>,
): Promise<SharePullConsumer<K | null, V | null>> {
  const settings = shareSettings('sharePullConsumer', options)
  const consumer = await start(cluster, settings, (port) => new PollOutlet(port), RunningSharePullConsumer)
  return consumer as SharePullConsumer<K | null, V | null>
}

/** Resolves once the consumer is joined and assigned. Otherwise it releases everything and rejects. */
async function start<O extends Outlet, C extends ShareConsumer>(
  cluster: Cluster,
  settings: ShareSettings,
  outlet: (port: OutletPort) => O,
  Consumer: new (engine: ShareEngine<O>) => C,
): Promise<C> {
  const { signal, startTimeoutMs, groupId } = settings
  const lifecycle = new ShareLifecycle(cluster, settings)
  for (const [name, listener] of Object.entries(settings.on ?? {})) {
    if (!lifecycle.events.has(name)) throw invalidOption(settings.owner, `option "on.${name}" is not known`)
    if (listener !== undefined) lifecycle.events.on(name as keyof ShareConsumerEvents, listener as () => void)
  }
  let engine: ShareEngine<O> | undefined
  let consumer: C | undefined
  await within(cluster.clock, startTimeoutMs, [signal, lifecycle.closing], async (deadline) => {
    try {
      lifecycle.onClose(cluster.register('consumer', () => consumer?.close() ?? lifecycle.close()))
      const parts = await prepare(lifecycle, deadline, () => engine?.reassign())
      deadline.throwIfAborted()
      engine = new ShareEngine(parts, outlet)
      await engine.join(deadline)
    } catch (error) {
      if (!deadline.aborted) lifecycle.fail(asKafkaError(error))
    }
    if (deadline.aborted) lifecycle.fail(signal?.aborted ? abortedError(signal) : timedOut(settings, engine))
  })
  if (engine === undefined || lifecycle.closing.aborted) {
    await lifecycle.finished
    throw lifecycle.failure ?? closedError('consumer')
  }
  const running = new Consumer(engine)
  consumer = running
  engine.run()
  const measured = { health: () => running.health(), metrics: () => asConsumerMetrics(running) }
  cluster.metrics?.watchConsumer(cluster, groupId, measured, lifecycle.finished)
  return running
}

/** A mistyped topic, an old broker or a missing right is reported before anything is created. */
async function prepare(
  lifecycle: ShareLifecycle,
  signal: AbortSignal,
  onChange: () => void,
): Promise<ShareParts> {
  const { cluster, settings } = lifecycle
  const chosen = [settings.topics].flat()
  const names = [...new Set(chosen.filter((entry) => typeof entry === 'string'))]
  const patterns = chosen.filter((entry) => typeof entry !== 'string')
  await cluster.requireTopics(names, { signal })
  await requireShareGroups(lifecycle, signal)
  const group = await settleGroup(lifecycle, signal)
  signal.throwIfAborted()
  const topics = new RetryTopics(
    cluster,
    { consumer: settings, retry: settings.policy },
    settings.retry ?? {},
  )
  const replays = new Replays(lifecycle, topics, group.startsAtEarliest)
  const subscription = new Subscription(cluster, { names, patterns, own: replays })
  lifecycle.onClose(() => topics.close())
  lifecycle.closing.addEventListener('abort', () => subscription.stop())
  if (settings.policy.whenExhausted === 'dead-letter') await topics.prepare(signal)
  await subscription.start(signal, onChange)
  if (!group.startsAtEarliest) {
    const sources =
      group.start === 'latest' ? subscription.topics().filter((topic) => !replays.has(topic)) : []
    const starts = sources.map((topic) => ({ topic, at: 'latest' as const }))
    await storeStarts(lifecycle, [...starts, { topic: replays.name, at: 'earliest' }], signal)
  }
  await replays.watch(signal, onChange)
  return { lifecycle, subscription, group, topics, replays }
}

/** An acknowledgement is a share consumer's commit. */
function asConsumerMetrics(consumer: ShareConsumer): ConsumerMetrics {
  const metrics = consumer.metrics()
  const { acknowledged: commits, failedAcknowledgements: failedCommits } = metrics
  return { ...metrics, commits, failedCommits, lag: 0n, partitions: [] }
}

function timedOut({ groupId, startTimeoutMs }: ShareSettings, engine: ShareEngine | undefined): KafkaError {
  const cause = engine?.startError ?? undefined
  const step =
    engine === undefined
      ? 'prepare its group'
      : engine.membership.joined
        ? 'get partitions'
        : 'join its group'
  const message = `The consumer of share group "${groupId}" could not ${step} within ${startTimeoutMs} ms`
  return new KafkaError('TIMED_OUT', cause ? `${message}. ${cause.message}` : message, {
    cause,
    groupId,
    retriable: true,
  })
}
