// The topic through which an operator asks a group's members to dead-letter a record. A request stands from its
// record until a tombstone with the same key, or until it expires because its sender has died.
import { type ConsumerRecord, ErrorCode, type TopicPartition } from '@tidemark/shared'
import * as v from 'valibot'
import type { CallOptions } from '../async/signals.ts'
import { brokerError } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { readSpans, wholeLogs } from './read-spans.ts'
import { unblockLogName } from './topic-names.ts'

const VERSION = 1

export interface UnblockRequest extends TopicPartition {
  /** Null before Kafka 2.8. */
  readonly topicId: string | null
  readonly offset: bigint
  readonly reason: string
  readonly expiresAtMs: number
}

const recordValue = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    version: v.literal(VERSION),
    topic: v.string(),
    topicId: v.nullable(v.string()),
    partition: v.number(),
    offset: v.pipe(v.string(), v.regex(/^\d{1,19}$/)),
    reason: v.string(),
    expiresAtMs: v.number(),
  }),
)

export function encodeRequest(request: UnblockRequest): string {
  const { topic, topicId, partition, offset, reason, expiresAtMs } = request
  return JSON.stringify({
    version: VERSION,
    topic,
    topicId,
    partition,
    offset: `${offset}`,
    reason,
    expiresAtMs,
  })
}

/** Null for anything but a request of this version. */
export function decodeRequest(value: Buffer): UnblockRequest | null {
  const parsed = v.safeParse(recordValue, value.toString())
  if (!parsed.success) return null
  const { version, offset, ...request } = parsed.output
  return { ...request, offset: BigInt(offset) }
}

/** A member's view of its group's requests. It does nothing until it is asked. */
export class UnblockRequests {
  readonly #cluster: Cluster
  readonly #groupId: string
  readonly #standing = new Map<string, UnblockRequest>()
  #topicId: string | null = null
  #nextOffset = 0n

  constructor(cluster: Cluster, groupId: string) {
    this.#cluster = cluster
    this.#groupId = groupId
  }

  /** Reads what is new in the topic, and gives the requests that stand. */
  async read(options: CallOptions): Promise<UnblockRequest[]> {
    const cluster = this.#cluster
    const topic = unblockLogName(this.#groupId)
    await cluster.refresh([topic], options)
    const found = cluster.metadata.topic(topic)
    if (found === undefined) {
      const errorCode = cluster.metadata.topicError(topic)
      if (errorCode !== ErrorCode.TOPIC_AUTHORIZATION_FAILED) return []
      throw brokerError(errorCode, `read topic "${topic}"`, { topic })
    }
    const [log] = await wholeLogs(cluster, [topic], options)
    if (log === undefined) return []
    if (found.id !== this.#topicId || log.to < this.#nextOffset) {
      this.#standing.clear()
      this.#topicId = found.id
      this.#nextOffset = 0n
    }
    const unread = log.from < this.#nextOffset ? { ...log, from: this.#nextOffset } : log
    for await (const page of readSpans(cluster, [unread], options))
      for (const [record] of page) this.#apply(record)
    this.#nextOffset = log.to
    for (const [key, { expiresAtMs }] of this.#standing)
      if (expiresAtMs <= cluster.clock.now()) this.#standing.delete(key)
    return [...this.#standing.values()]
  }

  #apply({ topic, offset, key, value }: ConsumerRecord): void {
    const request = value && decodeRequest(value)
    if (request !== null) this.#standing.set(String(key), request)
    else if (value === null) this.#standing.delete(String(key))
    else {
      const message = `The record at offset ${offset} of "${topic}" is no unblock request of version ${VERSION}, and is ignored`
      this.#cluster.logger.warn({ groupId: this.#groupId, topic }, message)
    }
  }
}
