import type { ConnectionPayloads, EventNames, Instrumented } from '../connection/instrumentation.ts'
import type { RetryOptions } from '../connection/retry.ts'
import type { Offsets } from '../consumer/shapes.ts'
import type { ICustomPartitioner } from './partitioners.ts'

/** All five work without a plug-in. */
export const CompressionTypes = { None: 0, GZIP: 1, Snappy: 2, LZ4: 3, ZSTD: 4 } as const
export type CompressionTypes = (typeof CompressionTypes)[keyof typeof CompressionTypes]

/** Takes the plug-ins that kafkajs needs, and never calls them: every codec is built in. */
export const CompressionCodecs: Record<number, () => unknown> = {}

/** The options of `kafka.producer`. */
export interface ProducerConfig {
  createPartitioner?: ICustomPartitioner
  retry?: RetryOptions
  metadataMaxAge?: number
  /** Default true. */
  allowAutoTopicCreation?: boolean
  /** Sends with `acks: -1` are idempotent unless this is `false`. */
  idempotent?: boolean
  transactionalId?: string
  transactionTimeout?: number
  /** Has no effect: retries keep their order whatever the number of requests in flight. */
  maxInFlightRequests?: number
}

/** Headers by name. A name that repeats has an array. */
export type IHeaders = Record<string, Buffer | string | (Buffer | string)[] | undefined>

/** A record to send. */
export interface Message {
  value: Buffer | string | null
  key?: Buffer | string | null
  headers?: IHeaders
  partition?: number
  /** Milliseconds since 1970. */
  timestamp?: string
}

/** Messages for one topic. */
export interface TopicMessages {
  topic: string
  messages: Message[]
}

export interface SendSettings {
  /** -1 (the default) waits for all replicas, 1 for the leader and 0 for nobody. */
  acks?: number
  compression?: CompressionTypes
  /** Has no effect: `requestTimeout` bounds the wait. */
  timeout?: number
}

/** The argument of `send`. */
export interface ProducerRecord extends TopicMessages, SendSettings {}

/** The argument of `sendBatch`. */
export interface ProducerBatch extends SendSettings {
  topicMessages?: TopicMessages[]
}

/** Where one partition's share of a send begins. */
export interface RecordMetadata {
  topicName: string
  partition: number
  errorCode: number
  baseOffset?: string
  logAppendTime?: string
  logStartOffset?: string
  offset?: string
  timestamp?: string
}

/** Sends messages, inside a transaction or not. */
export interface Sender {
  send(record: ProducerRecord): Promise<RecordMetadata[]>
  sendBatch(batch: ProducerBatch): Promise<RecordMetadata[]>
}

/** An open transaction. */
export interface Transaction extends Sender {
  sendOffsets(offsets: Offsets & { consumerGroupId: string }): Promise<void>
  commit(): Promise<void>
  abort(): Promise<void>
  isActive(): boolean
}

export type ProducerEvents = EventNames<'producer', ConnectionPayloads>

/** What `kafka.producer` returns. */
export interface Producer extends Sender, Instrumented<'producer', ConnectionPayloads> {
  isIdempotent(): boolean
  transaction(): Promise<Transaction>
}
