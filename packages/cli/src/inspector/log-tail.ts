import { type Client, KafkaError, memoryOffsetStore, type PullConsumer } from '@tidemark/client'
import {
  type Clock,
  coordinatorPartitionFor,
  messageOf,
  OFFSETS_TOPIC,
  type TopicPartition,
} from '@tidemark/shared'
import { GroupHistory } from './group-history.ts'
import type { Topics } from './read-cluster.ts'
import type { LogView } from './view.ts'

/** Reading never starts, or stays, further than this from the end of the partition. */
export const WINDOW_OFFSETS = 20_000n
/** One turn's reading stops after this long, and goes on at the next. */
const TURN_MS = 1000
const POLL_MS = 100
const MAX_BUFFERED_BYTES = 4 * 1024 * 1024

/** Follows the end of the one partition of `__consumer_offsets` that holds a group. */
export class LogTail {
  readonly #client: Client
  readonly #clock: Clock
  readonly #groupId: string
  #history: GroupHistory
  #consumer: PullConsumer | null = null
  #position = 0n
  #rewindWanted = false
  #topicId: string | null = null
  #partition: number | null = null
  #problem: string | null = null
  #restarts = 0

  constructor(client: Client, clock: Clock, groupId: string) {
    this.#client = client
    this.#clock = clock
    this.#groupId = groupId
    this.#history = new GroupHistory(groupId)
  }

  get problem(): string | null {
    return this.#problem
  }

  /** Never rejects: a failure becomes the view's problem. */
  async catchUp(topics: Topics, groupExists: boolean): Promise<void> {
    try {
      await this.#read(topics, groupExists)
      this.#problem = null
    } catch (error) {
      const denied = error instanceof KafkaError && error.code === 'TOPIC_AUTHORIZATION_FAILED'
      this.#problem = denied
        ? `This user may not read ${OFFSETS_TOPIC}. The timeline and the records need the rights Describe and Read on that topic.`
        : messageOf(error)
      await this.close()
    }
  }

  /** Makes the next turn check which records compaction has removed. */
  readAgain(): void {
    this.#rewindWanted = true
  }

  view(search: string): LogView {
    const id = `${this.#topicId} ${this.#restarts}`
    return { ...this.#history.view(search), id, partition: this.#partition, problem: this.#problem }
  }

  fields(offset: bigint): string | null {
    return this.#history.fields(offset)
  }

  parts(offset: bigint): string[] | null {
    return this.#history.timeline.parts(offset)
  }

  /** Gives up the consumer and the records, which a later turn can read again. The timeline stays. */
  async rest(): Promise<void> {
    const { timeline } = this.#history
    timeline.shrink()
    this.#history = new GroupHistory(this.#groupId, timeline)
    this.#position = 0n
    await this.close()
  }

  /** Forgets everything, since it came from another log. */
  async startOver(): Promise<void> {
    this.#history = new GroupHistory(this.#groupId)
    this.#position = 0n
    this.#topicId = this.#partition = null
    this.#restarts++
    await this.close()
  }

  async close(): Promise<void> {
    const consumer = this.#consumer
    this.#consumer = null
    // It has nothing to save, and a failure of its own has been reported by `poll`.
    await consumer?.close().catch(() => undefined)
  }

  async #read(topics: Topics, groupExists: boolean): Promise<void> {
    const { admin } = this.#client
    // A listing leaves out a topic that the user has no right to. Asking by name gives the reason.
    const topic =
      topics.get(OFFSETS_TOPIC) ??
      (groupExists ? (await admin.describeTopics([OFFSETS_TOPIC]))[0] : undefined)
    if (topic === undefined) return
    const partition = coordinatorPartitionFor(this.#groupId, topic.partitions.length)
    const place = { topic: OFFSETS_TOPIC, partition }
    const [last] = await admin.listOffsets([place], 'latest', { isolation: 'read_committed' })
    const end = last?.offset ?? 0n
    const { nextOffset, timeline } = this.#history
    // The cluster was replaced, or has lost its newest records.
    if (topic.topicId !== this.#topicId || end < nextOffset || end < timeline.nextOffset)
      await this.startOver()
    this.#topicId = topic.topicId
    this.#partition = partition
    if (this.#rewindWanted) {
      this.#rewindWanted = false
      this.#position = this.#history.rewind()
      await this.close()
    }
    if (this.#position < end - WINDOW_OFFSETS) {
      this.#position = end - WINDOW_OFFSETS
      this.#history.skipTo(this.#position)
      await this.close()
    }
    const names = new Map(Array.from(topics.values(), (each) => [each.topicId, each.topic]))
    await this.#readUpTo(place, end, (topicId) => names.get(topicId) ?? topicId)
  }

  async #readUpTo(place: TopicPartition, end: bigint, nameOf: (topicId: string) => string): Promise<void> {
    if (this.#position >= end) return
    this.#consumer ??= await this.#open(place)
    const consumer = this.#consumer
    const stopAtMs = this.#clock.monotonic() + TURN_MS
    while (this.#position < end && this.#clock.monotonic() < stopAtMs) {
      const records = await consumer.poll({ timeoutMs: POLL_MS })
      for (const record of records) this.#history.add(record, nameOf)
      const last = records.at(-1)
      // With no records, the position can still have passed transaction markers and compacted offsets.
      this.#position = last
        ? last.offset + 1n
        : (consumer.metrics().partitions[0]?.nextOffset ?? this.#position)
      this.#history.reached(this.#position)
    }
  }

  /** With its own partition and its own store, the consumer never speaks to a group coordinator. */
  async #open(place: TopicPartition): Promise<PullConsumer> {
    const nextOffset = this.#position
    const store = memoryOffsetStore()
    const groupId = 'tidemark-inspector'
    await this.#client.admin.setOffsets(groupId, [{ ...place, nextOffset }], { store })
    return this.#client.pullConsumer({
      groupId,
      partitions: [place],
      offsetStore: store,
      autoCommit: false,
      maxBufferedBytes: MAX_BUFFERED_BYTES,
      startTimeoutMs: 5000,
    })
  }
}
