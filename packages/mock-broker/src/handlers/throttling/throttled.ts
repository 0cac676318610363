// Holds clients to their quotas. As in Kafka, a response says how long its client must wait, and its
// connection is not served meanwhile.
import { byteLengthOf, ErrorCode } from '@tidemark/shared'
import type { QuotaStore } from '../../access/quota-store.ts'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import type { Handler, RequestContext } from '../handler.ts'
import { type Answer, amend, behind, type Layer, sift } from '../layer.ts'
import { type Allowance, Allowances, type QuotaKey } from './allowances.ts'

type AllowanceOf = (key: QuotaKey) => Allowance | null

interface Read {
  responses?: readonly { partitions?: readonly { records?: Buffer | readonly Buffer[] | null }[] }[]
}

function sizeOf({ records }: { records?: Buffer | readonly Buffer[] | null }): number {
  return byteLengthOf([records ?? []].flat())
}

function bytesIn({ responses = [] }: Read): number {
  return responses.flatMap(({ partitions = [] }) => partitions).reduce((sum, read) => sum + sizeOf(read), 0)
}

/** Counts the partitions that a request creates or deletes. If `refuses`, an item finds no room while there is a debt. */
function mutating<Response extends { throttleTimeMs: number }>(
  allowance: Allowance | null,
  refuses: boolean,
  run: (errorFor: (partitions: number) => number) => Answer<Response>,
): Answer<Response> {
  const answer = run((partitions) => {
    if (allowance === null || partitions <= 0) return ErrorCode.NONE
    if (refuses && allowance.use(0) > 0) return ErrorCode.THROTTLING_QUOTA_EXCEEDED
    allowance.use(partitions)
    return ErrorCode.NONE
  })
  return amend(answer, (response) => ({ ...response, throttleTimeMs: allowance?.use(0) }))
}

const THROTTLES: Layer<AllowanceOf> = {
  Produce({ request, next }, allowanceOf) {
    const sizeBytes = bytesIn({
      responses: request.topicData.map(({ partitionData }) => ({ partitions: partitionData })),
    })
    const throttleTimeMs = allowanceOf('producer_byte_rate')?.use(sizeBytes)
    return amend(next(), (response) => ({ ...response, throttleTimeMs }))
  },
  Fetch({ request, next }, allowanceOf) {
    const allowance = allowanceOf('consumer_byte_rate')
    if (allowance === null) return next()
    return amend(next({ maxBytes: Math.min(request.maxBytes, allowance.burst) }), (response) => {
      const sizeBytes = bytesIn(response)
      const throttleTimeMs = allowance.use(sizeBytes)
      if (throttleTimeMs === 0) return response
      // The records are withheld, so they do not count. A session's other news is told only once, and stays.
      allowance.use(-sizeBytes)
      if (request.sessionEpoch <= 0) return { throttleTimeMs }
      const responses = response.responses
        ?.map((topic) => ({ ...topic, partitions: topic.partitions?.filter((read) => sizeOf(read) === 0) }))
        .filter(({ partitions }) => partitions?.length)
      return { ...response, throttleTimeMs, responses }
    })
  },
  ShareFetch: ({ next }, allowanceOf) =>
    amend(next(), (response) => ({
      ...response,
      throttleTimeMs: allowanceOf('consumer_byte_rate')?.use(bytesIn(response)),
    })),
  CreateTopics(passage, allowanceOf) {
    const { topics, config } = passage.cluster
    return mutating(allowanceOf('controller_mutation_rate'), passage.context.version >= 6, (errorFor) =>
      sift(passage, ['topics', 'topics'], ({ name, numPartitions, assignments }) => {
        const count = assignments.length || (numPartitions === -1 ? config['num.partitions'] : numPartitions)
        return errorFor(topics.has(name) ? 0 : count)
      }),
    )
  },
  CreatePartitions: (passage, allowanceOf) =>
    mutating(allowanceOf('controller_mutation_rate'), passage.context.version >= 3, (errorFor) =>
      sift(passage, ['topics', 'results'], ({ name, count }) =>
        errorFor(count - (passage.cluster.topics.get(name)?.partitions.length ?? count)),
      ),
    ),
  DeleteTopics(passage, allowanceOf) {
    const { cluster, context } = passage
    const sizeOfTopic = (name: string | null, id = ''): number =>
      (name === null ? cluster.topicById(id) : cluster.topics.get(name))?.partitions.length ?? 0
    return mutating(allowanceOf('controller_mutation_rate'), context.version >= 5, (errorFor) =>
      context.version < 6
        ? sift(passage, ['topicNames', 'responses'], (name) => errorFor(sizeOfTopic(name)))
        : sift(passage, ['topics', 'responses'], ({ name, topicId }) => errorFor(sizeOfTopic(name, topicId))),
    )
  },
}

/** Puts the quotas in front of those handlers whose requests count against one. */
export function throttled(
  cluster: ClusterState,
  quotas: QuotaStore,
  handlers: readonly Handler[],
): Handler[] {
  const allowances = new Allowances(cluster, quotas)
  const toolsFor = (context: RequestContext): AllowanceOf | null =>
    quotas.isEmpty || context.trusted ? null : (key) => allowances.of(key, context)
  return handlers.map((handler) => behind(THROTTLES, toolsFor, cluster, handler))
}
