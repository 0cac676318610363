import { KafkaError, messageOf } from '@tidemark/shared'
import { alterConfigs } from '../admin/configs.ts'
import { createTopics } from '../admin/topics.ts'
import { restate } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { RetryOptions } from './retry-policy.ts'
import { type Contents, sampleTopics } from './topic-contents.ts'
import { topicFacts } from './topic-facts.ts'
import { copyTopicNames, REPLAY_DELAY_MS, replayLogName } from './topic-names.ts'
import {
  hasOurSettings,
  type Purpose,
  safeSettings,
  shortfalls,
  sourceSafety,
  type TopicFacts,
} from './topic-safety.ts'

const DEFAULT_PARTITIONS = 3

/** The topics that a consumer needs. */
export interface Needs {
  readonly groupId: string
  /** Null stands for the dead letters. */
  readonly delaysMs: readonly (number | null)[]
  /** The topics whose records may be copied. */
  readonly sources: readonly string[]
  readonly options: RetryOptions
}

interface Slot extends Purpose {
  topic: string
  readonly spare: string
}

/**
 * Gives each delay a topic that is the group's own and as safe as the sources. It creates only what is missing
 * and changes only what is unsafe, so a group whose topics an operator made well needs no right to do either.
 */
export async function prepareTopics(
  cluster: Cluster,
  needs: Needs,
  signal: AbortSignal | undefined,
): Promise<Map<number | null, string>> {
  const { groupId, delaysMs, sources, options } = needs
  const { deadLetterTopic: chosen } = options
  const namesFor = (delayMs: number | null): [string, string] =>
    delayMs === null && chosen !== undefined ? [chosen, chosen] : copyTopicNames(groupId, delayMs)
  const names = [...sources, ...delaysMs.flatMap(namesFor)]
  await cluster.reload(names, { signal })
  const facts = await topicFacts(cluster, names, { signal })
  const source = sourceSafety(sources.flatMap((topic) => facts.get(topic) ?? []))
  const slots = delaysMs.map((delayMs): Slot => {
    const [usual, spare] = namesFor(delayMs)
    return { delayMs, source, options, spare, topic: facts.has(spare) ? spare : usual }
  })
  await avoidUsersTopics(cluster, needs, slots, facts, signal)
  await provide(cluster, groupId, slots, facts, signal)
  return new Map(slots.map(({ delayMs, topic }) => [delayMs, topic]))
}

/** The log must outlast the letters, and is as well replicated as the replays that it is written with. */
export async function prepareReplayLog(
  cluster: Cluster,
  groupId: string,
  signal: AbortSignal | undefined,
): Promise<void> {
  const topic = replayLogName(groupId)
  const [usual, spare] = copyTopicNames(groupId, REPLAY_DELAY_MS)
  await cluster.reload([topic, usual, spare], { signal })
  const facts = await topicFacts(cluster, [topic, usual, spare], { signal })
  const replays = [facts.get(spare) ?? facts.get(usual) ?? []].flat()
  const source = { ...sourceSafety(replays), maxMessageBytes: 0 }
  await provide(
    cluster,
    groupId,
    [{ topic, spare: topic, delayMs: null, source, options: null }],
    facts,
    signal,
  )
}

async function provide(
  cluster: Cluster,
  groupId: string,
  slots: readonly Slot[],
  facts: ReadonlyMap<string, TopicFacts>,
  signal: AbortSignal | undefined,
): Promise<void> {
  await makeSafe(cluster, groupId, slots, facts, signal)
  const missing = slots.filter(({ topic }) => !facts.has(topic))
  if (missing.length > 0) await create(cluster, groupId, missing, signal)
}

/** Whether a topic that is named like one of the group's is the user's. `listed` says that the program reads it. */
export function isUsers(contents: Contents | null | undefined, listed: boolean): boolean {
  return listed ? contents !== 'copies' : contents === 'others'
}

async function avoidUsersTopics(
  cluster: Cluster,
  { groupId, sources }: Needs,
  slots: readonly Slot[],
  facts: ReadonlyMap<string, TopicFacts>,
  signal: AbortSignal | undefined,
): Promise<void> {
  const doubtful = slots.filter(({ topic, spare }) => {
    const found = facts.get(topic)
    return topic !== spare && found !== undefined && (sources.includes(topic) || !hasOurSettings(found))
  })
  const names = doubtful.map(({ topic }) => topic)
  const contents = await sampleTopics(cluster, names, { signal })
  for (const slot of doubtful) {
    if (isUsers(contents.get(slot.topic), sources.includes(slot.topic)))
      useSpare(cluster, groupId, slot, 'is in other use')
  }
}

function useSpare({ logger }: Cluster, groupId: string, slot: Slot, reason: string): void {
  const { topic, spare } = slot
  logger.warn({ groupId, topic }, `Group "${groupId}" uses the topic "${spare}", since "${topic}" ${reason}`)
  slot.topic = spare
}

async function makeSafe(
  cluster: Cluster,
  groupId: string,
  slots: readonly Slot[],
  facts: ReadonlyMap<string, TopicFacts>,
  signal: AbortSignal | undefined,
): Promise<void> {
  const problems: string[] = []
  const unseen: string[] = []
  for (const slot of slots) {
    const { topic } = slot
    const found = facts.get(topic)
    if (found === undefined) continue
    if (found.config['cleanup.policy'] === undefined) unseen.push(topic)
    for (const { problem, mend, tolerable } of shortfalls(found, slot)) {
      const mended = mend !== null && (await tryToMend(cluster, topic, mend, signal))
      if (!mended && !tolerable) problems.push(`Topic "${topic}" ${problem}`)
    }
    const partitions = slot.options?.partitions
    const count = cluster.metadata.topic(topic)?.partitions.length
    if (partitions !== undefined && count !== partitions) {
      const message = `Topic "${topic}" keeps its ${count} partitions; retry.partitions is ${partitions}`
      cluster.logger.warn({ topic }, message)
    }
  }
  if (unseen.length > 0) {
    const message = `Group "${groupId}" cannot check that these topics keep their records, since it may not describe their configs`
    cluster.logger.warn({ groupId }, `${message}: ${unseen.join(', ')}`)
  }
  if (problems.length === 0) return
  const message = `Group "${groupId}" could lose records of its retries or dead letters. ${problems.join('. ')}`
  throw new KafkaError('INVALID_CONFIG', message, { groupId, retriable: false })
}

async function tryToMend(
  cluster: Cluster,
  topic: string,
  changes: Readonly<Record<string, string | number>>,
  signal: AbortSignal | undefined,
): Promise<boolean> {
  const settings = Object.entries(changes).map(([name, value]) => `${name}=${value}`)
  try {
    await alterConfigs(cluster, { topic }, changes, { signal })
  } catch (err) {
    if (!isRefusal(err)) throw err
    cluster.logger.warn({ topic, err }, `Could not set ${settings} on topic "${topic}": ${messageOf(err)}`)
    return false
  }
  cluster.logger.warn({ topic }, `Set ${settings} on topic "${topic}", so that it keeps its records`)
  return true
}

async function create(
  cluster: Cluster,
  groupId: string,
  slots: readonly Slot[],
  signal: AbortSignal | undefined,
): Promise<void> {
  const topics = slots.map((slot) => ({
    topic: slot.topic,
    partitions: slot.options === null ? 1 : (slot.options.partitions ?? DEFAULT_PARTITIONS),
    ...safeSettings(slot, cluster.metadata.brokers().length),
  }))
  try {
    await createTopics(cluster, topics, { ifNotExists: true, signal })
  } catch (error) {
    if (!(error instanceof KafkaError) || error.code === 'ABORTED' || error.code === 'CLOSED') throw error
    // The names are legal, so this code means that Kafka takes a '.' for another topic's '_', or the reverse.
    const colliding = slots.find(({ topic, spare }) => topic === error.topic && topic !== spare)
    if (error.code === 'INVALID_TOPIC_EXCEPTION' && colliding !== undefined) {
      useSpare(cluster, groupId, colliding, 'collides with another name')
      return create(cluster, groupId, slots, signal)
    }
    const needed = slots.map(({ topic }) => topic).join(', ')
    const advice = `Group "${groupId}" needs these topics for its retries or dead letters; create them, or let this user: ${needed}`
    throw restate(error, `${messageOf(error)}. ${advice}`)
  }
}

/** Whether the cluster said no, and would say so again. */
export function isRefusal(error: unknown): error is KafkaError {
  return (
    error instanceof KafkaError && !error.retriable && error.code !== 'ABORTED' && error.code !== 'CLOSED'
  )
}
