// Makes the copy of a record, and gets it into a topic whatever its size.
import { type Compression, type ConsumerRecord, KafkaError, messageOf, sleep } from '@tidemark/shared'
import { alterConfigs } from '../admin/configs.ts'
import type { CallOptions } from '../async/signals.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { WireRecord } from '../producer/producer-record.ts'
import { originOf, withRetryHeaders } from './headers.ts'
import { isRefusal } from './prepare-topics.ts'
import { HEADROOM_BYTES } from './topic-safety.ts'

/** A larger copy is not tried uncompressed. */
const MOST_PLAIN_BYTES = 512 * 1024
/** A raised limit takes a moment to reach the partition's leader. */
const RAISED_LIMIT_WAITS_MS = [50, 200, 1000, 3000]

/** The consumer's own budget bounds the copies in hand, and no record that it read may be refused. */
export const COPY_PRODUCER: { readonly autoCreateTopics: boolean; readonly maxBufferedBytes: number } = {
  autoCreateTopics: false,
  maxBufferedBytes: Number.MAX_SAFE_INTEGER,
}

export type CopySender = (copy: WireRecord, compression: Compression) => Promise<unknown>

/** One failure of a record. */
export interface Failure {
  readonly attempts: number
  /** Null for a dead letter. */
  readonly delayMs: number | null
  readonly error: string
}

/** The copy gets a fresh timestamp from the producer: an old one could put it past retention at once. */
export function copyOf(
  record: ConsumerRecord,
  groupId: string,
  { attempts, delayMs, error }: Failure,
  nowMs: number,
): Omit<WireRecord, 'topic'> {
  const dueAtMs = delayMs === null ? null : nowMs + delayMs
  const headers = withRetryHeaders(record.headers, {
    groupId,
    origin: originOf(record),
    attempts,
    dueAtMs,
    error,
  })
  return { key: record.key, value: record.value, headers }
}

/** Not less than the record's share of a batch. */
export function sizeOf({ key, value, headers }: ConsumerRecord): number {
  return headers.reduce(
    (sum, header) => sum + Buffer.byteLength(header.key) + (header.value?.length ?? 0) + 10,
    (key?.length ?? 0) + (value?.length ?? 0),
  )
}

/**
 * Calls `send` until its copies fit `topic`: compressed ever harder, since a source's limit applies to the
 * compressed batch, and at last with the topic's limit raised. `largestBytes` gives the largest one so far.
 */
export async function sendToFit(
  cluster: Cluster,
  topic: string,
  largestBytes: () => number,
  send: (compression: Compression) => Promise<unknown>,
  { signal }: CallOptions,
): Promise<void> {
  const fits = async (compression: Compression): Promise<boolean> => {
    try {
      await send(compression)
      return true
    } catch (error) {
      const code = error instanceof KafkaError ? error.code : null
      if (code === 'MESSAGE_TOO_LARGE' || code === 'RECORD_LIST_TOO_LARGE') return false
      throw error
    }
  }
  if (largestBytes() <= MOST_PLAIN_BYTES && (await fits('none'))) return
  if ((await fits('gzip')) || (await fits('zstd'))) return
  let limit = 0
  const tooLarge = (cause?: unknown): KafkaError => {
    const message =
      `A copy of ${largestBytes()} bytes does not fit topic "${topic}", even compressed. ` +
      `Raise the topic's max.message.bytes to ${limit}, and its segment.bytes if that is less`
    return new KafkaError('MESSAGE_TOO_LARGE', cause ? `${message}. ${messageOf(cause)}` : message, {
      cause,
      topic,
    })
  }
  while (limit < largestBytes()) {
    // Compression adds a little to bytes that it cannot shorten.
    limit = Math.ceil(largestBytes() * 1.001) + HEADROOM_BYTES
    await alterConfigs(cluster, { topic }, { 'max.message.bytes': limit }, { signal }).catch(
      (error: unknown) => {
        throw isRefusal(error) ? tooLarge(error) : error
      },
    )
    cluster.logger.warn({ topic }, `Set max.message.bytes=${limit} on topic "${topic}", so that a copy fits`)
    for (const waitMs of RAISED_LIMIT_WAITS_MS) {
      await sleep(cluster.clock, waitMs, signal)
      if (await fits('gzip')) return
      if (limit < largestBytes()) break
    }
  }
  throw tooLarge()
}
