// The fetching half of a ShareFetch: waits until there is something to hand out, and acquires it.
import {
  type Draft,
  inMicrotask,
  NO_BYTES,
  type ShareFetchRequest,
  type ShareFetchResponsePartitionData,
} from '@tidemark/shared'
import type { SharePartition } from '../../share/share-partition.ts'
import type { SessionOwner } from '../../share/share-sessions.ts'
import type { GroupServices } from '../group/group-services.ts'
import type { RequestContext } from '../handler.ts'
import { failureOf } from '../outcome.ts'
import { type Place, partitionAt } from './share-request.ts'

/** The value of ShareAcquireMode that makes MaxRecords exact. */
const RECORD_LIMIT = 1

export type PartitionAnswer = Draft<ShareFetchResponsePartitionData> & Place

export class ShareRead {
  readonly #services: GroupServices
  readonly #owner: SessionOwner
  readonly #request: ShareFetchRequest
  readonly #maxBytes: number
  readonly #failures: PartitionAnswer[] = []
  readonly #loaded: SharePartition[] = []

  constructor(
    services: GroupServices,
    owner: SessionOwner,
    request: ShareFetchRequest,
    places: readonly Place[],
    context: RequestContext,
  ) {
    this.#services = services
    this.#owner = owner
    this.#request = request
    this.#maxBytes = Math.min(request.maxBytes, services.cluster.config['fetch.max.bytes'])
    // Each request begins at another partition, so that none can starve the others.
    const first = Math.max(0, request.shareSessionEpoch) % places.length
    for (const place of [...places.slice(first), ...places.slice(0, first)]) {
      this.#attempt(place, () => {
        const partition = partitionAt(services.cluster, place, context)
        if (request.maxRecords === 0 || request.maxBytes === 0) return
        this.#loaded.push(services.groups.shareLeaders.load(owner.nodeId, owner.groupId, partition))
      })
    }
  }

  /** Whether there is no reason to wait. A partition's error is no such reason while another is healthy. */
  get isReady(): boolean {
    const minBytes = Math.min(this.#request.minBytes, this.#maxBytes)
    let sizeBytes = 0
    for (const shared of this.#loaded) {
      const waiting = shared.closed ? null : shared.bytesWaiting(minBytes)
      if (waiting === null) return true
      sizeBytes += waiting
    }
    return this.#loaded.length === 0 || sizeBytes >= minBytes
  }

  /** Acquires as soon as it is ready or the wait is over. Nothing is acquired for a client that has gone. */
  whenReady(closed: AbortSignal): Promise<PartitionAnswer[]> {
    return new Promise((resolve) => {
      let state: 'waiting' | 'woken' | 'done' = 'waiting'
      const finish = (): void => {
        state = 'done'
        timer.cancel()
        closed.removeEventListener('abort', finish)
        for (const stop of stops) stop()
        resolve(closed.aborted ? [] : this.acquire())
      }
      const check = (): void => {
        if (state === 'done') return
        state = 'waiting'
        if (this.isReady) finish()
      }
      const wake = (): void => {
        if (state !== 'waiting') return
        state = 'woken'
        inMicrotask(check)
      }
      const timer = this.#services.cluster.clock.setTimer(this.#request.maxWaitMs, finish)
      const stops = this.#loaded.flatMap((shared) => [
        shared.changed.on(wake),
        shared.partition.changed.on(wake),
      ])
      closed.addEventListener('abort', finish)
    })
  }

  acquire(): PartitionAnswer[] {
    const { cluster, groups } = this.#services
    const { nodeId, groupId, memberId } = this.#owner
    const { maxRecords, batchSize, shareAcquireMode } = this.#request
    const answers: PartitionAnswer[] = []
    const taken = { records: 0, bytes: 0 }
    for (const { id } of this.#loaded) {
      const place = { topicId: id.topicId, partitionIndex: id.partition }
      this.#attempt(place, () => {
        const shared = groups.shareLeaders.load(nodeId, groupId, partitionAt(cluster, place))
        const appetite = {
          maxRecords: maxRecords - taken.records,
          batchSize,
          exact: shareAcquireMode === RECORD_LIMIT,
        }
        const got = shared.acquire(memberId, appetite, this.#maxBytes - taken.bytes, taken.bytes === 0)
        taken.records += got.count
        for (const { bytes } of got.batches) taken.bytes += bytes.length
        answers.push({
          ...place,
          records: got.batches.map(({ bytes }) => bytes),
          acquiredRecords: got.ranges,
        })
      })
    }
    return [...answers, ...this.#failures]
  }

  #attempt({ topicId, partitionIndex }: Place, work: () => void): void {
    try {
      work()
    } catch (thrown) {
      this.#failures.push({ topicId, partitionIndex, records: NO_BYTES, ...failureOf(thrown) })
    }
  }
}
