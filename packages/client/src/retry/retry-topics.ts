import { type Compression, type ConsumerRecord, ErrorCode, type TopicPartition } from '@tidemark/shared'
import type { Cluster } from '../cluster/cluster.ts'
import { type ConsumerOptions, joinsGroup } from '../consumer/api/consumer-options.ts'
import { matches, type OwnTopics } from '../consumer/group/subscription.ts'
import { createProducer, type Producer } from '../producer/producer.ts'
import { COPY_PRODUCER, type CopySender, copyOf, type Failure, sendToFit, sizeOf } from './copies.ts'
import { isUsers, prepareTopics } from './prepare-topics.ts'
import { migrateMarker } from './replay-log.ts'
import type { RetryOptions, RetryPolicy } from './retry-policy.ts'
import { StrayCopies } from './stray-copies.ts'
import {
  copyTopicNames,
  delayInName,
  isGroupLog,
  looksLikeCopyTopic,
  REPLAY_DELAY_MS,
  retryTopicPattern,
} from './topic-names.ts'
import { TopicSurvey } from './topic-survey.ts'
import { UnblockRequests } from './unblock-requests.ts'

/** What of a consumer's settings concerns its retry topics. */
interface RetrySettings {
  readonly consumer: Pick<ConsumerOptions, 'groupId' | 'topics' | 'partitions' | 'mode' | 'signal'>
  readonly retry: RetryPolicy
  /** Whether the policy writes copies. */
  readonly copies: boolean
  readonly atMostOnce: boolean
}

/**
 * Null for a consumer that neither writes copies nor can be left any. A member whose policy writes none still
 * has retry topics to drain if an earlier policy did.
 */
export async function openRetryTopics(
  cluster: Cluster,
  settings: RetrySettings,
  options: RetryOptions = {},
): Promise<RetryTopics | null> {
  const { consumer, copies, atMostOnce } = settings
  if (!copies && (atMostOnce || !joinsGroup(consumer))) return null
  const topics = new RetryTopics(cluster, settings, options)
  if (copies) await topics.prepare(consumer.signal)
  return topics
}

/** A group's retry and dead-letter topics, as one consumer reads and writes them. */
export class RetryTopics implements OwnTopics {
  readonly groupId: string
  readonly strays: StrayCopies
  /** Null outside a group, where several consumers may hold the same record. */
  readonly unblockRequests: UnblockRequests | null
  readonly #cluster: Cluster
  readonly #options: RetryOptions
  readonly #member: boolean
  readonly #listed: readonly string[]
  readonly #patterns: readonly RegExp[]
  /** Null stands for the dead letters. */
  readonly #delaysMs: readonly (number | null)[]
  readonly #closed = new AbortController()
  readonly #producers = new Map<Compression, Producer>()
  /** The retry topics that it reads. */
  readonly #read = new Set<string>()
  /** The topics that it writes, by delay, as they were when last checked against `#checkedSources`. */
  #written = new Map<number | null, { topic: string; id: string | null | undefined }>()
  #checkedSources: ReadonlySet<string> = new Set()
  #checking: Promise<void> | null = null
  #onChange: (() => void) | undefined
  #stopReading: (() => void) | undefined

  constructor(
    cluster: Cluster,
    { consumer, retry }: Pick<RetrySettings, 'consumer' | 'retry'>,
    options: RetryOptions,
  ) {
    const sources = [consumer.topics ?? consumer.partitions?.map(({ topic }) => topic) ?? []].flat()
    const delaysMs = [REPLAY_DELAY_MS, ...(retry.via === 'topic' ? retry.delaysMs : [])]
    this.groupId = consumer.groupId
    this.strays = new StrayCopies(cluster, this.groupId, (topic) => this.delayOf(topic), this.#closed.signal)
    this.#cluster = cluster
    this.#options = options
    this.#member = joinsGroup(consumer)
    this.unblockRequests = this.#member ? new UnblockRequests(cluster, this.groupId) : null
    this.#listed = sources.filter((source) => typeof source === 'string')
    this.#patterns = sources.filter((source) => typeof source !== 'string')
    this.#delaysMs = [...new Set(this.#member ? delaysMs : []), null]
  }

  /** Creates or checks the topics that the policy writes to. */
  async prepare(signal: AbortSignal | undefined): Promise<void> {
    // A mistyped topic or address is reported before anything is created.
    await this.#cluster.requireTopics(this.#listed, { signal })
    await this.#check(null, signal)
    if (this.#member) await migrateMarker(this.#cluster, this.groupId, { signal })
  }

  /** Starts to look for retry topics that earlier options, or other members' options, have left copies in. */
  async start(signal: AbortSignal, onChange: () => void): Promise<void> {
    if (!this.#member) return
    const cluster = this.#cluster
    const { metadata } = cluster
    const ofGroup = retryTopicPattern(this.groupId)
    const isCandidate = (topic: string): boolean => ofGroup.test(topic) && !this.#read.has(topic)
    const survey = new TopicSurvey(cluster, isCandidate, () => {
      for (const { name } of metadata.topics()) {
        const contents = isCandidate(name) ? survey.contentsOf(name) : null
        const holdsCopies = contents === 'copies' || contents === 'mixed'
        if (holdsCopies && !isUsers(contents, this.#listed.includes(name))) this.#read.add(name)
      }
      onChange()
    })
    // Every member that writes copies makes the topic for replays, so other groups never list the whole cluster.
    const replays = copyTopicNames(this.groupId, REPLAY_DELAY_MS)
    const watched = (): 'all' | string[] =>
      this.#read.size > 0 || replays.some((name) => metadata.topic(name) !== undefined)
        ? 'all'
        : replays.filter((name) => metadata.topicError(name) !== ErrorCode.TOPIC_AUTHORIZATION_FAILED)
    if (watched() !== 'all') await cluster.reload(replays, { signal })
    if (watched() === 'all') await cluster.reload('all', { signal })
    signal.throwIfAborted()
    const unwatch = cluster.watch(watched, () => void survey.look())
    this.#onChange = onChange
    this.#stopReading = (): void => {
      unwatch()
      survey.stop()
    }
    await survey.look(signal)
  }

  stop(): void {
    this.#onChange = undefined
    this.#stopReading?.()
  }

  names(): string[] {
    return [...this.#read].filter((topic) => this.#cluster.metadata.topic(topic) !== undefined)
  }

  has(topic: string): boolean {
    return this.#read.has(topic)
  }

  excludes(topic: string): boolean {
    return topic === this.#written.get(null)?.topic
  }

  /** The dead-letter topic for null. */
  topicFor(delayMs: number | null): string {
    return this.#written.get(delayMs)?.topic ?? copyTopicNames(this.groupId, delayMs)[0]
  }

  /** Null unless `topic` is one of this group's retry topics, the only place where retry headers are trusted. */
  delayOf(topic: string): number | null {
    return this.#read.has(topic) ? delayInName(topic) : null
  }

  /** Whether this consumer's handler is meant for records of `topic`. */
  isSource(topic: string): boolean {
    if (this.#read.has(topic)) return false
    return this.#listed.includes(topic) || this.#patterns.some((pattern) => matches(pattern, topic))
  }

  /** Resolves once every in-sync replica has the copy. It goes to the topic for its delay, unless `to` says. */
  async write(
    record: ConsumerRecord,
    failure: Failure,
    to?: TopicPartition,
    sender: CopySender = (copy, compression) => this.#producer(compression).send(copy),
  ): Promise<void> {
    const { signal } = this.#closed
    const source = this.isSource(record.topic) ? record.topic : null
    while (!this.#isChecked(source)) {
      const mine = this.#checking === null
      this.#checking ??= this.#check(source, signal).finally(() => {
        this.#checking = null
      })
      await this.#checking
      if (mine) break
    }
    const topic = to?.topic ?? this.topicFor(failure.delayMs)
    const copy = { ...copyOf(record, this.groupId, failure, this.#cluster.clock.now()), topic, ...to }
    const send = (compression: Compression): Promise<unknown> => sender(copy, compression)
    await sendToFit(this.#cluster, topic, () => sizeOf(record), send, { signal })
  }

  /** Copies still unsent belong to unfinished records, which will be delivered again. */
  async close(): Promise<void> {
    this.stop()
    this.#closed.abort()
    await Promise.allSettled([...this.#producers.values()].map((producer) => producer.close()))
  }

  /** False for a source that a pattern has matched since, and once a topic is gone or was made anew. */
  #isChecked(source: string | null): boolean {
    if (this.#written.size === 0 || (source !== null && !this.#checkedSources.has(source))) return false
    for (const { topic, id } of this.#written.values()) {
      if (this.#cluster.metadata.topic(topic)?.id !== id) return false
    }
    return true
  }

  async #check(source: string | null, signal: AbortSignal | undefined): Promise<void> {
    const cluster = this.#cluster
    if (this.#patterns.length > 0) await cluster.reload('all', { signal })
    const matched = cluster.metadata
      .topics()
      .filter(({ name, internal }) => !internal && !looksLikeCopyTopic(name) && !isGroupLog(name))
      .map(({ name }) => name)
      .filter((name) => name !== this.#options.deadLetterTopic && this.isSource(name))
    const sources = new Set([
      ...this.#listed,
      ...matched,
      ...this.#checkedSources,
      ...(source ? [source] : []),
    ])
    const needs = { groupId: this.groupId, delaysMs: this.#delaysMs, sources: [...sources] }
    const topics = await prepareTopics(cluster, { ...needs, options: this.#options }, signal)
    this.#checkedSources = sources
    this.#written = new Map(
      [...topics].map(([delayMs, topic]) => [delayMs, { topic, id: cluster.metadata.topic(topic)?.id }]),
    )
    for (const [delayMs, topic] of topics) if (delayMs !== null) this.#read.add(topic)
    this.#onChange?.()
  }

  #producer(compression: Compression): Producer {
    this.#closed.signal.throwIfAborted()
    const producer =
      this.#producers.get(compression) ??
      createProducer(this.#cluster, { ...COPY_PRODUCER, compression, closeTimeoutMs: 0 })
    this.#producers.set(compression, producer)
    return producer
  }
}
