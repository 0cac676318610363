import { apis, KafkaError } from '@tidemark/shared'
import { CLOSING_EPOCH } from '../../share/share-sessions.ts'
import type { GroupServices } from '../group/group-services.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { LeaderHints } from '../log/leadership.ts'
import { outcomeOf } from '../outcome.ts'
import {
  applyAcknowledgements,
  byTopicId,
  leaderHint,
  ownerOf,
  placesIn,
  shareSubjects,
} from './share-request.ts'

export function shareAcknowledgeHandler(services: GroupServices): Handler {
  const { cluster, groups } = services
  return defineHandler({
    api: apis.ShareAcknowledge,
    versions: [1, 2],
    handle: (request, context) =>
      outcomeOf(() => {
        const owner = ownerOf(cluster, request, context)
        const session = groups.shareSessions.resume(owner, request.shareSessionEpoch)
        if (context.mayRead && placesIn(request).some(({ topicId }) => !cluster.topicById(topicId)))
          throw new KafkaError(
            'UNKNOWN_SERVER_ERROR',
            'An authorizer cannot judge a topic id that is unknown.',
          )
        const hints = new LeaderHints()
        const outcomes = applyAcknowledgements(services, owner, request, context)
        if (request.shareSessionEpoch === CLOSING_EPOCH) groups.shareSessions.close(session)
        return {
          acquisitionLockTimeoutMs: cluster.groupConfig(owner.groupId)['share.record.lock.duration.ms'],
          responses: byTopicId(
            outcomes.map((each) => ({ ...each, currentLeader: leaderHint(cluster, hints, each) })),
          ),
          nodeEndpoints: hints.endpoints(cluster, context.listener),
        }
      }),
    errorResponse: (_request, errorCode) => ({ errorCode }),
    subjects: (request) => shareSubjects(cluster, request.groupId, placesIn(request)),
  })
}
