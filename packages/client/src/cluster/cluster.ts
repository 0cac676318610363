import { setMaxListeners } from 'node:events'
import {
  type Address,
  type Api,
  apis,
  type Clock,
  ErrorCode,
  formatAddress,
  KafkaError,
  type Logger,
  type MetadataResponse,
  type RequestBody,
  type Runtime,
  stderrLogger,
  systemRuntime,
  topicNameProblem,
} from '@tidemark/shared'
import { abortable, type CallOptions } from '../async/signals.ts'
import type { MetricsRecorder } from '../metrics/recorder.ts'
import {
  ConnectionPool,
  closedError,
  type PoolOptions,
  type PoolRequestOptions,
} from '../network/connection-pool.ts'
import { observeConnections } from '../network/observation.ts'
import { saslMechanism } from '../network/sasl-options.ts'
import { AnyBroker } from './any-broker.ts'
import { brokerError } from './broker-error.ts'
import { type ClientOptions, type ClientSettings, clientSettings } from './client-options.ts'
import { Coordinators } from './coordinators.ts'
import { MetadataCache, type TopicMetadata } from './metadata-cache.ts'
import { MetadataRefresher, type TopicSelection } from './metadata-refresher.ts'
import { type DeadlineOptions, givenUp, retry } from './retry.ts'

/** Consumers close first, since their handlers and retries may still produce. */
const CLOSING_ORDER = ['consumer', 'producer'] as const

/** What silenced one connection has often taken its quiet siblings too, and each would cost a time-out of its own. */
const SUSPECT_AFTER_IDLE_MS = 1000

type Login = Extract<ClientOptions['sasl'], { password: string }>

interface Resource {
  kind: (typeof CLOSING_ORDER)[number]
  close(): Promise<void>
  /** Called as soon as the client begins to close, which can be long before this resource's turn. */
  onClosing: (() => void) | undefined
}

/** What the parts of one client share: metadata, coordinators, connections and a common end. */
export class Cluster {
  readonly settings: ClientSettings
  readonly runtime: Runtime
  readonly clock: Clock
  readonly logger: Logger
  readonly metrics: MetricsRecorder | undefined
  readonly metadata: MetadataCache
  readonly coordinators: Coordinators = new Coordinators(this)
  /** For requests that a broker answers promptly. */
  readonly general: ConnectionPool
  readonly #connectionOptions: PoolOptions
  readonly #login: Login | undefined
  readonly #pools = new Set<ConnectionPool>()
  readonly #resources = new Set<Resource>()
  readonly #lifetime = new AbortController()
  readonly #lookUps: ConnectionPool
  readonly #anyBroker: AnyBroker
  readonly #refresher: MetadataRefresher
  /** The kinds before this index of `CLOSING_ORDER` are closed or closing. */
  #closedKinds = 0
  #closing: Promise<void> | undefined

  constructor(
    options: ClientOptions,
    owner = 'createClient',
    withTokenEndpoint?: Parameters<typeof saslMechanism>[1],
  ) {
    const settings = clientSettings(options, owner)
    this.settings = settings
    this.runtime = options.runtime ?? systemRuntime
    this.clock = this.runtime.clock
    this.logger = options.logger ?? stderrLogger('tidemark')
    this.metrics = options.metrics
    this.metadata = new MetadataCache(this.logger, this.clock)
    const { onResponse, onClose } = observeConnections(settings.clientId, this.logger)
    this.#connectionOptions = {
      ...settings,
      onResponse,
      onClose: (reason): void => {
        onClose?.(reason)
        if (reason.code === 'TIMED_OUT') for (const pool of this.#pools) pool.closeIdle(SUSPECT_AFTER_IDLE_MS)
      },
      runtime: this.runtime,
      tls: options.tls === true ? {} : options.tls || undefined,
      sasl: options.sasl && saslMechanism(options.sasl, withTokenEndpoint),
    }
    const { sasl } = options
    this.#login = sasl && 'password' in sasl && !('authenticate' in sasl) ? { ...sasl } : undefined
    setMaxListeners(0, this.#lifetime.signal)
    this.general = this.openPool()
    this.#lookUps = this.openPool()
    this.#anyBroker = new AnyBroker(this.runtime, options.brokers, settings, () => this.metadata.brokers())
    this.#refresher = new MetadataRefresher(this.clock, this.logger, settings.metadataMaxAgeMs, (topics) =>
      this.#load(topics),
    )
  }

  /** Aborts once the client's consumers and producers have closed. */
  get signal(): AbortSignal {
    return this.#lifetime.signal
  }

  /** What another thread needs to connect. It is a method, so that printing a client shows no secret. */
  security(): { tls: PoolOptions['tls']; mechanism: PoolOptions['sasl']; login: Login | undefined } {
    const { tls, sasl } = this.#connectionOptions
    return { tls, mechanism: sasl, login: this.#login }
  }

  /** Connections of the caller's own, such as for fetching or joining. They close with the client at the latest. */
  openPool(onDisconnect?: (reason: KafkaError) => void): ConnectionPool {
    if (this.signal.aborted) throw closedError()
    const common = this.#connectionOptions
    const onClose = (reason: KafkaError): void => {
      common.onClose?.(reason)
      onDisconnect?.(reason)
    }
    const pool: ConnectionPool = new ConnectionPool({ ...common, onClose }, () => this.#pools.delete(pool))
    this.#pools.add(pool)
    return pool
  }

  /** One round of asking whichever broker answers. Only for requests that change nothing. */
  requestAny<Request, Response>(
    api: Api<Request, Response>,
    body: RequestBody<NoInfer<Request>>,
    options: PoolRequestOptions,
  ): Promise<Response> {
    return this.#anyBroker.ask(
      (broker, signal) => this.#lookUps.request(broker, api, body, { ...options, signal }),
      options.signal,
    )
  }

  /**
   * Repeats `attempt`, with back-off, while it throws retriable errors. `attempt` must pass on its signal,
   * which aborts at the deadline. The error at the deadline keeps the last failure's code, and
   * `outcomeUnknown` if any attempt had it. `action` completes "Could not …".
   */
  retry<T>(
    action: string,
    attempt: (signal: AbortSignal) => Promise<T>,
    options: DeadlineOptions = {},
  ): Promise<T> {
    const { timeoutMs = this.settings.retryTimeoutMs, signal } = options
    return retry(this.runtime, this.signal, action, attempt, { timeoutMs, signal })
  }

  /** One attempt to update `metadata`, merged with other callers'. It never creates a topic. */
  refresh(topics: TopicSelection, { signal }: CallOptions = {}): Promise<void> {
    return abortable(this.#refresher.refresh(topics), signal)
  }

  /** Like `refresh`, but retries what may pass. */
  reload(topics: readonly string[] | 'all', { signal }: CallOptions): Promise<void> {
    return this.retry('read the metadata', (attempt) => this.refresh(topics, { signal: attempt }), { signal })
  }

  /** Refreshes a topic in the background, soon. It is cheap to call often. */
  invalidate(topic: string): void {
    this.#refresher.invalidate(topic)
  }

  /** Keeps `topics()` no older than `metadataMaxAgeMs`, and reports every topic that changes. Returns a function that stops. */
  watch(topics: () => TopicSelection, onChange: (topics: readonly string[]) => void): () => void {
    return this.#refresher.watch({ topics, onChange })
  }

  /** The metadata of these topics, from the cache unless `fresh`. A missing topic or cluster is an error within seconds. */
  requireTopics(
    names: readonly string[],
    options: DeadlineOptions & { autoCreate?: boolean; fresh?: boolean } = {},
  ): Promise<TopicMetadata[]> {
    const { autoCreate = this.settings.autoCreateTopics, fresh = false } = options
    const missing = (): string[] => names.filter((name) => this.metadata.topic(name) === undefined)
    let missingSince: number | undefined
    const attempt = async (signal: AbortSignal): Promise<TopicMetadata[]> => {
      for (const name of names) checkTopicName(name)
      if (fresh || missing().length > 0 || this.metadata.brokers().length === 0)
        await this.refresh(names, { signal })
      if (autoCreate && missing().length > 0) await this.#load(missing(), true, signal)
      const [topic] = missing()
      if (topic === undefined) return names.map((name) => this.metadata.topic(name) as TopicMetadata)
      const errorCode = this.metadata.topicError(topic)
      if (errorCode !== ErrorCode.UNKNOWN_TOPIC_OR_PARTITION)
        throw brokerError(errorCode, `use topic "${topic}"`, { topic })
      const advice = autoCreate ? 'and the broker did not create it' : 'so check its name or create it'
      const error = new KafkaError(
        'UNKNOWN_TOPIC_OR_PARTITION',
        `Topic "${topic}" does not exist, ${advice}`,
        { topic },
      )
      // A new topic takes a moment to reach every broker.
      missingSince ??= this.clock.monotonic()
      const graceMs = this.settings.missingTopicTimeoutMs * (autoCreate ? 3 : 1)
      throw this.clock.monotonic() - missingSince >= graceMs ? givenUp(error) : error
    }
    return this.retry('read the metadata', attempt, options)
  }

  /** Has `close` called when the client closes. Returns a function that undoes this. Throws CLOSED if it is too late. */
  register(kind: Resource['kind'], close: () => Promise<void>, onClosing?: () => void): () => void {
    if (CLOSING_ORDER.indexOf(kind) < this.#closedKinds) throw closedError()
    const resource = { kind, close, onClosing }
    this.#resources.add(resource)
    return () => void this.#resources.delete(resource)
  }

  /** Closes everything even if a part fails to, and then rejects with the first such failure. Later calls resolve. */
  close(): Promise<void> {
    this.#closing ??= this.#close().finally(() => {
      this.#closing = Promise.resolve()
    })
    return this.#closing
  }

  async #close(): Promise<void> {
    const outcomes: PromiseSettledResult<void>[] = []
    for (const resource of this.#resources) resource.onClosing?.()
    for (const kind of CLOSING_ORDER) {
      this.#closedKinds++
      const resources = [...this.#resources].filter((resource) => resource.kind === kind)
      outcomes.push(...(await Promise.allSettled(resources.map(async (resource) => resource.close()))))
    }
    this.#lifetime.abort(closedError())
    this.#refresher.close()
    for (const pool of this.#pools) pool.close()
    for (const outcome of outcomes) if (outcome.status === 'rejected') throw outcome.reason
  }

  async #load(topics: string[] | null, allowAutoTopicCreation = false, signal?: AbortSignal): Promise<void> {
    const request = { topics: topics?.map((name) => ({ name })) ?? null, allowAutoTopicCreation }
    const response = await this.#anyBroker.ask(async (broker, signal) => {
      const answer = await this.#lookUps.request(broker, apis.Metadata, request, {
        minVersion: 4,
        maxVersion: 13,
        signal,
      })
      const problem = this.#whyUnusable(answer, broker)
      if (problem === null) return answer
      // The name may have a better address.
      this.#lookUps.disconnect(broker)
      throw brokerError(
        answer.errorCode || ErrorCode.BROKER_NOT_AVAILABLE,
        `read the metadata from ${formatAddress(broker)}`,
        { errorMessage: problem, retriable: true },
      )
    }, signal)
    this.#refresher.announce(this.metadata.apply(response, topics === null))
    if (this.metadata.doubtsSource) this.#anyBroker.moveOn()
  }

  #whyUnusable({ errorCode, brokers, clusterId }: MetadataResponse, broker: Address): string | null {
    if (errorCode !== ErrorCode.NONE) return 'it sends the client elsewhere'
    if (brokers.length === 0) return 'it has only just started, and knows no cluster yet'
    // The address of a broker that is gone may be given to a stranger. Only `brokers` says which cluster is meant.
    const known = this.metadata.clusterId
    if (known !== null && clusterId !== null && clusterId !== known && !this.#anyBroker.isBootstrap(broker))
      return `it now belongs to another cluster, ${clusterId}`
    return null
  }
}

export function checkTopicName(name: unknown): asserts name is string {
  const problem = typeof name === 'string' ? topicNameProblem(name) : 'it must be a string'
  if (problem === null) return
  const shown = typeof name === 'string' ? JSON.stringify(name.slice(0, 260)) : typeof name
  throw new KafkaError('INVALID_TOPIC_EXCEPTION', `The topic name (${shown}) is not legal: ${problem}`)
}
