import type { Patch } from './bundle.ts'
import type { CheckerName } from './simulate.ts'

export interface PlantedBug extends Patch {
  caughtBy: CheckerName
  /** Tried before the other seeds, only to save time. */
  likelySeed: number
}

/** Bugs that show the checkers can fail. They exist only in a bundle that a test builds. */
export const PLANTED_BUGS: Record<string, PlantedBug> = {
  'commit on fetch': {
    file: 'packages/client/src/consumer/partition/owned-partition.ts',
    find: 'return lease.checkpoint()',
    replace: 'return { ...lease.checkpoint(), nextOffset: lease.buffer.fetchOffset }',
    caughtBy: 'commitsFollowWork',
    likelySeed: 2,
  },
  'watermark off by one': {
    file: 'packages/client/src/consumer/partition/completion-tracker.ts',
    find: 'return this.lowestUnfinished ?? this.#position',
    replace: 'return this.lowestUnfinished === null ? this.#position : this.lowestUnfinished + 1n',
    caughtBy: 'commitsFollowWork',
    likelySeed: 4,
  },
  'no lease check': {
    file: 'packages/client/src/consumer/push/dispatch/dispatcher.ts',
    find: 'if (!this.#host.isLive()) return false',
    replace: '',
    caughtBy: 'sessionsHold',
    likelySeed: 10,
  },
  'retry finished before its acknowledgement': {
    file: 'packages/client/src/consumer/push/failure/recovery.ts',
    find: 'const problem = await write(send)',
    replace: 'this.#host.finish(task); const problem = await write(send)',
    caughtBy: 'commitsFollowWork',
    likelySeed: 19,
  },
  'a named position passes unfinished work': {
    file: 'packages/client/src/consumer/partition/owned-partition.ts',
    find: 'if (unfinished < nextOffset) {',
    replace: 'if (false) {',
    caughtBy: 'commitsFollowWork',
    likelySeed: 5,
  },
  'a loop that ends early counts as complete': {
    file: 'packages/client/src/consumer/pull/polled-records.ts',
    find: 'this.#trace.stopped(this.#pass, true)',
    replace: 'this.#trace.completed(this.#pass)',
    caughtBy: 'commitsFollowWork',
    likelySeed: 64,
  },
  'aborted work stays vouched for': {
    file: 'packages/client/src/consumer/commit/transaction-sink.ts',
    find: '} else for (const { withdraw } of held) withdraw()',
    replace: '}',
    caughtBy: 'commitsFollowWork',
    likelySeed: 29,
  },
  'a position outlives its topic': {
    file: 'packages/client/src/stores/log-identity.ts',
    find: 'if (foreign === null) return entry',
    replace: 'if (true) return entry',
    caughtBy: 'commitsFollowWork',
    likelySeed: 51,
  },
  'a retry gets the bytes that a handler changed': {
    file: 'packages/client/src/consumer/push/failure/recovery.ts',
    find: 'for (const task of failed.concat(untried)) task.restore()',
    replace: '',
    caughtBy: 'nothingInvented',
    likelySeed: 12,
  },
  'the stall watch looks only when asked': {
    file: 'packages/client/src/consumer/engine/engine.ts',
    find: 'this.stalls.start()',
    replace: '',
    caughtBy: 'stallsAreReported',
    likelySeed: 10,
  },
  'the stall watch misses a hung handler': {
    file: 'packages/client/src/consumer/engine/stall-watch.ts',
    find: 'return found?.failing || stillMs >= stallTimeoutMs ? found : null',
    replace: 'return found?.failing ? found : null',
    caughtBy: 'stallsAreReported',
    likelySeed: 11,
  },
  'the stall watch misses a silent leader': {
    file: 'packages/client/src/consumer/engine/stall-watch.ts',
    find: 'if (silentMs >= stallTimeoutMs + fetchMaxWaitMs)',
    replace: 'if (false)',
    caughtBy: 'stallsAreReported',
    likelySeed: 21,
  },
  'health() leaves out the stalls': {
    file: 'packages/client/src/consumer/engine/engine-consumer.ts',
    find: "lifecycle.state === 'running' ? this.#engine.stalls.look() : []",
    replace: '[]',
    caughtBy: 'stallsAreReported',
    likelySeed: 72,
  },
  'sequence reuse': {
    file: 'packages/client/src/producer/partition-queue.ts',
    find: "if (safe && (gap.cause === 'split' || gap.cause === 'refused')) this.#nextSequence = gap.sequence",
    replace: 'if (true) this.#nextSequence = gap.sequence',
    caughtBy: 'honestReceipts',
    likelySeed: 78,
  },
}
