import { apis } from '@tidemark/shared'
import { deleteOffsets } from '../../coordinator/offsets/removal.ts'
import { defineHandler, type Handler } from '../handler.ts'
import { checkGroupId, type GroupServices } from './group-services.ts'
import { groupAndTopics, resultsFor } from './partition-results.ts'

export function offsetDeleteHandler({ cluster, groups }: GroupServices): Handler {
  return defineHandler({
    api: apis.OffsetDelete,
    versions: [0, 0],
    handle({ groupId, topics }, { nodeId }) {
      checkGroupId(groupId)
      return {
        topics: resultsFor(cluster, topics, (known) => {
          const partitions = known.map(({ partition }) => partition)
          return groups.serve(nodeId, groupId, (shard) => deleteOffsets(shard, groupId, partitions))
        }),
      }
    },
    errorResponse: (_request, errorCode) => ({ errorCode }),
    subjects: groupAndTopics,
  })
}
