import { ErrorCode, KafkaError } from '@tidemark/shared'
import { asKafkaError, brokerError } from '../../cluster/broker-error.ts'
import type { Cluster } from '../../cluster/cluster.ts'
import type { Broker } from '../../cluster/metadata-cache.ts'
import type { Lease } from '../partition/lease.ts'
import { type FetchHost, isRecreated, leaderEpochOf } from './fetch-host.ts'
import { epochEnds, logBounds } from './log-checks.ts'

/** With the usual back-off, about five seconds, each try after fresh metadata. */
const TRIES_FOR_NEWER_EPOCH = 10

/** Settles doubts about positions with the present leader, so that no reset rests on one broker's refusal. */
export class PositionVerifier {
  readonly #cluster: Cluster
  readonly #signal: AbortSignal
  readonly #host: FetchHost

  constructor(cluster: Cluster, signal: AbortSignal, host: FetchHost) {
    this.#cluster = cluster
    this.#signal = signal
    this.#host = host
  }

  async checkEpochs(leader: Broker, unchecked: Lease[]): Promise<void> {
    const queries = unchecked.map((lease) => ({
      topic: lease.topic,
      partition: lease.partition,
      fetchOffset: lease.buffer.fetchOffset,
      leaderEpoch: lease.buffer.fetchEpoch ?? -1,
      currentLeaderEpoch: leaderEpochOf(this.#cluster, lease),
    }))
    for (const { fetching } of unchecked) fetching.state = 'checking'
    const ends = await epochEnds(this.#cluster, leader, queries, this.#signal).catch((error: unknown) =>
      this.#host.setBack(unchecked, asKafkaError(error)),
    )
    for (const [index, lease] of unchecked.entries()) {
      const { fetching: progress, buffer } = lease
      const [end, query] = [ends?.[index], queries[index]]
      progress.state = 'fetching'
      if (end === undefined || lease.ended || buffer.fetchOffset !== query?.fetchOffset) continue
      const { errorCode, endOffset } = end
      const { topic, partition } = lease
      if (errorCode !== ErrorCode.NONE)
        this.#host.setBack(
          [lease],
          brokerError(errorCode, `check ${lease.key} for truncation`, { topic, partition }),
        )
      else if (endOffset === null || endOffset >= buffer.fetchOffset)
        progress.checkedEpoch = query.currentLeaderEpoch
      // If only prefetched data is gone, nothing that the program saw is; the next round tells.
      else if (buffer.fetchOffset > buffer.nextOffset) buffer.discard()
      else this.#host.displace(lease, { reason: 'truncated', endOffset })
    }
    this.#host.pump()
  }

  /**
   * The position follows data of a later leader than the one that the cluster names. Mostly the metadata is stale.
   * If it stays so, the log was restored from an earlier state, and whatever later leaders wrote is gone.
   */
  epochWentBack(lease: Lease, leaderEpoch: number): void {
    const { buffer, fetching, topic, partition, key } = lease
    const message = `The leader of ${key} has epoch ${leaderEpoch}, and the position has epoch ${buffer.fetchEpoch}`
    if (fetching.failures < TRIES_FOR_NEWER_EPOCH)
      this.#host.setBack(
        [lease],
        new KafkaError('UNKNOWN_LEADER_EPOCH', message, { topic, partition, retriable: true }),
      )
    else if (buffer.fetchOffset > buffer.nextOffset) buffer.discard()
    else this.#host.displace(lease, { reason: 'truncated', endOffset: buffer.endOfEpoch(leaderEpoch) })
  }

  async checkBounds(lease: Lease): Promise<void> {
    const { fetching: progress, key } = lease
    const epoch = leaderEpochOf(this.#cluster, lease)
    progress.state = 'checking'
    try {
      const bounds = await logBounds(this.#cluster, lease, this.#signal)
      const { fetchOffset } = lease.buffer
      // Under another leader or topic id the position is first checked for what that may mean.
      const sameLog = leaderEpochOf(this.#cluster, lease) === epoch && !isRecreated(this.#cluster, lease)
      if (sameLog && (fetchOffset < bounds.start || fetchOffset > bounds.end))
        this.#host.displace(lease, { reason: 'out-of-range', bounds })
      else
        throw brokerError(ErrorCode.OFFSET_OUT_OF_RANGE, `fetch ${key} at offset ${fetchOffset}`, {
          retriable: true,
        })
    } catch (error) {
      this.#host.setBack([lease], asKafkaError(error))
    }
    progress.state = 'fetching'
    this.#host.pump()
  }
}
