import { abortedError, invalidOption, KafkaError } from '@tidemark/shared'
import { abortable, within } from '../../async/signals.ts'
import { asKafkaError } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import { closedError } from '../../network/connection-pool.ts'
import type { Consumer, ConsumerEvents } from '../api/consumer.ts'
import type { ConsumerSettings } from '../api/consumer-options.ts'
import { brokerPositions, type PositionStore, storePositions } from '../commit/position-store.ts'
import { type OwnTopics, Subscription } from '../group/subscription.ts'
import type { Delivery } from '../partition/delivery.ts'
import { ConsumerEngine, type ConsumerKind } from './engine.ts'
import { Lifecycle } from './lifecycle.ts'
import { StartPoints } from './start-points.ts'

/** Resolves once the consumer is joined, assigned and positioned. Otherwise it releases everything and rejects. */
export async function startConsumer<D extends Delivery, C extends Consumer>(
  cluster: Cluster,
  settings: ConsumerSettings,
  kind: ConsumerKind<D, C>,
  ownTopics: OwnTopics | null = null,
): Promise<C> {
  const { signal, startTimeoutMs } = settings
  const lifecycle = new Lifecycle(cluster, settings)
  listen(lifecycle, kind.events ?? [])
  const subscription = subscribe(cluster, settings, ownTopics)
  const startPoints = new StartPoints(lifecycle, subscription, ownTopics)
  let engine: ConsumerEngine | undefined
  await within(cluster.clock, startTimeoutMs, [signal, lifecycle.closing], async (deadline) => {
    try {
      lifecycle.onClose(cluster.register('consumer', () => engine?.closeWithClient() ?? lifecycle.close()))
      lifecycle.closing.addEventListener('abort', () => subscription.stop())
      await subscription.start(deadline, () => engine?.metadataChanged())
      subscription.require(settings.partitions ?? [])
      const store = await openStore(lifecycle, (opened) => startPoints.survey(opened, deadline), deadline)
      engine = new ConsumerEngine({ lifecycle, subscription, store, startPoints }, kind)
      await engine.join(deadline)
    } catch (error) {
      if (!deadline.aborted) lifecycle.fail(asKafkaError(error))
    }
    if (deadline.aborted)
      lifecycle.fail(signal?.aborted ? abortedError(signal) : timedOut(settings, engine, startPoints))
  })
  if (engine === undefined || lifecycle.closing.aborted) {
    await lifecycle.finished
    throw lifecycle.failure ?? closedError('consumer')
  }
  engine.run()
  if (!kind.internal)
    cluster.metrics?.watchConsumer(cluster, settings.groupId, engine.consumer, lifecycle.finished)
  return engine.consumer as C
}

function subscribe(
  cluster: Cluster,
  { topics, partitions }: ConsumerSettings,
  own: OwnTopics | null,
): Subscription {
  const chosen = [topics ?? partitions?.map(({ topic }) => topic) ?? []].flat()
  return new Subscription(cluster, {
    names: [...new Set(chosen.filter((entry) => typeof entry === 'string'))],
    patterns: chosen.filter((entry) => typeof entry !== 'string'),
    own,
  })
}

function listen({ settings, events }: Lifecycle, more: readonly string[]): void {
  events.widen<ConsumerEvents & Record<string, unknown>>(more)
  for (const [name, listener] of Object.entries(settings.on ?? {})) {
    if (!events.has(name)) throw invalidOption('consumer', `option "on.${name}" is not known`)
    if (listener !== undefined) events.on(name as keyof ConsumerEvents, listener as () => void)
  }
}

async function openStore(
  { cluster, settings }: Lifecycle,
  firstUse: (store: PositionStore) => Promise<void>,
  signal: AbortSignal,
): Promise<PositionStore> {
  const { groupId, offsetStore } = settings
  const opening = Promise.resolve(
    offsetStore ? storePositions(cluster, settings, offsetStore) : brokerPositions(cluster, groupId),
  )
  try {
    const store = await abortable(opening, signal)
    await firstUse(store)
    signal.throwIfAborted()
    return store
  } catch (error) {
    // A store that opens after creation was given up must not keep its lock.
    opening.then((store) => store.close()).catch(() => undefined)
    throw error
  }
}

function timedOut(
  { groupId, startTimeoutMs }: ConsumerSettings,
  engine: ConsumerEngine | undefined,
  { surveyError }: StartPoints,
): KafkaError {
  const owners = engine?.holdings.all()
  const cause =
    owners?.find(({ positionError }) => positionError)?.positionError ??
    engine?.member.current.status().lastError ??
    (engine ? null : surveyError) ??
    undefined
  const step =
    owners === undefined
      ? 'reach the cluster and its offset store'
      : owners.length === 0
        ? 'join its group'
        : 'position its partitions'
  const message = `The consumer of group "${groupId}" could not ${step} within ${startTimeoutMs} ms`
  return new KafkaError('TIMED_OUT', cause ? `${message}. ${cause.message}` : message, {
    cause,
    groupId,
    retriable: true,
  })
}
