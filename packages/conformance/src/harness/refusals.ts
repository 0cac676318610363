import type { Draft, RequestOf, ResponseOf } from '@tidemark/shared'

export type Refusable = 'OffsetCommit' | 'OffsetFetch' | 'Heartbeat' | 'JoinGroup' | 'Fetch' | 'Produce'

/** The answer with which a broker refuses a whole request. Each fills the fields of every version. */
export const REFUSALS: {
  [Name in Refusable]: (request: RequestOf<Name>, errorCode: number) => Draft<ResponseOf<Name>>
} = {
  OffsetCommit: ({ topics }, errorCode) => ({
    topics: topics.map(({ name, topicId, partitions }) => ({
      name,
      topicId,
      partitions: partitions.map(({ partitionIndex }) => ({ partitionIndex, errorCode })),
    })),
  }),
  OffsetFetch: ({ groups }, errorCode) => ({
    errorCode,
    groups: groups.map(({ groupId }) => ({ groupId, errorCode })),
  }),
  Heartbeat: (_, errorCode) => ({ errorCode }),
  JoinGroup: ({ memberId }, errorCode) => ({ errorCode, memberId, generationId: -1, protocolName: '' }),
  Fetch: ({ topics }, errorCode) => ({
    responses: topics.map(({ topic, topicId, partitions }) => ({
      topic,
      topicId,
      partitions: partitions.map(({ partition }) => ({
        partitionIndex: partition,
        errorCode,
        highWatermark: -1n,
        records: Buffer.alloc(0),
      })),
    })),
  }),
  Produce: ({ topicData }, errorCode) => ({
    responses: topicData.map(({ name, topicId, partitionData }) => ({
      name,
      topicId,
      partitionResponses: partitionData.map(({ index }) => ({ index, errorCode, baseOffset: -1n })),
    })),
  }),
}
