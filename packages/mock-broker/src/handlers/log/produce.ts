import {
  apis,
  type Draft,
  ErrorCode,
  errorName,
  KafkaError,
  type ProduceRequest,
  type ProduceResponse,
  type RecordBatch,
  readBatch,
} from '@tidemark/shared'
import { admitBatch, checkRoom, invalidRecord, RecordsRefused } from '../../cluster/batch-admission.ts'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { isInternalTopic, type Partition } from '../../cluster/topic.ts'
import type { TransactionCoordinator, WriteMode } from '../../transaction/transaction-coordinator.ts'
import { defineHandler, type Handler, type RequestContext, topicNameOf } from '../handler.ts'
import { failureOf } from '../outcome.ts'
import { LeaderHints, leadershipError } from './leadership.ts'

type Result = Draft<ProduceResponse['responses'][number]['partitionResponses'][number]>

const MAGIC_AT = 16
const FULL_LOG_INTERVAL_MS = 10_000

export function produceHandler(cluster: ClusterState, transactions: TransactionCoordinator): Handler {
  let reportedFullAt = Number.NEGATIVE_INFINITY

  function append(
    partition: Partition,
    sent: RecordBatch,
    request: ProduceRequest,
    context: RequestContext,
  ): Result {
    const { log, topic, config } = partition
    if (isInternalTopic(topic) && context.clientId !== '__admin_client') {
      throw new KafkaError(
        'INVALID_TOPIC_EXCEPTION',
        `Topic "${topic}" is internal, so clients cannot write to it`,
      )
    }
    if (request.acks === -1) checkReplicas(cluster, partition)
    const mode = writeModeOf(context.version)
    if (sent.transactional) checkTransaction(transactions, partition, sent, request, mode)
    const batch = admitBatch(cluster, partition, sent)
    const idempotent = batch.producerId >= 0n
    const earlier = idempotent ? log.producers.duplicateOf(batch) : undefined
    if (earlier === undefined) {
      if (idempotent) log.producers.check(batch, batch.transactional && mode === 'enrol')
      checkRoomLoudly(batch)
    }
    const stamped = earlier !== undefined || config['message.timestamp.type'] === 'LogAppendTime'
    return {
      baseOffset: earlier?.baseOffset ?? partition.append(batch),
      logAppendTimeMs: stamped ? BigInt(earlier?.timestampMs ?? batch.maxTimestampMs) : -1n,
      logStartOffset: log.startOffset,
    }
  }

  /** Old clients show no error message, so the reason is logged too. */
  function checkRoomLoudly(batch: RecordBatch): void {
    try {
      checkRoom(cluster, [batch])
    } catch (error) {
      if (cluster.clock.monotonic() - reportedFullAt >= FULL_LOG_INTERVAL_MS) {
        reportedFullAt = cluster.clock.monotonic()
        cluster.logger.error({ heldBytes: cluster.usage.bytes }, (error as Error).message)
      }
      throw error
    }
  }

  function produce(
    partition: Partition,
    records: Buffer | null,
    request: ProduceRequest,
    context: RequestContext,
    hints: LeaderHints,
  ): Result {
    try {
      const batch = onlyBatchOf(records, context.version)
      const errorCode = leadershipError(partition, context.nodeId)
      if (errorCode === ErrorCode.NONE) return append(partition, batch, request, context)
      return { errorCode, baseOffset: -1n, currentLeader: hints.hint(partition) }
    } catch (thrown) {
      const recordErrors = thrown instanceof RecordsRefused ? thrown.recordErrors : []
      return {
        ...failureOf(thrown),
        recordErrors,
        baseOffset: -1n,
        logStartOffset: partition.log.startOffset,
      }
    }
  }

  return defineHandler({
    api: apis.Produce,
    versions: [3, 13],
    handle(request, context) {
      if (request.acks < -1 || request.acks > 1) return refuse(request, ErrorCode.INVALID_REQUIRED_ACKS)
      const byId = context.version >= 13
      const hints = new LeaderHints()
      const responses = request.topicData.map(({ name, topicId, partitionData }) => {
        const topic = byId ? cluster.topicById(topicId) : cluster.topics.get(name)
        const missing = byId && !topic ? ErrorCode.UNKNOWN_TOPIC_ID : ErrorCode.UNKNOWN_TOPIC_OR_PARTITION
        const partitionResponses = partitionData.map(({ index, records }): Result => {
          const partition = topic?.partitions[index]
          if (partition === undefined) return { index, errorCode: missing, baseOffset: -1n }
          const result = produce(partition, records, request, context, hints)
          result.index = index
          return result
        })
        return { name, topicId, partitionResponses }
      })
      return { responses, nodeEndpoints: hints.endpoints(cluster, context.listener) }
    },
    errorResponse: refuse,
    subjects: (request) => ({
      topics: request.topicData.map(({ name, topicId }) => topicNameOf(cluster, name, topicId)),
    }),
    delivery(request, { responses = [] }) {
      if (request.acks !== 0) return 'reply'
      // With no response to read, a closed connection is how the producer learns of an error.
      const failed = responses.some((topic) => topic.partitionResponses?.some(({ errorCode }) => errorCode))
      return failed ? 'disconnect' : 'discard'
    },
  })
}

function refuse(request: ProduceRequest, errorCode: number): Draft<ProduceResponse> {
  return {
    responses: request.topicData.map(({ name, topicId, partitionData }) => ({
      name,
      topicId,
      partitionResponses: partitionData.map(({ index }) => ({ index, errorCode, baseOffset: -1n })),
    })),
  }
}

function onlyBatchOf(records: Buffer | null, version: number): RecordBatch {
  const magic = records?.[MAGIC_AT]
  if (magic === 0 || magic === 1) throw invalidRecord(`it is in format v${magic}, not v2`)
  const batch = records === null ? null : readBatch(records)
  if (batch === null || batch.bytes.length !== records?.length) {
    throw invalidRecord('a partition takes exactly one whole batch in each request')
  }
  if (batch.compression === 'zstd' && version < 7) {
    throw new KafkaError('UNSUPPORTED_COMPRESSION_TYPE', 'zstd needs version 7 of Produce or later')
  }
  return batch
}

function checkReplicas(cluster: ClusterState, partition: Partition): void {
  const needed = Math.min(partition.config['min.insync.replicas'], partition.replicas.length)
  if (needed === 1 || cluster.inSyncReplicas(partition).length >= needed) return
  throw new KafkaError(
    'NOT_ENOUGH_REPLICAS',
    `Fewer replicas are running than "min.insync.replicas", ${needed}`,
  )
}

function writeModeOf(version: number): WriteMode {
  if (version >= 12) return 'enrol'
  return version === 11 ? 'verify-abortable' : 'verify'
}

function checkTransaction(
  transactions: TransactionCoordinator,
  partition: Partition,
  { producerId, producerEpoch }: RecordBatch,
  { transactionalId }: ProduceRequest,
  mode: WriteMode,
): void {
  if (transactionalId === null) {
    throw new KafkaError(
      'TRANSACTIONAL_ID_AUTHORIZATION_FAILED',
      'A transactional batch needs a transactional id',
    )
  }
  const code = errorName(
    transactions.admitWrite(partition, { transactionalId, producerId, producerEpoch }, mode),
  )
  if (code === 'NONE') return
  // Producers retry a send on NOT_ENOUGH_REPLICAS, but not on a coordinator's errors.
  const passing =
    code === 'COORDINATOR_NOT_AVAILABLE' || (code === 'CONCURRENT_TRANSACTIONS' && mode !== 'enrol')
  throw new KafkaError(
    passing ? 'NOT_ENOUGH_REPLICAS' : code,
    `The partition is not part of an open transaction of this producer: ${code}`,
  )
}
