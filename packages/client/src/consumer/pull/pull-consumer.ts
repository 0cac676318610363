import type { ConsumerRecord } from '@tidemark/shared'
import { invalidArgument, optionalInteger } from '@tidemark/shared'
import type { CallOptions } from '../../async/signals.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import type { Consumer } from '../api/consumer.ts'
import { type ConsumerOptions, consumerSettings, joinsGroup } from '../api/consumer-options.ts'
import { ConsumerEngine } from '../engine/engine.ts'
import { EngineConsumer } from '../engine/engine-consumer.ts'
import { PollDelivery } from './poll-delivery.ts'

/** The options of `pullConsumer`. */
export interface PullConsumerOptions<K = Buffer, V = Buffer> extends ConsumerOptions<K, V> {
  /** After this long without a poll, a member leaves its group until the next one. Default 300000. */
  maxPollIntervalMs?: number
}

/** The options of `poll`. */
export interface PollOptions extends CallOptions {
  /** How long to wait for the first record. Default 1000. */
  timeoutMs?: number
  /** Default 500. */
  maxRecords?: number
}

/** A consumer that the program asks for records. Asking again marks the earlier ones as finished. */
export interface PullConsumer<K = Buffer | null, V = Buffer | null>
  extends Consumer,
    AsyncIterable<ConsumerRecord<K, V>> {
  /** The next records, in order within each partition, or `[]` on a time-out or a close. */
  poll(options?: PollOptions): Promise<ConsumerRecord<K, V>[]>
}

class PollingConsumer<K, V> extends EngineConsumer implements PullConsumer<K, V> {
  readonly #delivery: PollDelivery

  constructor(engine: ConsumerEngine, delivery: PollDelivery) {
    super(engine)
    this.#delivery = delivery
  }

  poll(options: PollOptions = {}): Promise<ConsumerRecord<K, V>[]> {
    const problem = pollProblem(options)
    if (problem !== null) return Promise.reject(invalidArgument(`Cannot poll: ${problem}`))
    const { timeoutMs = 1000, maxRecords = 500, signal } = options
    return this.#delivery.poll(timeoutMs, maxRecords, signal) as Promise<ConsumerRecord<K, V>[]>
  }

  [Symbol.asyncIterator](): AsyncIterableIterator<ConsumerRecord<K, V>> {
    const delivery = this.#delivery
    return {
      next: () => delivery.next() as Promise<IteratorResult<ConsumerRecord<K, V>>>,
      async return(): Promise<IteratorResult<ConsumerRecord<K, V>>> {
        delivery.walkAway()
        return { done: true, value: undefined }
      },
      [Symbol.asyncIterator](): AsyncIterableIterator<ConsumerRecord<K, V>> {
        return this
      },
    }
  }
}

export async function createPullConsumer<K = Buffer, V = Buffer>(
  cluster: Cluster,
  options: PullConsumerOptions<K, V>,
): Promise<PullConsumer<K | null, V | null>> {
  const settings = consumerSettings('pullConsumer', options, { maxPollIntervalMs: optionalInteger(1) })
  const engine = new ConsumerEngine(cluster, settings)
  const delivery = new PollDelivery(engine, options.maxPollIntervalMs ?? 300_000)
  const consumer = new PollingConsumer<K | null, V | null>(engine, delivery)
  await engine.start(consumer, delivery)
  if (joinsGroup(settings)) delivery.begin()
  return consumer
}

function pollProblem(options: PollOptions): string | null {
  if (typeof options !== 'object' || options === null)
    return 'the argument must be an object, such as { timeoutMs }'
  const { timeoutMs = 0, maxRecords = 1, signal, ...others } = options
  const [unknown] = Object.keys(others)
  if (unknown !== undefined) return `option "${unknown}" is not known`
  if (typeof timeoutMs !== 'number' || !(timeoutMs >= 0)) return 'option "timeoutMs" must be a number from 0'
  if (signal !== undefined && typeof signal?.addEventListener !== 'function')
    return 'option "signal" must be an AbortSignal'
  const whole = Number.isInteger(maxRecords) || maxRecords === Number.POSITIVE_INFINITY
  return whole && maxRecords >= 1 ? null : 'option "maxRecords" must be a whole number from 1'
}
