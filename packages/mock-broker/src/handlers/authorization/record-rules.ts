// The rights that writing, reading and deleting records need.
import type { ProduceRequest } from '@tidemark/shared'
import { type Layer, sift } from '../layer.ts'
import { type Rights, topicError } from './rights.ts'

const ATTRIBUTES_AT = 22
const TRANSACTIONAL = 0x10

function isTransactional({ topicData }: ProduceRequest): boolean {
  return topicData.some(({ partitionData }) =>
    partitionData.some(({ records }) => (records?.[ATTRIBUTES_AT] ?? 0) & TRANSACTIONAL),
  )
}

export const RECORD_RULES = {
  Produce(passage, rights) {
    const { request } = passage
    if (request.transactionalId !== null && isTransactional(request))
      rights.require('write', 'transactional-id', request.transactionalId)
    return sift(passage, ['topicData', 'responses'], topicError(passage, rights, 'write'))
  },
  // A session holds partitions that the request does not name, so the handler asks about each.
  Fetch({ request, context, next }, rights) {
    const fromReplica = request.replicaId >= 0 || request.replicaState.replicaId >= 0
    const mayRead = (topic: string): boolean =>
      fromReplica ? rights.may('cluster-action', 'cluster') : rights.may('read', 'topic', topic)
    return next({}, { ...context, mayRead })
  },
  ListOffsets: (passage, rights) =>
    sift(passage, ['topics', 'topics'], topicError(passage, rights, 'describe')),
  OffsetForLeaderEpoch: (passage, rights) =>
    rights.may('cluster-action', 'cluster')
      ? passage.next()
      : sift(passage, ['topics', 'topics'], ({ topic }) => rights.error('describe', 'topic', topic)),
  DeleteRecords: (passage, rights) =>
    sift(passage, ['topics', 'topics'], topicError(passage, rights, 'delete')),
  DescribeProducers: (passage, rights) =>
    sift(passage, ['topics', 'topics'], topicError(passage, rights, 'read')),
} satisfies Layer<Rights>
