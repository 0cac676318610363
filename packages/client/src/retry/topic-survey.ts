import { messageOf, type Timer } from '@tidemark/shared'
import { within } from '../async/signals.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { TopicMetadata } from '../cluster/metadata-cache.ts'
import { type Contents, sampleTopics } from './topic-contents.ts'

const LOOK_TIMEOUT_MS = 5000
const LOOK_AGAIN_MS = 1000
/** Added for each empty partition, so that a cluster with thousands of them is asked less often. */
const PAUSE_PER_PARTITION_MS = 10

/** Finds out what some topics hold, and keeps looking at those that are still empty. */
export class TopicSurvey {
  readonly #cluster: Cluster
  readonly #wanted: (topic: string) => boolean
  readonly #onChange: () => void
  readonly #found = new Map<string, { id: string | null; contents: Contents }>()
  readonly #stopped = new AbortController()
  #timer: Timer | undefined
  #looking = false

  constructor(cluster: Cluster, wanted: (topic: string) => boolean, onChange: () => void) {
    this.#cluster = cluster
    this.#wanted = wanted
    this.#onChange = onChange
  }

  /** Null until a record of the topic has been seen. */
  contentsOf(topic: string): Contents | null {
    const found = this.#found.get(topic)
    return found !== undefined && found.id === this.#cluster.metadata.topic(topic)?.id ? found.contents : null
  }

  /** Looks at the wanted topics that the metadata shows. It never rejects: after a failure it looks again. */
  async look(signal?: AbortSignal): Promise<void> {
    if (this.#looking || this.#stopped.signal.aborted) return
    const cluster = this.#cluster
    const topics = this.#open()
    if (topics.length === 0) return
    this.#timer?.cancel()
    this.#looking = true
    const names = topics.map(({ name }) => name)
    const found = await within(cluster.clock, LOOK_TIMEOUT_MS, [signal, this.#stopped.signal], (signal) =>
      sampleTopics(cluster, names, { signal }),
    ).catch((err: unknown) => {
      cluster.logger.debug({ err }, `Could not look at the records of some topics: ${messageOf(err)}`)
      return new Map<string, Contents>()
    })
    this.#looking = false
    if (this.#stopped.signal.aborted) return
    for (const { name: topic, id } of topics) {
      const contents = found.get(topic)
      if (contents !== undefined) this.#found.set(topic, { id, contents })
      if (contents === 'unreadable')
        cluster.logger.warn({ topic }, `The consumer leaves out topic "${topic}": this user may not read it`)
    }
    const empty = this.#open().flatMap(({ partitions }) => partitions).length
    if (empty > 0)
      this.#timer = cluster.clock.setTimer(LOOK_AGAIN_MS + empty * PAUSE_PER_PARTITION_MS, () => this.look())
    if (found.size > 0) this.#onChange()
  }

  stop(): void {
    this.#stopped.abort()
    this.#timer?.cancel()
  }

  #open(): TopicMetadata[] {
    const topics = this.#cluster.metadata.topics()
    return topics.filter(({ name }) => this.#wanted(name) && this.contentsOf(name) === null)
  }
}
