import type { Writable } from 'node:stream'
import { type ConsumerRecord, invalidArgument } from '@tidemark/shared'
import type { CallOptions } from '../../async/signals.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import type { Consumer, ConsumerEvents } from '../api/consumer.ts'
import { type ConsumerOptions, consumerSettings, joinsGroup } from '../api/consumer-options.ts'
import type { ConsumerEngine } from '../engine/engine.ts'
import { EngineConsumer } from '../engine/engine-consumer.ts'
import { startConsumer } from '../engine/start-consumer.ts'
import { notAStream, pipeTo } from './pipe-to.ts'
import { PollDelivery } from './poll-delivery.ts'

/** The options of `pullConsumer`. */
export interface PullConsumerOptions<K = Buffer, V = Buffer> extends ConsumerOptions<K, V> {}

/** The options of `poll`. */
export interface PollOptions extends CallOptions {
  /** How long to wait for the first record. Default 1000. */
  timeoutMs?: number
  /** Default 500. */
  maxRecords?: number
}

/** The options of `pipeTo`. */
export interface PipeOptions<R> extends CallOptions {
  /** Gives what to write for a record. Default: the record itself, which suits a stream in object mode. */
  map?: (record: R) => unknown
}

/** A consumer that the program asks for records. Asking again finishes those that its loop got past. */
export interface PullConsumer<K = Buffer | null, V = Buffer | null, R = ConsumerRecord<K, V>>
  extends Consumer,
    AsyncIterable<R> {
  /** The next records, in order within each partition, or `[]` on a time-out or a close. */
  poll(options?: PollOptions): Promise<R[]>
  /**
   * Polls once, and gives the records to `work` if there are any. They are finished when it returns, and all come
   * again if it throws. Resolves to false once the consumer is closed.
   */
  handleBatch(work: (records: R[]) => unknown, options?: PollOptions): Promise<boolean>
  /** Writes records until the consumer closes. They are finished when the stream calls back, and it is left open. */
  pipeTo(writable: Writable, options?: PipeOptions<R>): Promise<void>
}

class PollingConsumer<K, V> extends EngineConsumer implements PullConsumer<K, V> {
  readonly #delivery: PollDelivery
  readonly #isOpen: () => boolean

  constructor(engine: ConsumerEngine, delivery: PollDelivery) {
    super(engine, true)
    const { lifecycle } = engine
    this.#delivery = delivery
    // After a failure there is one more poll to make, which throws it.
    this.#isOpen = (): boolean => !lifecycle.closing.aborted || lifecycle.failure !== null
  }

  poll(options: PollOptions = {}): Promise<ConsumerRecord<K, V>[]> {
    const problem = pollProblem(options)
    if (problem !== null) return Promise.reject(invalidArgument(`Cannot poll: ${problem}`))
    const { timeoutMs = 1000, maxRecords = 500, signal } = options
    return this.#delivery.poll(timeoutMs, maxRecords, signal) as Promise<ConsumerRecord<K, V>[]>
  }

  async handleBatch(
    work: (records: ConsumerRecord<K, V>[]) => unknown,
    options?: PollOptions,
  ): Promise<boolean> {
    if (typeof work !== 'function') throw invalidArgument('handleBatch takes a function of the records')
    const records = this.#isOpen() ? await this.poll(options) : []
    if (records.length > 0) await this.#delivery.workOn(() => work(records))
    return this.#isOpen()
  }

  pipeTo(writable: Writable, options: PipeOptions<ConsumerRecord<K, V>> = {}): Promise<void> {
    return pipeTo((work, signal) => this.handleBatch(work, { signal }), writable, options)
  }

  /** With this method `stream.pipeline` takes the consumer for a stream, and so does not read ahead by iterating. */
  pipe(): never {
    throw notAStream()
  }

  override on<Name extends keyof ConsumerEvents>(
    event: Name,
    listener: (event: ConsumerEvents[Name]) => unknown,
  ): () => void {
    if (['end', 'close'].includes(event)) throw notAStream()
    return super.on(event, listener)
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

/** Only a consumer that is not `internal` shows in the program's metrics. */
export async function createPullConsumer<K = Buffer, V = Buffer>(
  cluster: Cluster,
  options: PullConsumerOptions<K, V>,
  internal = true,
): Promise<PullConsumer<K | null, V | null>> {
  const settings = consumerSettings('pullConsumer', options)
  let delivery: PollDelivery | undefined
  const consumer = await startConsumer(cluster, settings, {
    internal,
    delivery: (port) => new PollDelivery(port, settings.maxPollIntervalMs),
    consumer(engine, made) {
      delivery = made
      return new PollingConsumer<K | null, V | null>(engine, made)
    },
  })
  if (joinsGroup(settings)) delivery?.begin()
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
