import { ErrorCode, type ErrorCodeName, KafkaError } from '@tidemark/shared'

const MAX_REPEATS = 100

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
export function outcomeOf<T extends object>(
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

/** Each repeat of a name gets a whole answer again, so a small request could ask for gigabytes. */
export function checkRepeats(names: readonly string[]): void {
  const repeats = names.length - new Set(names).size
  if (repeats <= MAX_REPEATS) return
  throw new KafkaError(
    'INVALID_REQUEST',
    `The request repeats names ${repeats} times, and the limit is ${MAX_REPEATS}`,
  )
}

export function invalidRequest(message: string): KafkaError {
  return new KafkaError('INVALID_REQUEST', message)
}
