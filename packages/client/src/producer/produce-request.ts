// One Produce request, and what its response means for each batch.
import { channel } from 'node:diagnostics_channel'
import {
  apis,
  ErrorCode,
  formatAddress,
  groupByTopic,
  type KafkaError,
  type KafkaErrorCode,
  type ProduceResponsePartitionProduceResponse as PartitionResponse,
  type ProduceResponse,
  partitionKey,
} from '@tidemark/shared'
import { asKafkaError, brokerError, restate } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { Broker } from '../cluster/metadata-cache.ts'
import { backoffMs } from '../cluster/retry.ts'
import type { ConnectionPool } from '../network/connection-pool.ts'
import type { PartitionQueue } from './partition-queue.ts'
import type { PendingBatch } from './pending-batch.ts'
import type { ProducerSettings } from './producer-options.ts'
import type { ProducerSession } from './producer-session.ts'
import type { TopicLane } from './topic-lane.ts'
import type { UnansweredWrites } from './unanswered-writes.ts'

export interface Attempt {
  topic: string
  lane: TopicLane
  queue: PartitionQueue
  batch: PendingBatch
}

export interface ProduceContext {
  cluster: Cluster
  settings: ProducerSettings
  session: ProducerSession
  pool: ConnectionPool
  unanswered: UnansweredWrites
}

const codes = (...names: KafkaErrorCode[]): ReadonlySet<string> => new Set(names)

/** A broker can give these after it has appended the batch. */
const MAYBE_WRITTEN = codes(
  'REQUEST_TIMED_OUT',
  'NOT_ENOUGH_REPLICAS_AFTER_APPEND',
  'NOT_LEADER_OR_FOLLOWER',
  'KAFKA_STORAGE_ERROR',
  'NETWORK_EXCEPTION',
  'UNKNOWN_SERVER_ERROR',
  'DUPLICATE_SEQUENCE_NUMBER',
)
const SEQUENCE_LOST = codes('OUT_OF_ORDER_SEQUENCE_NUMBER', 'UNKNOWN_PRODUCER_ID', 'INVALID_PRODUCER_EPOCH')
const TOO_LARGE = codes('MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE')
const BAD_RECORD = codes('INVALID_RECORD', 'INVALID_TIMESTAMP')
const MIN_BATCH_BYTES = 512

const produced = channel('tidemark:produce')

/** Sends one batch each of some partitions, and ends their attempts. It never rejects. */
export async function produce(context: ProduceContext, leader: Broker, attempts: Attempt[]): Promise<void> {
  let response: ProduceResponse | null
  try {
    response = await request(context, leader, attempts)
  } catch (thrown) {
    const error = asKafkaError(thrown)
    // A request that was written may fail for any reason; only sending it again can tell its fate.
    const failure = error.outcomeUnknown ? restate(error, error.message, { retriable: true }) : error
    for (const attempt of attempts) failed(context, attempt, failure)
    return
  }
  const answers = new Map<string, PartitionResponse>()
  for (const { name: topic, partitionResponses } of response?.responses ?? [])
    for (const answer of partitionResponses)
      answers.set(partitionKey({ topic, partition: answer.index }), answer)
  for (const attempt of attempts) {
    const place = partitionKey(attempt.queue)
    const answer = answers.get(place)
    if (response === null) stored(context, attempt, null)
    else if (answer?.errorCode === ErrorCode.NONE) stored(context, attempt, answer)
    else {
      const errorCode = answer?.errorCode ?? ErrorCode.NETWORK_EXCEPTION
      const errorMessage = answer?.recordErrors[0]?.batchIndexErrorMessage ?? answer?.errorMessage
      const error = brokerError(errorCode, `send to ${place}`, {
        errorMessage,
        broker: formatAddress(leader),
      })
      const outcomeUnknown = MAYBE_WRITTEN.has(error.code)
      failed(context, attempt, restate(error, error.message, { outcomeUnknown }), answer)
    }
  }
}

async function request(
  { cluster, settings, session, pool, unanswered }: ProduceContext,
  leader: Broker,
  attempts: Attempt[],
): Promise<ProduceResponse | null> {
  // Half the delivery time leaves room to try another leader when this one has gone silent.
  const timeoutMs = Math.min(
    cluster.settings.requestTimeoutMs,
    Math.max(1000, settings.deliveryTimeoutMs / 2),
  )
  const body = {
    transactionalId: session.transactionalId,
    acks: settings.acks,
    timeoutMs: Math.ceil(timeoutMs * 0.8),
    topicData: groupByTopic(attempts).map(([name, group]) => ({
      name,
      partitionData: group.map(({ queue, batch }) => ({ index: queue.partition, records: batch.bytes })),
    })),
  }
  const options = {
    minVersion: settings.compression === 'zstd' ? 7 : 3,
    maxVersion: session.maxProduceVersion,
    timeoutMs,
  }
  const connection = pool.connection(leader)
  if (settings.acks !== 0) return connection.request(apis.Produce, body, options)
  unanswered.wrote(leader, connection, body.topicData)
  await connection.requestWithoutResponse(apis.Produce, body, options)
  return null
}

function stored(
  { cluster }: ProduceContext,
  { queue, batch }: Attempt,
  answer: PartitionResponse | null,
): void {
  const baseOffset = answer?.baseOffset ?? null
  const now = cluster.clock.monotonic()
  queue.acknowledge(batch, baseOffset, now, answer ?? undefined)
  if (!produced.hasSubscribers) return
  produced.publish({
    clientId: cluster.settings.clientId,
    topic: queue.topic,
    partition: queue.partition,
    baseOffset,
    recordCount: batch.recordCount,
    bytes: batch.bytes.length,
    retries: batch.failures,
    durationMs: now - batch.arrival.at,
  })
}

function failed(
  { cluster, session }: ProduceContext,
  { lane, queue, batch }: Attempt,
  error: KafkaError,
  answer?: PartitionResponse,
): void {
  const retryAt = cluster.clock.monotonic() + backoffMs(cluster.runtime.random, batch.failures + 1)
  if (!queue.attemptFailed(batch, error, retryAt)) return
  const fields = { topic: queue.topic, partition: queue.partition, code: error.code }
  if (error.retriable) {
    cluster.logger.debug(fields, `${error.message}; trying again`)
    cluster.invalidate(queue.topic)
  } else if (session.sequencing === 'idempotent' && SEQUENCE_LOST.has(error.code)) {
    if (!queue.expectsGap)
      cluster.logger.warn(
        fields,
        `${error.message}. The broker may have lost earlier records; starting a new sequence`,
      )
    queue.resequence(error)
  } else if (TOO_LARGE.has(error.code)) {
    if (batch.recordCount > 1)
      lane.maxBatchBytes = Math.min(lane.maxBatchBytes, Math.max(MIN_BATCH_BYTES, batch.sizeBytes >> 1))
    divide(queue, batch, new Set(), error)
  } else if (BAD_RECORD.has(error.code))
    divide(queue, batch, new Set(answer?.recordErrors.map((each) => each.batchIndex)), error)
  else queue.abandon(error)
}

/** Fails the records that the broker named. If it named none, halving finds them. */
function divide(queue: PartitionQueue, batch: PendingBatch, named: Set<number>, error: KafkaError): void {
  const all = Array.from({ length: batch.recordCount }, (_, index) => index)
  const bad = all.filter((index) => named.has(index) || all.length === 1)
  const half = all.length >> 1
  if (bad.length === 0) queue.divide([all.slice(0, half), all.slice(half)], [], error)
  else queue.divide([all.filter((index) => !named.has(index) && all.length > 1)], bad, error)
}
