// kafkajs's error classes. Programs branch on `instanceof`, `name`, `type` and `retriable`.

type Source = Error | string | { message: string }

/** What a broker's error code means. */
export interface ProtocolFailure {
  message: string
  type?: string
  code?: number
  retriable?: boolean
}

/** The base of every error here except `KafkaJSAggregateError`. */
export class KafkaJSError extends Error {
  override name = 'KafkaJSError'
  readonly retriable: boolean
  declare readonly helpUrl?: string
  declare readonly cause?: Error

  constructor(
    source: Source = '',
    { retriable = true, cause }: { retriable?: boolean; cause?: unknown } = {},
  ) {
    super(typeof source === 'string' ? source : source.message, cause === undefined ? undefined : { cause })
    this.retriable = retriable
  }
}

/** Trying again cannot help. Thrown from a handler, it stops the consumer for good. */
export class KafkaJSNonRetriableError extends KafkaJSError {
  override name = 'KafkaJSNonRetriableError'

  constructor(source?: Source, { cause }: { cause?: unknown } = {}) {
    super(source, { retriable: false, cause })
  }
}

/** A broker answered with an error code. */
export class KafkaJSProtocolError extends KafkaJSError {
  override name = 'KafkaJSProtocolError'
  readonly type: string
  readonly code: number

  constructor(source: ProtocolFailure | string, details: { retriable?: boolean; cause?: unknown } = {}) {
    const failure = typeof source === 'string' ? { message: source } : source
    super(failure, { retriable: failure.retriable, ...details })
    this.type = failure.type ?? 'UNKNOWN'
    this.code = failure.code ?? -1
  }
}

/** One topic of `createTopics` was refused. */
export class KafkaJSCreateTopicError extends KafkaJSProtocolError {
  override name = 'KafkaJSCreateTopicError'
  readonly topic: string

  constructor(source: ProtocolFailure | string, topic: string) {
    super(source)
    this.topic = topic
  }
}

/** A reassignment was refused: for one partition, or as a whole. */
export class KafkaJSAlterPartitionReassignmentsError extends KafkaJSProtocolError {
  override name = 'KafkaJSAlterPartitionReassignmentsError'
  readonly topic: string | undefined
  readonly partition: number | undefined

  constructor(source: ProtocolFailure | string, topic?: string, partition?: number) {
    super(source)
    this.topic = topic
    this.partition = partition
  }
}

/** A position lies outside the log. */
export class KafkaJSOffsetOutOfRange extends KafkaJSProtocolError {
  override name = 'KafkaJSOffsetOutOfRange'
  declare readonly topic: string
  declare readonly partition: number

  constructor(source: ProtocolFailure | string, where?: { topic?: string; partition?: number }) {
    super(source)
    Object.assign(this, where)
  }
}

/** Retrying has not helped; `cause` is the last failure. */
export class KafkaJSNumberOfRetriesExceeded extends KafkaJSNonRetriableError {
  override name = 'KafkaJSNumberOfRetriesExceeded'
  declare readonly retryCount: number
  declare readonly retryTime: number

  constructor(cause: Source, attempts?: { retryCount: number; retryTime: number }) {
    super(cause, { cause })
    Object.assign(this, attempts)
  }
}

/** A broker could not be reached. */
export class KafkaJSConnectionError extends KafkaJSError {
  override name = 'KafkaJSConnectionError'
  declare readonly broker: string
  declare readonly code?: string

  constructor(source: Source, { cause, ...where }: { broker?: string; code?: string; cause?: unknown } = {}) {
    super(source, { cause })
    Object.assign(this, where)
  }
}

/** A broker did not answer in time. */
export class KafkaJSRequestTimeoutError extends KafkaJSError {
  override name = 'KafkaJSRequestTimeoutError'
  declare readonly broker: string

  constructor(source: Source, { cause, ...where }: { broker?: string; cause?: unknown } = {}) {
    super(source, { cause })
    Object.assign(this, where)
  }
}

/** The outcome for one group of `deleteGroups`. */
export interface DeleteGroupsResult {
  groupId: string
  errorCode?: number
  error?: KafkaJSProtocolError
}

/** Some groups were not deleted. */
export class KafkaJSDeleteGroupsError extends KafkaJSError {
  override name = 'KafkaJSDeleteGroupsError'
  readonly groups: DeleteGroupsResult[]

  constructor(source: Source, groups: DeleteGroupsResult[] = []) {
    super(source)
    this.groups = groups
  }
}

/** Some partitions kept their records. */
export class KafkaJSDeleteTopicRecordsError extends KafkaJSError {
  override name = 'KafkaJSDeleteTopicRecordsError'
  readonly partitions: { partition: number; offset: string; error: KafkaJSError }[]

  constructor({ partitions }: Pick<KafkaJSDeleteTopicRecordsError, 'partitions'> & { topic?: string }) {
    super(partitions.map(({ error }) => error.message).join('; '), {
      retriable: partitions.every(({ error }) => error.retriable),
    })
    this.partitions = partitions
  }
}

/** Several parts of one call failed. */
export class KafkaJSAggregateError extends Error {
  override name = 'KafkaJSAggregateError'
  readonly errors: (Error | string)[]

  constructor(message: string, errors: (Error | string)[]) {
    super(message)
    this.errors = errors
  }
}

/** The broker refused the credentials. */
export class KafkaJSSASLAuthenticationError extends KafkaJSNonRetriableError {
  override name = 'KafkaJSSASLAuthenticationError'
}

/** A part of kafkajs that this package lacks. The message names it. */
export class KafkaJSNotImplemented extends KafkaJSNonRetriableError {
  override name = 'KafkaJSNotImplemented'
}
