// How far the fetcher has got with one lease.
//
// | A lease that is | When                                         | Becomes                           |
// | --------------- | -------------------------------------------- | --------------------------------- |
// | fetching        | its data is from an earlier leader's epoch   | checking for truncation           |
// | fetching        | a fetch is out of range                      | suspect, until all is delivered   |
// | suspect         | nothing of it is buffered or held            | checking the log's bounds         |
// | checking        | its position is in the log                   | fetching                          |
// | checking        | it is not                                    | displaced; a new lease follows    |
// | any             | its topic has a new id                       | displaced                         |
// | any             | a passing error, or no leader                | the same, after a back-off        |
import type { KafkaError } from '@tidemark/shared'

export class FetchProgress {
  state: 'fetching' | 'suspect' | 'checking' = 'fetching'
  /** The leader epoch under which the position is known not to be truncated. */
  checkedEpoch: number | null = null
  /** How many fetches have been answered without an error. */
  answers = 0
  /** Whether it has been in a fetch since the last of those. */
  asked = false
  failures = 0
  /** How many of the latest failures were responses that could not be read. */
  unreadable = 0
  lastError: KafkaError | null = null
  notBeforeMs = 0
  servedAtMs = 0
  /** The replica that the leader has named for the consumer's rack. */
  follower: { nodeId: number; leaderEpoch: number; untilMs: number } | null = null
  leaderOnlyUntilMs = 0
  /** Whether the log goes on past an open transaction, where a `read_committed` consumer has to stop. */
  behindTransaction = false

  answered(): void {
    this.answers++
    this.asked = false
    this.failures = 0
  }
}

/** Why a lease's position is no longer in the log. */
export type Displacement =
  | { reason: 'out-of-range'; bounds: { start: bigint; end: bigint } }
  | { reason: 'truncated'; endOffset: bigint }
  | { reason: 'topic-recreated' }
