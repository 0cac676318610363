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

/** One partition of a request. Of several batches for it, the last good one is appended, and a bad one is reported. */
interface Write {
  readonly index: number
  readonly partition: Partition | undefined
  batch?: RecordBatch
  /** Why a batch was refused before any log saw it. */
  refusal?: Result
  result?: Result
}

interface TopicWrites {
  readonly name: string
  readonly topicId: string
  readonly writes: Map<number, Write>
}

const MAGIC_AT = 16
const FULL_LOG_INTERVAL_MS = 10_000
/** Kafka gives the log start offset with every other error of an append. */
const WITHOUT_LOG_START: readonly number[] = [
  ErrorCode.CORRUPT_MESSAGE,
  ErrorCode.INVALID_TOPIC_EXCEPTION,
  ErrorCode.MESSAGE_TOO_LARGE,
  ErrorCode.RECORD_LIST_TOO_LARGE,
]

export function produceHandler(cluster: ClusterState, transactions: TransactionCoordinator): Handler {
  let reportedFullAt = Number.NEGATIVE_INFINITY

  /** Throws Kafka's error for a request that fails as a whole. */
  function sort({ topicData, transactionalId }: ProduceRequest, version: number): TopicWrites[] {
    const topics = new Map<string, TopicWrites>()
    const byId = version >= 13
    for (const { name, topicId, partitionData } of topicData) {
      const topic = byId ? cluster.topicById(topicId) : cluster.topics.get(name)
      const missing = byId && !topic ? ErrorCode.UNKNOWN_TOPIC_ID : ErrorCode.UNKNOWN_TOPIC_OR_PARTITION
      for (const { index, records } of partitionData) {
        const listed = topics.get(byId ? topicId : name) ?? { name, topicId, writes: new Map() }
        topics.set(byId ? topicId : name, listed)
        const write: Write = listed.writes.get(index) ?? { index, partition: topic?.partitions[index] }
        listed.writes.set(index, write)
        const batch = batchAt(records, 0)
        if (batch?.transactional && transactionalId === null)
          throw new KafkaError(
            'TRANSACTIONAL_ID_AUTHORIZATION_FAILED',
            'A transactional batch needs a transactional id',
          )
        try {
          if (write.partition === undefined) write.refusal = { errorCode: missing }
          else write.batch = onlyBatch(batch, records, version)
        } catch (thrown) {
          write.refusal = failureOf(thrown)
        }
      }
    }
    return [...topics.values()]
  }

  /** Asks the coordinator about each transactional batch. False if one has to wait for the markers of the last transaction. */
  function verify(
    writes: Write[],
    { transactionalId }: ProduceRequest,
    { version, nodeId }: RequestContext,
  ): boolean {
    if (transactionalId === null) return true
    const mode = writeModeOf(version)
    const transactional = writes.filter(({ batch }) => batch?.transactional)
    if (new Set(transactional.map(({ batch }) => `${batch?.producerId} ${batch?.producerEpoch}`)).size > 1)
      throw new KafkaError('INVALID_PRODUCER_ID_MAPPING', 'A request has the batches of several producers')
    for (const write of transactional) {
      const { partition, batch } = write as Required<Write> & { partition: Partition }
      const { producerId, producerEpoch, baseSequence } = batch
      const producer = { transactionalId, producerId, producerEpoch }
      const errorCode =
        leadershipError(partition, nodeId) || transactions.admitWrite(partition, producer, mode, baseSequence)
      write.result = errorCode === ErrorCode.NONE ? undefined : unverified(errorCode, mode)
    }
    return !transactional.some(({ result }) => result?.errorCode === ErrorCode.CONCURRENT_TRANSACTIONS)
  }

  async function verifyAgain(
    writes: Write[],
    request: ProduceRequest,
    context: RequestContext,
  ): Promise<void> {
    const { clock, config } = cluster
    const untilMs = clock.monotonic() + config['add.partitions.to.txn.retry.backoff.max.ms']
    while (clock.monotonic() < untilMs) {
      await new Promise<void>((resolve) =>
        clock.setTimer(config['add.partitions.to.txn.retry.backoff.ms'], resolve),
      )
      if (verify(writes, request, context)) return
    }
  }

  function append(
    partition: Partition,
    sent: RecordBatch,
    { acks }: ProduceRequest,
    context: RequestContext,
  ): Result {
    const { log, topic, config } = partition
    if (acks < -1 || acks > 1) return { errorCode: ErrorCode.INVALID_REQUIRED_ACKS }
    if (isInternalTopic(topic) && context.clientId !== '__admin_client')
      throw new KafkaError(
        'INVALID_TOPIC_EXCEPTION',
        `Topic "${topic}" is internal, so clients cannot write to it`,
      )
    // The topic may have been deleted while the request waited for markers.
    if (cluster.topicById(partition.parent.id) === undefined)
      return { errorCode: ErrorCode.UNKNOWN_TOPIC_OR_PARTITION }
    const errorCode = leadershipError(partition, context.nodeId)
    if (errorCode !== ErrorCode.NONE) return { errorCode }
    if (acks === -1 && !cluster.hasEnoughReplicas(partition))
      throw new KafkaError(
        'NOT_ENOUGH_REPLICAS',
        `Fewer replicas are running than "min.insync.replicas", ${config['min.insync.replicas']}`,
      )
    const batch = admitBatch(cluster, partition, sent)
    const idempotent = batch.producerId >= 0n
    const earlier = idempotent ? log.producers.duplicateOf(batch) : undefined
    if (earlier === undefined) {
      if (idempotent) log.producers.check(batch)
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

  function appendAll(
    topics: TopicWrites[],
    request: ProduceRequest,
    context: RequestContext,
  ): Draft<ProduceResponse> {
    const hints = new LeaderHints()
    const finish = (write: Write): Result => {
      const { index, partition, batch } = write
      try {
        if (partition && batch) write.result ??= append(partition, batch, request, context)
      } catch (thrown) {
        const failure = failureOf(thrown)
        const logStartOffset = WITHOUT_LOG_START.includes(failure.errorCode)
          ? -1n
          : partition?.log.startOffset
        write.result = {
          ...failure,
          logStartOffset,
          recordErrors: thrown instanceof RecordsRefused ? thrown.recordErrors : [],
        }
      }
      const result = write.refusal ?? write.result ?? {}
      result.index = index
      result.baseOffset ??= -1n
      if (partition && result.errorCode === ErrorCode.NOT_LEADER_OR_FOLLOWER)
        result.currentLeader = hints.hint(partition)
      return result
    }
    const responses = topics.map(({ name, topicId, writes }) => ({
      name,
      topicId,
      partitionResponses: [...writes.values()].map(finish),
    }))
    return { responses, nodeEndpoints: hints.endpoints(cluster, context.listener) }
  }

  return defineHandler({
    api: apis.Produce,
    versions: [3, 13],
    handle(request, context) {
      const topics = sort(request, context.version)
      const writes =
        request.transactionalId === null ? [] : topics.flatMap((topic) => [...topic.writes.values()])
      if (verify(writes, request, context)) return appendAll(topics, request, context)
      return verifyAgain(writes, request, context).then(() => appendAll(topics, request, context))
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
  const topics = new Map<string, { name: string; topicId: string; indexes: Set<number> }>()
  for (const { name, topicId, partitionData } of request.topicData) {
    const topic = topics.get(name || topicId) ?? { name, topicId, indexes: new Set() }
    for (const { index } of partitionData) topic.indexes.add(index)
    if (topic.indexes.size > 0) topics.set(name || topicId, topic)
  }
  return {
    responses: [...topics.values()].map(({ name, topicId, indexes }) => ({
      name,
      topicId,
      partitionResponses: [...indexes].map((index) => ({ index, errorCode, baseOffset: -1n })),
    })),
  }
}

/** Null where there is no whole batch in format v2. */
function batchAt(records: Buffer | null, start: number): RecordBatch | null {
  const magic = records?.[start + MAGIC_AT]
  return records === null || magic === 0 || magic === 1 ? null : readBatch(records, start)
}

/** As in Kafka, the start of a second batch is dropped without a word. */
function onlyBatch(first: RecordBatch | null, records: Buffer | null, version: number): RecordBatch {
  if (first === null) throw invalidRecord('it is not a whole batch in format v2')
  if (first.compression === 'zstd' && version < 7)
    throw new KafkaError('UNSUPPORTED_COMPRESSION_TYPE', 'zstd needs version 7 of Produce or later')
  if (batchAt(records, first.bytes.length) !== null)
    throw invalidRecord('a partition takes exactly one batch in each request')
  return first
}

function writeModeOf(version: number): WriteMode {
  if (version >= 12) return 'enrol'
  return version === 11 ? 'verify-abortable' : 'verify'
}

function unverified(errorCode: number, mode: WriteMode): Result {
  // Producers retry a send on NOT_ENOUGH_REPLICAS, but not on a coordinator's errors.
  const passing =
    errorCode === ErrorCode.COORDINATOR_NOT_AVAILABLE ||
    (errorCode === ErrorCode.CONCURRENT_TRANSACTIONS && mode !== 'enrol')
  return {
    errorCode: passing ? ErrorCode.NOT_ENOUGH_REPLICAS : errorCode,
    errorMessage: `The partition is not part of an open transaction of this producer: ${errorName(errorCode)}`,
  }
}
