import { ErrorCode, type KafkaError } from '@tidemark/shared'
import { asKafkaError, brokerError } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import type { Broker } from '../../cluster/metadata-cache.ts'
import type { PartitionLease } from '../partition/partition-lease.ts'
import { type Displacement, isRecreated, leaderEpochOf, type Progress } from './lease-progress.ts'
import { epochEnds, logBounds } from './log-checks.ts'

interface VerifierHost {
  setBack(affected: readonly Progress[], error: KafkaError): undefined
  displace(lease: PartitionLease, displacement: Displacement): void
  checked(): void
}

/** Settles doubts about positions with the present leader, so that no reset rests on one broker's refusal. */
export class PositionVerifier {
  readonly #cluster: Cluster
  readonly #signal: AbortSignal
  readonly #host: VerifierHost

  constructor(cluster: Cluster, signal: AbortSignal, host: VerifierHost) {
    this.#cluster = cluster
    this.#signal = signal
    this.#host = host
  }

  async checkEpochs(leader: Broker, unchecked: Progress[]): Promise<void> {
    const queries = unchecked.map(({ lease }) => ({
      topic: lease.topic,
      partition: lease.partition,
      fetchOffset: lease.fetchOffset,
      leaderEpoch: lease.fetchEpoch ?? -1,
      currentLeaderEpoch: leaderEpochOf(this.#cluster, lease),
    }))
    for (const progress of unchecked) progress.state = 'checking'
    const ends = await epochEnds(this.#cluster, leader, queries, this.#signal).catch((error: unknown) =>
      this.#host.setBack(unchecked, asKafkaError(error)),
    )
    for (const [index, progress] of unchecked.entries()) {
      const { lease } = progress
      const [end, query] = [ends?.[index], queries[index]]
      progress.state = 'fetching'
      if (end === undefined || lease.ended || lease.fetchOffset !== query?.fetchOffset) continue
      const { errorCode, endOffset } = end
      const { topic, partition } = lease
      if (errorCode !== ErrorCode.NONE)
        this.#host.setBack(
          [progress],
          brokerError(errorCode, `check ${lease.key} for truncation`, { topic, partition }),
        )
      else if (endOffset === null || endOffset >= lease.fetchOffset)
        progress.checkedEpoch = query.currentLeaderEpoch
      // If only prefetched data is gone, nothing that the program saw is; the next round tells.
      else if (lease.fetchOffset > lease.nextOffset) lease.discardBuffer()
      else this.#host.displace(lease, { reason: 'truncated', endOffset })
    }
    this.#host.checked()
  }

  async checkBounds(progress: Progress): Promise<void> {
    const { lease } = progress
    const epoch = leaderEpochOf(this.#cluster, lease)
    progress.state = 'checking'
    try {
      const bounds = await logBounds(this.#cluster, lease, this.#signal)
      const { fetchOffset, key } = lease
      // Under another leader or topic id the position is first checked for what that may mean.
      const sameLog =
        leaderEpochOf(this.#cluster, lease) === epoch &&
        !isRecreated(lease, this.#cluster.metadata.topic(lease.topic)?.id ?? null)
      if (sameLog && (fetchOffset < bounds.start || fetchOffset > bounds.end))
        this.#host.displace(lease, { reason: 'out-of-range', bounds })
      else
        throw brokerError(ErrorCode.OFFSET_OUT_OF_RANGE, `fetch ${key} at offset ${fetchOffset}`, {
          retriable: true,
        })
    } catch (error) {
      this.#host.setBack([progress], asKafkaError(error))
    }
    progress.state = 'fetching'
    this.#host.checked()
  }
}
