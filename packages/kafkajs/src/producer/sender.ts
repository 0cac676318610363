import {
  type ProducerRecord as EngineRecord,
  KafkaError,
  type Receipt,
  SendManyError,
} from '@tidemark/client'
import { appendFacts, snapshot } from '@tidemark/shared'
import type { PartitionMetadata } from '../admin/shapes.ts'
import { checkList, checkName, checkPartition, demand } from '../errors/arguments.ts'
import { translate } from '../errors/translate.ts'
import type { PartitionCache } from './partition-cache.ts'
import type { ICustomPartitioner } from './partitioners.ts'
import type { IHeaders, Message, ProducerBatch, RecordMetadata, Sender } from './shapes.ts'

/** The engine's codec for each of `CompressionTypes`. */
const CODECS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const

export interface Route {
  acks: -1 | 0 | 1
  compression: (typeof CODECS)[number]
}

export type Write = (records: EngineRecord[]) => Promise<Receipt<bigint | null>[]>

export interface SenderParts {
  partitions: PartitionCache
  partitioner: ReturnType<ICustomPartitioner>
  /** Throws if nothing may be sent now. */
  writerFor(route: Route): Write
  /** Sends that have not settled. */
  inFlight: Set<Promise<unknown>>
}

function toHeaders(headers: IHeaders): { key: string; value: Buffer | string | null }[] {
  return Object.entries(headers).flatMap(([key, given]) =>
    (Array.isArray(given) ? given : [given]).map((value) => ({ key, value: value ?? null })),
  )
}

function toRecord(
  topic: string,
  partition: number,
  { key, value, headers, timestamp }: Message,
): EngineRecord {
  return {
    topic,
    partition,
    key,
    value,
    headers: headers ? toHeaders(headers) : undefined,
    timestampMs: timestamp == null ? undefined : Number(timestamp),
  }
}

function firstOfEachPartition(receipts: Receipt<bigint | null>[]): RecordMetadata[] {
  const first = new Map<number, RecordMetadata>()
  for (const receipt of receipts) {
    const { topic: topicName, partition, offset } = receipt
    if (offset === null || first.has(partition)) continue
    const { logAppendTimeMs = -1n, logStartOffset = -1n } = appendFacts.get(receipt) ?? {}
    first.set(partition, {
      topicName,
      partition,
      errorCode: 0,
      baseOffset: String(offset),
      logAppendTime: String(logAppendTimeMs),
      logStartOffset: String(logStartOffset),
    })
  }
  return [...first.values()]
}

function messagesByTopic({ topicMessages = [] }: ProducerBatch): Map<string, Message[]> {
  const merged = new Map<string, Message[]>()
  for (const { topic, messages } of checkList('topicMessages', topicMessages)) {
    checkName('topic', topic)
    checkList(`messages for topic "${topic}"`, messages)
    const complete = messages.every((message) => message?.value !== undefined)
    demand(complete, `Invalid message without value for topic "${topic}"`)
    if (messages.length > 0) merged.set(topic, (merged.get(topic) ?? []).concat(messages))
  }
  return merged
}

function missesPartition(error: unknown): boolean {
  const results = error instanceof SendManyError ? error.results : []
  return results.some(
    (result) => result instanceof KafkaError && result.code === 'UNKNOWN_TOPIC_OR_PARTITION',
  )
}

export function createSender({ partitions, partitioner, writerFor, inFlight }: SenderParts): Sender {
  /** The caller may reuse its messages at once, so those that have to wait are copied. */
  async function sendToTopic(write: Write, topic: string, messages: Message[]): Promise<RecordMetadata[]> {
    const known = partitions.known(topic)
    if (known !== undefined) return place(write, topic, messages, known)
    const copies = snapshot(messages)
    return partitions.whenKnown(topic, (found) => place(write, topic, copies, found))
  }

  async function place(
    write: Write,
    topic: string,
    messages: Message[],
    partitionMetadata: PartitionMetadata[],
  ): Promise<RecordMetadata[]> {
    const records = messages.map((message) => {
      const partition = partitioner({ topic, partitionMetadata, message })
      return toRecord(topic, Number.isInteger(partition) ? partition : checkPartition(partition), message)
    })
    try {
      return firstOfEachPartition(await write(records))
    } catch (error) {
      if (missesPartition(error)) partitions.forget(topic, partitionMetadata)
      throw translate(error)
    }
  }

  async function sendBatch(batch: ProducerBatch): Promise<RecordMetadata[]> {
    const { acks = -1 } = batch
    const compression = CODECS[batch.compression ?? 0]
    demand(acks === -1 || acks === 0 || acks === 1, `Invalid acks ${acks}: it must be -1, 0 or 1`)
    demand(compression, `Invalid compression ${batch.compression}: it must be one of CompressionTypes`)
    const topics = messagesByTopic(batch)
    const write = writerFor({ acks, compression })
    const sends = [...topics].map(([topic, messages]) => sendToTopic(write, topic, messages))
    const settled = Promise.allSettled(sends)
    inFlight.add(settled)
    await settled
    inFlight.delete(settled)
    return (await Promise.all(sends)).flat()
  }

  return {
    sendBatch,
    send: async ({ topic, messages, ...settings }) =>
      sendBatch({ ...settings, topicMessages: [{ topic, messages }] }),
  }
}
