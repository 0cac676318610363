import {
  apis,
  type Draft,
  ErrorCode,
  type FetchRequest,
  type FetchResponse,
  inMicrotask,
} from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { defineHandler, type Handler, type RequestContext, topicNameOf } from '../handler.ts'
import { FetchRead, failedPartition, type PartitionData, type PartitionRead, wasTried } from './fetch-read.ts'
import { type FetchEntry, type FetchPlan, FetchSessions } from './fetch-sessions.ts'

const SESSION_ERRORS: readonly number[] = [
  ErrorCode.FETCH_SESSION_ID_NOT_FOUND,
  ErrorCode.INVALID_FETCH_SESSION_EPOCH,
  ErrorCode.FETCH_SESSION_TOPIC_ID_ERROR,
]

export function fetchHandler(cluster: ClusterState): Handler {
  const sessions = new FetchSessions(cluster)
  return defineHandler({
    api: apis.Fetch,
    versions: [4, 18],
    handle(request, context) {
      const plan = sessions.plan(request, context)
      const read = (): FetchRead => new FetchRead(cluster, request, context, plan.entries.values())
      const first = read()
      if (first.isEnough || request.maxWaitMs <= 0 || context.closed.aborted)
        return respond(cluster, plan, first, context)
      return longPoll(cluster, request, context, first, read).then((last) =>
        respond(cluster, plan, last, context),
      )
    },
    errorResponse(request, errorCode, version) {
      if (version >= 7 && SESSION_ERRORS.includes(errorCode)) return { errorCode }
      // Every other error belongs to the partitions, including those that a session leaves unsaid.
      const { sessionId, entries } = sessions.planRefusal(request, version)
      const failures = [...entries.values()].map((entry) => {
        entry.knownHighWatermark = -1n
        return { entry, data: failedPartition(entry.wanted.partition, errorCode) }
      })
      return { sessionId, responses: byTopic(failures) }
    },
    subjects(request) {
      const named = [...request.topics, ...sessions.entriesOf(request)]
      return { topics: [...new Set(named.map(({ topic, topicId }) => topicNameOf(cluster, topic, topicId)))] }
    },
  })
}

/** Reads again whenever a partition changes, until there is enough or the wait is over. */
function longPoll(
  cluster: ClusterState,
  request: FetchRequest,
  { closed }: RequestContext,
  first: FetchRead,
  read: () => FetchRead,
): Promise<FetchRead> {
  return new Promise((resolve) => {
    let state: 'waiting' | 'woken' | 'done' = 'waiting'
    function finish(last: FetchRead): void {
      state = 'done'
      timer.cancel()
      closed.removeEventListener('abort', abandon)
      for (const stop of stops) stop?.()
      resolve(last)
    }
    function check(): void {
      if (state === 'done') return
      state = 'waiting'
      const again = read()
      if (again.isEnough) finish(again)
    }
    /** One request can append to many partitions, so the read waits until that request is done. */
    function wake(): void {
      if (state !== 'waiting') return
      state = 'woken'
      inMicrotask(check)
    }
    const abandon = (): void => finish(first)
    const timer = cluster.clock.setTimer(request.maxWaitMs, () => finish(read()))
    const stops = first.partitions.map(({ partition }) => partition?.changed.on(wake))
    closed.addEventListener('abort', abandon)
  })
}

function respond(
  cluster: ClusterState,
  plan: FetchPlan,
  read: FetchRead,
  { listener }: RequestContext,
): Draft<FetchResponse> {
  const ordered = read.partitions.toSorted((a, b) => rankOf(a) - rankOf(b))
  const news = ordered.filter(({ entry, data, sizeBytes, urgent }) => {
    const { highWatermark = -1n, logStartOffset = -1n } = data
    const moved = highWatermark !== entry.knownHighWatermark || logStartOffset !== entry.knownLogStartOffset
    entry.knownHighWatermark = highWatermark
    entry.knownLogStartOffset = logStartOffset
    // A partition that was served goes to the back, so that a byte limit cannot starve the others.
    if (plan.incremental && sizeBytes > 0 && plan.entries.delete(entry.key))
      plan.entries.set(entry.key, entry)
    return !plan.incremental || moved || urgent || sizeBytes > 0
  })
  return {
    sessionId: plan.sessionId,
    responses: byTopic(news),
    nodeEndpoints: read.hints.endpoints(cluster, listener),
  }
}

/** Kafka answers last for the partitions that do not exist or may not be read, and of those first for unknown ids. */
function rankOf(read: PartitionRead): number {
  if (wasTried(read)) return 0
  return read.data.errorCode === ErrorCode.UNKNOWN_TOPIC_ID ? 1 : 2
}

/** Joins only neighbours, since the order of partitions shows which one was read first. */
function byTopic(reads: { entry: FetchEntry; data: PartitionData }[]): Draft<FetchResponse>['responses'] {
  const topics: { topic: string; topicId: string; partitions: PartitionData[] }[] = []
  for (const { entry, data } of reads) {
    const { topic, topicId } = entry
    const last = topics[topics.length - 1]
    if (last?.topic === topic && last.topicId === topicId) last.partitions.push(data)
    else topics.push({ topic, topicId, partitions: [data] })
  }
  return topics
}
