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
import type { Cluster } from '../../cluster/cluster.ts'
import type { LogBounds } from '../fetch/log-checks.ts'
import type { PartitionLease } from '../partition/partition-lease.ts'

export interface Progress {
  readonly lease: PartitionLease
  state: 'fetching' | 'suspect' | 'checking'
  /** The leader epoch under which the position is known not to be truncated. */
  checkedEpoch: number | null
  failures: number
  /** How many of the latest failures were responses that could not be read. */
  unreadable: number
  lastError: KafkaError | null
  notBeforeMs: number
  servedAtMs: number
}

/** Why a lease's position is no longer in the log. */
export type Displacement =
  | { reason: 'out-of-range'; bounds: LogBounds }
  | { reason: 'truncated'; endOffset: bigint }
  | { reason: 'topic-recreated' }

export function leaderEpochOf({ metadata }: Cluster, lease: PartitionLease): number {
  return metadata.partition(lease)?.leaderEpoch ?? -1
}

/** Whether the topic now has another id than the one that the lease was made for. */
export function isRecreated(lease: PartitionLease, topicId: string | null): boolean {
  return lease.topicId !== null && topicId !== null && topicId !== lease.topicId
}
