import type { KafkaError } from '@tidemark/shared'
import { isPassing, restate } from '../../cluster/broker-error.ts'
import type { Lease } from '../partition/lease.ts'

/** A new connection may cure a damaged response, but not this many in a row. */
const MOST_UNREADABLE_RESPONSES = 5
const MOST_NAMED = 3

/** Ends the retries of responses that cannot be read, and adds the positions asked for to a lasting error. */
export function fetchFailure(error: KafkaError, asked: readonly Lease[]): KafkaError {
  const [first] = asked
  const malformed = error.code === 'MALFORMED_MESSAGE'
  for (const { fetching: progress } of asked) {
    const before = progress.failures > 0 ? progress.unreadable : 0
    progress.unreadable = malformed ? before + 1 : 0
  }
  const spent = asked.some(({ fetching }) => fetching.unreadable >= MOST_UNREADABLE_RESPONSES)
  if (first === undefined || (isPassing(error) && !spent)) return error
  const named = asked.slice(0, MOST_NAMED).map(({ key, buffer }) => `${key} at offset ${buffer.fetchOffset}`)
  const others = asked.length > MOST_NAMED ? ` and ${asked.length - MOST_NAMED} more` : ''
  const { topic, partition } = first
  const offset = first.buffer.fetchOffset
  const message = `Cannot read ${named.join(', ')}${others}. ${error.message}`
  return restate(error, message, { topic, partition, offset, retriable: false })
}
