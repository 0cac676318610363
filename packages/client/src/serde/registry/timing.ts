import { KafkaError, type Runtime, sleep } from '@tidemark/shared'

/** What the waits of one registry client share. */
export interface Timing {
  readonly runtime: Pick<Runtime, 'clock' | 'random'>
  readonly closing: AbortSignal
}

export function closedError(): KafkaError {
  return new KafkaError('CLOSED', 'The Schema Registry client is closed')
}

export function pause({ runtime, closing }: Timing, delayMs: number): Promise<void> {
  return sleep(runtime.clock, delayMs, closing).catch(() => Promise.reject(closedError()))
}
