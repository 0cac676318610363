import type { KafkaError } from '@tidemark/shared'
import { restate } from '../cluster/broker-error.ts'
import type { Progress } from './lease-progress.ts'

/** A new connection may cure a damaged response, but not this many in a row. */
const MOST_UNREADABLE_RESPONSES = 5
const MOST_NAMED = 3

/** Adds the positions asked for to the error of a response that could not be read, and ends its retries. */
export function fetchFailure(error: KafkaError, asked: readonly Progress[]): KafkaError {
  const [first] = asked
  if (first === undefined || (error.code !== 'MALFORMED_MESSAGE' && error.code !== 'LIMIT_EXCEEDED'))
    return error
  for (const progress of asked) {
    const inARow = progress.failures > 0 && progress.lastError?.code === error.code
    progress.unreadable = inARow ? progress.unreadable + 1 : 1
  }
  const retriable = error.retriable && asked.every(({ unreadable }) => unreadable < MOST_UNREADABLE_RESPONSES)
  const named = asked.slice(0, MOST_NAMED).map(({ lease }) => `${lease.key} at offset ${lease.fetchOffset}`)
  const others = asked.length > MOST_NAMED ? ` and ${asked.length - MOST_NAMED} more` : ''
  const { topic, partition, fetchOffset: offset } = first.lease
  const message = `Cannot fetch ${named.join(', ')}${others}. ${error.message}`
  return restate(error, message, { topic, partition, offset, retriable })
}
