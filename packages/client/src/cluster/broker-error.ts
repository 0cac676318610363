import {
  ErrorCode,
  type ErrorCodeName,
  errorName,
  KafkaError,
  type KafkaErrorDetails,
  messageOf,
  type TopicPartition,
} from '@tidemark/shared'

const ADVICE: Partial<Record<ErrorCodeName, string>> = {
  UNKNOWN_TOPIC_OR_PARTITION: 'the topic or partition does not exist',
  LEADER_NOT_AVAILABLE: 'the partition has no leader at the moment',
  NOT_LEADER_OR_FOLLOWER: "the partition's leader has moved",
  MESSAGE_TOO_LARGE: "the batch is over the topic's max.message.bytes",
  OFFSET_METADATA_TOO_LARGE: "the metadata is over the broker's offset.metadata.max.bytes",
  COORDINATOR_LOAD_IN_PROGRESS: 'the coordinator is still loading',
  COORDINATOR_NOT_AVAILABLE:
    "there is no coordinator; if this lasts, check that the cluster has as many brokers as its internal topics' replication factor",
  INVALID_TOPIC_EXCEPTION: 'the topic name is illegal, or the topic is internal',
  NOT_ENOUGH_REPLICAS: 'fewer replicas are in sync than min.insync.replicas',
  ILLEGAL_GENERATION: 'the group has rebalanced since',
  INCONSISTENT_GROUP_PROTOCOL: "the group's members have no assignor or protocol in common",
  UNKNOWN_MEMBER_ID: 'the group does not know this member',
  INVALID_SESSION_TIMEOUT:
    "sessionTimeoutMs is outside the broker's group.min.session.timeout.ms and group.max.session.timeout.ms",
  TOPIC_AUTHORIZATION_FAILED: 'this user has no right to the topic',
  GROUP_AUTHORIZATION_FAILED: 'this user has no right to the group',
  CLUSTER_AUTHORIZATION_FAILED: 'this user has no right to this cluster operation',
  TRANSACTIONAL_ID_AUTHORIZATION_FAILED: 'this user has no right to the transactional id',
  INVALID_TRANSACTION_TIMEOUT: "transactionTimeoutMs is over the broker's transaction.max.timeout.ms",
  PRODUCER_FENCED: 'a newer producer has taken this transactional id, or the transaction timed out',
  UNSUPPORTED_FOR_MESSAGE_FORMAT:
    'the topic has a message.format.version before 0.11; such a topic takes no transactions, needs "idempotent" set to false, and before 0.10 cannot be searched by time',
  FENCED_INSTANCE_ID: 'another consumer has joined with the same instanceId',
  UNRELEASED_INSTANCE_ID: 'another consumer still holds this instanceId',
  NON_EMPTY_GROUP: 'the group still has members; stop them first',
  GROUP_ID_NOT_FOUND: 'the group does not exist',
  GROUP_SUBSCRIBED_TO_TOPIC: 'the group still has members that read the topic; stop them first',
  UNSTABLE_OFFSET_COMMIT: 'an open transaction holds offsets of this group',
}

/**
 * The error for a code in a response. `action` completes "Cannot …", as in `describe topic "orders"`.
 * The broker's own `errorMessage`, if there is one, takes the place of the usual advice.
 */
export function brokerError(
  errorCode: number,
  action: string,
  { errorMessage, ...details }: KafkaErrorDetails & { errorMessage?: string | null } = {},
): KafkaError {
  const code = errorName(errorCode)
  const advice = errorMessage || ADVICE[code]
  return new KafkaError(code, `Cannot ${action}: ${advice ? `${advice} (${code})` : code}`, details)
}

export function noSuchPartition(
  verb: string,
  { topic, partition }: TopicPartition,
  partitionCount: number,
): KafkaError {
  const errorMessage = `the topic has only partitions 0 to ${partitionCount - 1}`
  return brokerError(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, `${verb} ${topic}-${partition}`, {
    errorMessage,
    topic,
    partition,
    retriable: false,
  })
}

/** A copy of `error` with another message or other details. */
export function restate(error: KafkaError, message: string, details: KafkaErrorDetails = {}): KafkaError {
  const { code, ...kept } = error
  return new KafkaError(code, message, { ...kept, cause: error.cause, ...details })
}

export function asKafkaError(thrown: unknown): KafkaError {
  if (thrown instanceof KafkaError) return thrown
  return new KafkaError('UNKNOWN_SERVER_ERROR', messageOf(thrown), { cause: thrown })
}

/** Whether work that has no deadline should try again. A broker's own unexplained error counts as passing. */
export function isPassing(error: KafkaError): boolean {
  return error.retriable || (error.code === 'UNKNOWN_SERVER_ERROR' && error.cause === undefined)
}
