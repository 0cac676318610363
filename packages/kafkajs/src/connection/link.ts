import type { ConnectionOptions } from 'node:tls'
import { type Client, createClient } from '@tidemark/client'
import { systemRuntime } from '@tidemark/shared'
import { translated } from '../errors/translate.ts'
import type { ConnectionPayloads, Emits } from './instrumentation.ts'
import { engineLogger, type Logger, type logCreator, type logLevel } from './logger.ts'
import { withRequestEvents } from './request-events.ts'
import { type RetryOptions, retryBudgetMs } from './retry.ts'
import { engineSasl, type Mechanism, type SASLOptions } from './sasl.ts'
import { type ISocketFactory, withSocketFactory } from './socket-factory.ts'

/** Called at each `connect`, and again whenever no broker answers. */
export type BrokersFunction = () => string[] | Promise<string[]>

/** The options of `new Kafka`. Times are in ms. */
export interface KafkaConfig {
  brokers: string[] | BrokersFunction
  /** Default `'kafkajs'`. */
  clientId?: string
  ssl?: boolean | ConnectionOptions
  sasl?: SASLOptions | Mechanism
  socketFactory?: ISocketFactory
  /** Default 1000. With `authenticationTimeout`, it bounds the opening of a connection. */
  connectionTimeout?: number
  /** Default 10000. */
  authenticationTimeout?: number
  /** Default 30000. */
  requestTimeout?: number
  /** With `false`, a request may take a day. */
  enforceRequestTimeout?: boolean
  /** Has no effect: a SASL session is renewed before it ends. */
  reauthenticationThreshold?: number
  retry?: RetryOptions
  logLevel?: logLevel
  logCreator?: logCreator
}

interface PartConfig {
  retry?: RetryOptions
  metadataMaxAge?: number
  allowAutoTopicCreation?: boolean
}

const DAY_MS = 24 * 3600_000
/** In kafkajs an interval of 0 means "at every chance". The engine's timers would spin on it. */
export const LEAST_INTERVAL_MS = 10

/** The first list is fetched ahead, so that what the function throws reaches `connect` as it is. */
function startingWith(first: string[], later: BrokersFunction): BrokersFunction {
  const ahead = [first]
  return () => (ahead.length > 0 ? (ahead.pop() as string[]) : later())
}

/** One producer's, consumer's or admin's own engine client. As in kafkajs, parts connect and disconnect apart. */
export class Link {
  readonly retry: RetryOptions
  readonly requestTimeoutMs: number
  readonly #config: KafkaConfig
  readonly #part: PartConfig
  readonly #logger: Logger
  readonly #events: Emits<ConnectionPayloads>
  #client: Promise<Client> | null = null

  constructor(config: KafkaConfig, part: PartConfig, logger: Logger, events: Emits<ConnectionPayloads>) {
    this.retry = { ...config.retry, ...part.retry }
    this.requestTimeoutMs =
      config.enforceRequestTimeout === false ? DAY_MS : (config.requestTimeout ?? 30_000)
    this.#config = config
    this.#part = part
    this.#logger = logger
    this.#events = events
  }

  get isOpen(): boolean {
    return this.#client !== null
  }

  /** The time for one attempt and for all the waits of `retry`. */
  get deadlineMs(): number {
    return this.requestTimeoutMs + retryBudgetMs(this.retry)
  }

  /** Makes a call to the engine, and throws what kafkajs would. */
  use<T>(call: (client: Client) => T | Promise<T>): Promise<T> {
    return translated(async () => call(await this.#open()))
  }

  /** `prepare` runs before the CONNECT event, whose listeners may use the part at once. */
  async connect(prepare?: (client: Client) => void): Promise<void> {
    const opening = this.#open()
    try {
      await this.use((client) => client.admin.describeCluster())
    } catch (error) {
      // The next attempt asks a `brokers` function again.
      if (this.#client === opening) await this.#close()
      throw error
    }
    prepare?.(await opening)
    this.#events.emit('CONNECT', null)
  }

  async disconnect(): Promise<void> {
    await translated(() => this.#close())
    this.#events.emit('DISCONNECT', null)
  }

  #open(): Promise<Client> {
    this.#client ??= this.#create()
    return this.#client
  }

  async #close(): Promise<void> {
    const opening = this.#client
    this.#client = null
    // Whoever opened it has been told of a failure.
    await (await opening?.catch(() => null))?.close()
  }

  async #create(): Promise<Client> {
    const { brokers, ssl, sasl, connectionTimeout = 1000, authenticationTimeout = 10_000 } = this.#config
    const { requestTimeoutMs } = this
    const { metadataMaxAge } = this.#part
    const clientId = this.#config.clientId ?? 'kafkajs'
    const { socketFactory } = this.#config
    const runtime = socketFactory ? withSocketFactory(systemRuntime, socketFactory, ssl) : systemRuntime
    return createClient({
      brokers: typeof brokers === 'function' ? startingWith(await brokers(), brokers) : brokers,
      clientId,
      tls: ssl || undefined,
      sasl: sasl ? engineSasl(sasl, this.#logger) : undefined,
      // The engine's one limit also covers the exchange of API versions, which kafkajs times as a request.
      connectTimeoutMs: connectionTimeout + authenticationTimeout,
      requestTimeoutMs,
      bootstrapTimeoutMs: retryBudgetMs(this.retry),
      retryTimeoutMs: this.deadlineMs,
      metadataMaxAgeMs:
        metadataMaxAge === undefined ? undefined : Math.max(LEAST_INTERVAL_MS, metadataMaxAge),
      autoCreateTopics: this.#part.allowAutoTopicCreation ?? true,
      logger: engineLogger(this.#logger),
      runtime: withRequestEvents(runtime, this.#events, { clientId, requestTimeoutMs }),
    })
  }
}
