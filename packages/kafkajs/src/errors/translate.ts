import { KafkaError } from '@tidemark/client'
import { ErrorCode, type ErrorCodeName, messageOf } from '@tidemark/shared'
import {
  KafkaJSConnectionError,
  KafkaJSError,
  KafkaJSNonRetriableError,
  KafkaJSNotImplemented,
  KafkaJSNumberOfRetriesExceeded,
  KafkaJSOffsetOutOfRange,
  KafkaJSProtocolError,
  KafkaJSRequestTimeoutError,
  KafkaJSSASLAuthenticationError,
} from './classes.ts'

/** kafkajs keeps the names that these codes had in older releases of Kafka. */
const OLD_NAMES: Partial<Record<ErrorCodeName, string>> = {
  UNKNOWN_SERVER_ERROR: 'UNKNOWN',
  NOT_LEADER_OR_FOLLOWER: 'NOT_LEADER_FOR_PARTITION',
  COORDINATOR_LOAD_IN_PROGRESS: 'GROUP_LOAD_IN_PROGRESS',
  COORDINATOR_NOT_AVAILABLE: 'GROUP_COORDINATOR_NOT_AVAILABLE',
  NOT_COORDINATOR: 'NOT_COORDINATOR_FOR_GROUP',
}

/** The kafkajs form of an error from the engine, with the original as its cause. Others pass through. */
export function translate(cause: unknown): Error {
  if (!(cause instanceof KafkaError))
    return cause instanceof Error ? cause : new KafkaJSError(messageOf(cause))
  const { code, message, retriable, broker, topic, partition } = cause
  switch (code) {
    case 'SASL_AUTHENTICATION_FAILED':
    case 'UNSUPPORTED_SASL_MECHANISM':
      return new KafkaJSSASLAuthenticationError(message, { cause })
    case 'CONNECTION_FAILED':
    case 'NETWORK_EXCEPTION':
    case 'TLS_FAILED':
      return exhausted(new KafkaJSConnectionError(message, { broker, cause }))
    case 'TIMED_OUT':
      return exhausted(new KafkaJSRequestTimeoutError(message, { broker, cause }))
  }
  if (!(code in ErrorCode)) {
    return retriable ? new KafkaJSError(message, { cause }) : new KafkaJSNonRetriableError(message, { cause })
  }
  const name = code as ErrorCodeName
  const failure = { message, retriable, type: OLD_NAMES[name] ?? name, code: ErrorCode[name] }
  return code === 'OFFSET_OUT_OF_RANGE'
    ? new KafkaJSOffsetOutOfRange(failure, { topic, partition })
    : new KafkaJSProtocolError(failure, { cause })
}

/** The engine reports a passing failure only once it has stopped retrying, which it does by time. */
export function exhausted(last: Error): Error {
  return new KafkaJSNumberOfRetriesExceeded(last)
}

/** Runs a call to the engine, and throws what kafkajs would. */
export async function translated<T>(call: () => T | Promise<T>): Promise<T> {
  try {
    return await call()
  } catch (error) {
    throw translate(error)
  }
}

export function unsupported(feature: string): KafkaJSNotImplemented {
  return new KafkaJSNotImplemented(
    `@tidemark/kafkajs does not support ${feature}. See docs/migrating-from-kafkajs.md in Tidemark.`,
  )
}

/** Null if the call succeeds, or the broker's refusal. Any other failure still rejects. */
export async function protocolErrorOf(call: Promise<unknown>): Promise<KafkaJSProtocolError | null> {
  try {
    await call
    return null
  } catch (error) {
    if (error instanceof KafkaJSProtocolError) return error
    throw error
  }
}

const REBALANCE_CODES = new Set([
  'REBALANCE_IN_PROGRESS',
  'ILLEGAL_GENERATION',
  'UNKNOWN_MEMBER_ID',
  'NOT_ASSIGNED',
  'MEMBERSHIP_LOST',
])

/** Whether a translated error says only that the member's partitions have moved or are moving. */
export function isRebalance(error: unknown): boolean {
  if (!(error instanceof KafkaJSError)) return false
  const code =
    error instanceof KafkaJSProtocolError ? error.type : (error.cause as KafkaError | undefined)?.code
  return REBALANCE_CODES.has(code ?? '')
}
