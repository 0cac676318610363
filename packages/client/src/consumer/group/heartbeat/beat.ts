import type { KafkaError } from '@tidemark/shared'
import type { Answer, Order, Protocol } from './messages.ts'
import type { NextBeat } from './stand-in/messages.ts'

/** One protocol's requests. Each call is one attempt, and throws a `KafkaError` if it fails. */
export interface Beat<P extends Protocol> {
  send(order: Order<P>, signal: AbortSignal): Promise<{ sentAtMs: number; answer: Answer<P> }>
  /** What `send` would send, for a stand-in to repeat. Null until the member has joined. */
  next(order: Order<P>): NextBeat | null
  /** Takes in the response that a stand-in got. */
  adopt(response: { errorCode: number }, sentAtMs: number): Answer<P>
  /** Resolves once the coordinator no longer counts the member. */
  sayGoodbye(memberId: string, signal: AbortSignal): Promise<void>
}

/** Short, so that a dead connection leaves time for another attempt. */
export const GOODBYE_TIMEOUT_MS = 2000

const GONE: ReadonlySet<string> = new Set([
  'UNKNOWN_MEMBER_ID',
  'GROUP_ID_NOT_FOUND',
  'FENCED_INSTANCE_ID',
  'FENCED_MEMBER_EPOCH',
])

/** A goodbye that finds its member gone has nothing left to do. */
export function unlessGone(error: KafkaError): void {
  if (!GONE.has(error.code)) throw error
}
