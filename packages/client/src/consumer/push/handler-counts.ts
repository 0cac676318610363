import type { HandlerCounts } from './push-consumer.ts'

export function newHandlerCounts(): HandlerCounts {
  return {
    succeeded: 0,
    failed: 0,
    timedOut: 0,
    retried: 0,
    skipped: 0,
    deadLettered: 0,
    filtered: 0,
    duplicates: 0,
  }
}
