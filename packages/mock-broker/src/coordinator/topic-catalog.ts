import type { ClusterState } from '../cluster/cluster-state.ts'
import type { Topic } from '../cluster/topic.ts'

/** The cluster's topics as groups see them. */
export class TopicCatalog {
  readonly #cluster: ClusterState
  #version = 0

  constructor(cluster: ClusterState) {
    this.#cluster = cluster
    const { topicCreated, topicDeleted, partitionsAdded } = cluster.events
    for (const event of [topicCreated, topicDeleted, partitionsAdded]) event.on(() => this.#version++)
  }

  /** Rises whenever a topic is created, grown or deleted, so that a quiet heartbeat need not look at topics. */
  get version(): number {
    return this.#version
  }

  names(): string[] {
    return [...this.#cluster.topics.keys()]
  }

  byName(name: string): Topic | undefined {
    return this.#cluster.topics.get(name)
  }

  byId(id: string): Topic | undefined {
    return this.#cluster.topicById(id)
  }
}
