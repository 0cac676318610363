import {
  apis,
  type Draft,
  ErrorCode,
  type FindCoordinatorRequest,
  type FindCoordinatorResponse,
  OFFSETS_TOPIC,
} from '@tidemark/shared'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import { addressOf } from '../../cluster/node.ts'
import { TRANSACTIONS_TOPIC } from '../../cluster/topic.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { outcomeOf } from '../outcome.ts'

type Coordinator = Draft<FindCoordinatorResponse['coordinators'][number]>

/** Indexed by key type. */
const TOPICS = [OFFSETS_TOPIC, TRANSACTIONS_TOPIC] as const

export function findCoordinatorHandler(cluster: ClusterState): Handler {
  const warned = new Set<string>()

  function create(name: (typeof TOPICS)[number]): void {
    const { errorMessage } = outcomeOf(() => cluster.internalTopic(name))
    if (errorMessage === null || warned.has(name)) return
    warned.add(name)
    cluster.logger.warn(
      { topic: name },
      `No coordinator is available, since "${name}" cannot be created: ${errorMessage}`,
    )
  }

  return defineHandler({
    api: apis.FindCoordinator,
    versions: [0, 6],
    handle(request, { version, listener }) {
      const name = TOPICS[request.keyType]
      if (name === undefined) return answer(request, version, () => nobody(ErrorCode.INVALID_REQUEST))
      const isNew = !cluster.topics.has(name)
      if (isNew) create(name)
      return answer(request, version, (key) => {
        const node = cluster.node(cluster.coordinatorPartition(name, key)?.leader ?? -1)
        // Kafka creates the topic in the background, so the request that asks for it finds nobody.
        if (node === undefined || (isNew && cluster.strict))
          return nobody(ErrorCode.COORDINATOR_NOT_AVAILABLE)
        return { nodeId: node.id, ...addressOf(node, listener), errorMessage: null }
      })
    },
    errorResponse: (request, errorCode, version) => answer(request, version, () => nobody(errorCode)),
    subjects({ keyType, key, coordinatorKeys }) {
      return keyType === 0 ? { groupIds: coordinatorKeys.length > 0 ? coordinatorKeys : [key] } : {}
    },
  })
}

function answer(
  request: FindCoordinatorRequest,
  version: number,
  find: (key: string) => Coordinator,
): Draft<FindCoordinatorResponse> {
  return version < 4
    ? find(request.key)
    : { coordinators: request.coordinatorKeys.map((key) => ({ key, ...find(key) })) }
}

function nobody(errorCode: number): Coordinator {
  return { errorCode, errorMessage: null, nodeId: -1, host: '', port: -1 }
}
