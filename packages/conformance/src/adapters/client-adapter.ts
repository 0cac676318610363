// What a client must offer to be tested. An adapter runs in a child process, with one consumer or producer in each.

/** What each optional feature means; the text also gives the reason for a skip. */
export const CLIENT_FEATURES = {
  commit: 'an explicit commit',
  'commit-async': 'a fire-and-forget commit',
  seek: 'seek',
  pause: 'pausing one partition',
  concurrency: 'handlers that run side by side',
  'start-from-time': 'a reset policy by time',
  'start-or-fail': 'a reset policy that fails',
  'revoke-callback': 'a callback before a revocation',
  'loss-report': 'a signal for lost membership',
  'processing-deadline': 'a limit on the time between polls',
  'static-membership': 'static membership',
  'manual-assignment': 'assignment by hand',
  'consumer-protocol': 'the KIP-848 protocol',
  'dead-letter': 'a dead-letter step',
  producer: 'a producer',
} as const

/** Something that a client may lack. A case that needs it is then skipped. */
export type ClientFeature = keyof typeof CLIENT_FEATURES

/** How a case wants its consumer. Leave whatever is absent, and everything else, at the client's default. */
export interface AdapterSettings {
  brokers: string[]
  groupId: string
  topic: string
  /** Applies with no committed offset, and with one that is out of range. */
  startFrom: 'earliest' | 'latest' | 'fail' | { timestampMs: number }
  autoCommit: boolean
  isolation: 'read_committed' | 'read_uncommitted'
  sessionTimeoutMs: number
  heartbeatIntervalMs: number
  commitIntervalMs?: number
  rebalanceTimeoutMs?: number
  fetchMaxWaitMs?: number
  /** Feature `concurrency`: how many partitions are handled at once. */
  concurrency?: number
  /** Feature `processing-deadline`. */
  maxPollIntervalMs?: number
  /** Feature `static-membership`. */
  instanceId?: string
  /** Feature `manual-assignment`: read these partitions, and join no group. */
  partitions?: number[]
  /** Feature `consumer-protocol`. Without it, the consumer joins a classic group. */
  protocol?: 'consumer'
  /** Feature `dead-letter`: where a record goes once its handler has failed `attempts` times. */
  deadLetter?: { topic: string; attempts: number }
}

/** The suite's side of a consumer: the program that uses the client. */
export interface AdapterProgram {
  /** The handler. A record is finished when this resolves, and has failed when it rejects. */
  onRecord(record: { partition: number; offset: bigint; value: Uint8Array | null }): Promise<void>
  /** Feature `revoke-callback`: await it before partitions are handed over. */
  onRevoked(): Promise<void>
  /** Feature `loss-report`: the client says that it has lost its partitions, or is no longer healthy. */
  onLost(): void
  /** The consumer has stopped for good. */
  onError(error: unknown): void
}

/** One consumer of the client under test. Each optional method belongs to the feature of that name. */
export interface AdapterConsumer {
  /** Resolves when the client's own start-up calls have. */
  start(): Promise<unknown>
  /** Releases everything. It may be called before `start` has resolved, and more than once. */
  close(): Promise<unknown>
  /** Resolves if the client says that the position is stored, and rejects if it says otherwise. */
  commit?(partition: number, nextOffset: bigint): Promise<unknown>
  /** Settles with the outcome that the client reports later. */
  commitAsync?(partition: number, nextOffset: bigint): Promise<unknown>
  seek?(partition: number, nextOffset: bigint): unknown
  pause?(partition: number): unknown
  resume?(partition: number): unknown
}

/** One connected producer of the client under test. */
export interface AdapterProducer {
  /** Resolves when the client says that the record is stored. Calls overlap. */
  send(record: { topic: string; key: string | null; value: string }): Promise<unknown>
}

/** The default export of an adapter module. */
export interface ClientAdapter {
  /** The client and its version, for the report. */
  name: string
  /** The module's own `import.meta.url` or `__filename`. It is needed only to pass this object in place of a path. */
  module?: string
  features: readonly ClientFeature[]
  /** Makes a consumer, and does not start it. */
  consumer(settings: AdapterSettings, program: AdapterProgram): AdapterConsumer
  /** Feature `producer`. Without `idempotent`, the client's default holds. */
  producer?(settings: { brokers: string[]; idempotent?: true }): AdapterProducer | Promise<AdapterProducer>
}
