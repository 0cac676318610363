import { ErrorCode, type ErrorCodeName, KafkaError } from '@tidemark/shared'

export interface Failure {
  errorCode: number
  errorMessage: string
}

/** A refusal as response fields. Anything but a `KafkaError` with one of Kafka's codes is thrown again. */
export function failureOf(thrown: unknown): Failure {
  if (!(thrown instanceof KafkaError) || !Object.hasOwn(ErrorCode, thrown.code)) throw thrown
  return { errorCode: ErrorCode[thrown.code as ErrorCodeName], errorMessage: thrown.message.slice(0, 1000) }
}

/** Runs one item of an administrative request, so that its failure leaves the other items alone. */
export function attempt<T extends object>(
  work: () => T | undefined,
): Partial<T> & { errorCode: number; errorMessage: string | null } {
  try {
    return { ...(work() as T), errorCode: ErrorCode.NONE, errorMessage: null }
  } catch (thrown) {
    return failureOf(thrown) as Partial<T> & Failure
  }
}

/** The keys that occur more than once. */
export function repeated<Key>(keys: Iterable<Key>): Set<Key> {
  const seen = new Set<Key>()
  const again = new Set<Key>()
  for (const key of keys) (seen.has(key) ? again : seen).add(key)
  return again
}
