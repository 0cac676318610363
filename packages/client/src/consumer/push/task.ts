import type { ConsumerRecord } from '@tidemark/shared'
import type { Chunk } from '../partition/completion-tracker.ts'
import type { Lane, Schedulable } from './dispatch/key-scheduler.ts'

/** One record on its way through the handler, over all its attempts in this lease. */
export class Task implements Schedulable<Task> {
  readonly chunk: Chunk<ConsumerRecord>
  readonly index: number
  /** Undecoded. A copy from a retry topic is shown here as the record it was made from. */
  record: ConsumerRecord
  attempt = 1
  lane: Lane<Task> | null = null
  /** Whether it blocks its key or partition in the scheduler. */
  held = false
  /** Why the record needs no handler. */
  dropped: 'filtered' | 'duplicates' | null = null
  /** What de-duplication remembers once the handler has succeeded. */
  identity: string | null = null
  /** Why a copy from a retry topic goes to the dead letters unhandled. */
  rejection: Error | null = null

  constructor(chunk: Chunk<ConsumerRecord>, index: number) {
    this.chunk = chunk
    this.index = index
    this.record = chunk.records[index] as ConsumerRecord
  }

  get key(): Buffer | null {
    return this.record.key
  }
}
