import {
  apis,
  type Draft,
  ErrorCode,
  NO_BYTES,
  type ShareFetchRequest,
  type ShareFetchResponse,
} from '@tidemark/shared'
import { CLOSING_EPOCH, OPENING_EPOCH, type ShareSession } from '../../share/share-sessions.ts'
import type { GroupServices } from '../group/group-services.ts'
import { defineHandler, type Handler, type RequestContext } from '../handler.ts'
import { LeaderHints } from '../log/leadership.ts'
import { failureOf, invalidRequest } from '../outcome.ts'
import { type PartitionAnswer, ShareRead } from './share-read.ts'
import {
  applyAcknowledgements,
  byTopicId,
  leaderHint,
  type Outcome,
  ownerOf,
  placeKey,
  placesIn,
  shareSubjects,
} from './share-request.ts'

type Response = Draft<ShareFetchResponse>

export function shareFetchHandler(services: GroupServices): Handler {
  const { cluster, groups } = services
  return defineHandler({
    api: apis.ShareFetch,
    versions: [1, 2],
    handle(request, context) {
      try {
        return shareFetch(services, request, context)
      } catch (thrown) {
        const failure = failureOf(thrown)
        if (failure.errorCode !== ErrorCode.SHARE_SESSION_LIMIT_REACHED) return failure
        // The wait keeps a client that is turned away from asking again at once.
        return new Promise((resolve) => cluster.clock.setTimer(request.maxWaitMs, () => resolve(failure)))
      }
    },
    errorResponse: (_request, errorCode) => ({ errorCode }),
    subjects(request) {
      const { groupId, memberId } = request
      const implied = cluster.nodes.flatMap(({ id: nodeId }) => [
        ...(groups.shareSessions
          .find({ nodeId, groupId: groupId ?? '', memberId: memberId ?? '' })
          ?.partitions.values() ?? []),
      ])
      return shareSubjects(cluster, groupId, [...placesIn(request), ...implied])
    },
  })
}

function shareFetch(
  services: GroupServices,
  request: ShareFetchRequest,
  context: RequestContext,
): Response | Promise<Response> {
  const acknowledges = placesIn(request).some(({ ranges }) => ranges.length > 0)
  const session = enterSession(services, request, context, acknowledges)
  const { owner, epoch } = session
  const outcomes = acknowledges ? applyAcknowledgements(services, owner, request, context) : []
  const finish = (answers: PartitionAnswer[]): Response =>
    // Another request of the member came while this one waited. What this one acquired stays locked.
    session.epoch !== epoch && request.shareSessionEpoch !== OPENING_EPOCH
      ? { errorCode: ErrorCode.INVALID_SHARE_SESSION_EPOCH }
      : respond(services, context, session, answers, outcomes)

  if (request.shareSessionEpoch === CLOSING_EPOCH) services.groups.shareSessions.close(session)
  if (request.shareSessionEpoch === CLOSING_EPOCH || request.isRenewAck) return finish([])
  const read = new ShareRead(services, owner, request, [...session.partitions.values()], context)
  if (context.closed.aborted) return finish([])
  return read.isReady || request.maxWaitMs <= 0
    ? finish(read.acquire())
    : read.whenReady(context.closed).then(finish)
}

function enterSession(
  { cluster, groups }: GroupServices,
  request: ShareFetchRequest,
  context: RequestContext,
  acknowledges: boolean,
): ShareSession {
  const owner = ownerOf(cluster, request, context)
  const { shareSessionEpoch: epoch, maxBytes, minBytes, maxRecords, maxWaitMs } = request
  if (request.isRenewAck && [maxBytes, minBytes, maxRecords, maxWaitMs].some((limit) => limit !== 0))
    throw invalidRequest('With IsRenewAck, MaxBytes, MinBytes, MaxRecords and MaxWaitMs must be 0.')
  if (epoch === OPENING_EPOCH && acknowledges)
    throw invalidRequest('The fetch that opens a share session cannot acknowledge records.')
  const session =
    epoch === OPENING_EPOCH
      ? groups.shareSessions.open(owner, context.closed)
      : groups.shareSessions.resume(owner, epoch)
  if (epoch === CLOSING_EPOCH) return session
  for (const { topicId, partitionIndex } of placesIn(request)) {
    const place = { topicId, partitionIndex, owesAnswer: true }
    if (!session.partitions.has(placeKey(place))) session.partitions.set(placeKey(place), place)
  }
  for (const { topicId, partitions } of epoch === OPENING_EPOCH ? [] : request.forgottenTopicsData)
    for (const partitionIndex of partitions) session.partitions.delete(placeKey({ topicId, partitionIndex }))
  return session
}

/** After its first answer, a partition is named only when it has records, an error or an acknowledgement. */
function respond(
  { cluster }: GroupServices,
  { listener }: RequestContext,
  session: ShareSession,
  answers: readonly PartitionAnswer[],
  outcomes: readonly Outcome[],
): Response {
  const hints = new LeaderHints()
  const named = new Map<string, PartitionAnswer>()
  for (const answer of answers) {
    const entry = session.partitions.get(placeKey(answer))
    if (entry?.owesAnswer || answer.errorCode || answer.acquiredRecords?.length)
      named.set(placeKey(answer), { ...answer, currentLeader: leaderHint(cluster, hints, answer) })
    if (entry !== undefined) entry.owesAnswer = Boolean(answer.errorCode)
  }
  for (const { errorCode, errorMessage, ...place } of outcomes) {
    const answer = named.get(placeKey(place)) ?? { ...place, records: NO_BYTES }
    named.set(placeKey(place), {
      ...answer,
      acknowledgeErrorCode: errorCode,
      acknowledgeErrorMessage: errorMessage,
    })
  }
  return {
    acquisitionLockTimeoutMs: cluster.groupConfig(session.owner.groupId)['share.record.lock.duration.ms'],
    responses: byTopicId(named.values()),
    nodeEndpoints: hints.endpoints(cluster, listener),
  }
}
