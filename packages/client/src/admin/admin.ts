import type { Cluster } from '../cluster/cluster.ts'
import { createPartitions, createTopics, deleteTopics, describeTopics, listTopics } from './topics.ts'

export function createAdmin(cluster: Cluster) {
  return {
    createTopics: createTopics.bind(null, cluster),
    deleteTopics: deleteTopics.bind(null, cluster),
    createPartitions: createPartitions.bind(null, cluster),
    listTopics: listTopics.bind(null, cluster),
    describeTopics: describeTopics.bind(null, cluster),
  }
}
export type Admin = ReturnType<typeof createAdmin>
