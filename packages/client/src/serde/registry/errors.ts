import { KafkaError, messageOf } from '@tidemark/shared'

/** `retriable` marks an outage, as opposed to a refusal. */
export function registryError(message: string, retriable = false, cause?: unknown): KafkaError {
  return new KafkaError('SCHEMA_REGISTRY_FAILED', message, { retriable, cause })
}

/** The registry itself, and no gateway before it, says that it has no such schema, subject or version. */
export class NotRegistered extends KafkaError {
  constructor(message: string) {
    super('SCHEMA_REGISTRY_FAILED', message)
  }
}

/** A record names a schema that does not exist. No other failure of a look-up is the record's fault. */
export class UnknownSchema extends NotRegistered {}

/** Makes a failed look-up retriable, which tells a consumer to hold the record and ask again. */
export function asReadFailure(cause: unknown): KafkaError {
  if (!(cause instanceof KafkaError)) return registryError(messageOf(cause), true, cause)
  if (cause.retriable || cause instanceof UnknownSchema) return cause
  return new KafkaError(cause.code, cause.message, { retriable: true, cause: cause.cause })
}
