import type { Patch } from './bundle.ts'
import type { CheckerName } from './simulate.ts'

/** Bugs that show the checkers can fail. They exist only in a bundle that a test builds. */
export const PLANTED_BUGS: Record<string, Patch & { caughtBy: CheckerName }> = {
  'commit on fetch': {
    file: 'packages/client/src/consumer/partition/owned-partition.ts',
    find: 'return lease.checkpoint()',
    replace: 'return { ...lease.checkpoint(), nextOffset: lease.buffer.fetchOffset }',
    caughtBy: 'commitsFollowWork',
  },
  'watermark off by one': {
    file: 'packages/client/src/consumer/partition/completion-tracker.ts',
    find: 'return this.lowestUnfinished ?? this.#position',
    replace: 'return this.lowestUnfinished === null ? this.#position : this.lowestUnfinished + 1n',
    caughtBy: 'commitsFollowWork',
  },
  'no lease check': {
    file: 'packages/client/src/consumer/push/dispatch/dispatcher.ts',
    find: 'if (!this.#host.isLive()) return false',
    replace: '',
    caughtBy: 'sessionsHold',
  },
  'retry finished before its acknowledgement': {
    file: 'packages/client/src/consumer/push/failure/recovery.ts',
    find: 'const problem = await write()',
    replace: 'this.#host.finish(task); const problem = await write()',
    caughtBy: 'commitsFollowWork',
  },
  'sequence reuse': {
    file: 'packages/client/src/producer/partition-queue.ts',
    find: "if (gap.cause === 'refused' && doubtful.length === 0) this.#nextSequence = gap.sequence",
    replace: 'if (true) this.#nextSequence = gap.sequence',
    caughtBy: 'honestReceipts',
  },
}
