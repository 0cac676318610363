import { ErrorCode, KafkaError, partitionKey, type TopicPartition } from '@tidemark/shared'
import { brokerError } from './broker-error.ts'
import type { Cluster } from './cluster.ts'
import type { Broker } from './metadata-cache.ts'
import { type DeadlineOptions, givenUp } from './retry.ts'

/** One partition's part of a leader's response. */
export interface LeaderAnswer<Result> extends TopicPartition {
  errorCode: number
  result: Result
}

/**
 * Asks each partition's leader, following leaders that move, until every partition has an answer.
 * The results are in the order of `targets`, which must not name a partition twice.
 */
export async function askLeaders<Target extends TopicPartition, Result>(
  cluster: Cluster,
  action: string,
  targets: readonly Target[],
  ask: (leader: Broker, targets: Target[], signal: AbortSignal) => Promise<LeaderAnswer<Result>[]>,
  options: DeadlineOptions = {},
): Promise<Result[]> {
  const results = new Map<string, Result>()
  const graceEndsAt = cluster.clock.monotonic() + cluster.settings.missingTopicTimeoutMs
  const failure = (errorCode: number, { topic, partition }: TopicPartition): KafkaError =>
    brokerError(errorCode, `${action} of ${topic}-${partition}`, { topic, partition })

  function whyNoLeader(target: Target): KafkaError {
    if (cluster.metadata.partition(target)) return failure(ErrorCode.LEADER_NOT_AVAILABLE, target)
    const error = failure(cluster.metadata.topicError(target.topic), target)
    return cluster.clock.monotonic() >= graceEndsAt ? givenUp(error) : error
  }

  async function askOne(leader: Broker | null, group: Target[], signal: AbortSignal): Promise<void> {
    if (leader === null) throw whyNoLeader(group[0] as Target)
    const answers = await ask(leader, group, signal)
    for (const answer of answers)
      if (answer.errorCode === ErrorCode.NONE) results.set(partitionKey(answer), answer.result)
    const errors = answers
      .filter((answer) => answer.errorCode !== ErrorCode.NONE)
      .map((answer) => failure(answer.errorCode, answer))
    if (errors.length > 0) throw errors.find((error) => !error.retriable) ?? errors[0]
    const unanswered = group.find((target) => !results.has(partitionKey(target)))
    if (unanswered) throw failure(ErrorCode.LEADER_NOT_AVAILABLE, unanswered)
  }

  let stale = targets.some((target) => cluster.metadata.leader(target) === null)
  await cluster.retry(
    action,
    async (signal) => {
      const open = targets.filter((target) => !results.has(partitionKey(target)))
      if (stale)
        await cluster.refresh(
          open.map((target) => target.topic),
          { signal },
        )
      stale = true
      const byLeader = new Map<Broker | null, Target[]>()
      for (const target of open) {
        const leader = cluster.metadata.leader(target)
        if (byLeader.get(leader)?.push(target) === undefined) byLeader.set(leader, [target])
      }
      const outcomes = await Promise.allSettled(
        [...byLeader].map(([leader, group]) => askOne(leader, group, signal)),
      )
      const errors = outcomes.flatMap((outcome) => (outcome.status === 'rejected' ? [outcome.reason] : []))
      if (errors.length > 0)
        throw errors.find((error) => !(error instanceof KafkaError && error.retriable)) ?? errors[0]
    },
    options,
  )
  return targets.map((target) => results.get(partitionKey(target)) as Result)
}
