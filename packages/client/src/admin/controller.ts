import { ErrorCode, KafkaError } from '@tidemark/shared'
import type { CallOptions } from '../async/signals.ts'
import { brokerError } from '../cluster/broker-error.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { Broker } from '../cluster/metadata-cache.ts'

/** One topic's part of a response from the controller. */
interface TopicVerdict {
  name: string | null
  errorCode: number
  errorMessage: string | null
}

interface TopicChange<Item> {
  /** As in `create`, to complete "Cannot … topic "orders"". */
  verb: string
  items: readonly Item[]
  /** The error that a repeat of a successful request gets. */
  repeatCode: number
  /** Whether that error is fine on a first attempt too. */
  tolerateRepeat: boolean
  send(
    controller: Broker,
    items: Item[],
    call: { timeoutMs: number; signal: AbortSignal },
  ): Promise<TopicVerdict[]>
}

/** The controller as the cluster names it now. Under KRaft that is any broker, which passes requests on. */
export async function controller(cluster: Cluster, signal: AbortSignal): Promise<Broker> {
  await cluster.refresh([], { signal })
  const { metadata } = cluster
  return metadata.broker(metadata.controllerId ?? -1) ?? (metadata.brokers()[0] as Broker)
}

/** How long the controller may take, so that its own time-out arrives before the client's. */
export function controllerTimeoutMs({ settings }: Cluster): number {
  return Math.ceil(0.8 * Math.min(settings.requestTimeoutMs, settings.retryTimeoutMs))
}

/** Has the controller change each topic, retrying what may pass. Returns the topics that it changed. */
export async function changeTopics<Item extends { topic: string }>(
  cluster: Cluster,
  change: TopicChange<Item>,
  options: CallOptions,
): Promise<string[]> {
  const open = new Map(change.items.map((item) => [item.topic, item]))
  const changed: string[] = []
  const timeoutMs = controllerTimeoutMs(cluster)
  let mayHaveApplied = false

  async function attempt(signal: AbortSignal): Promise<void> {
    const repeating = mayHaveApplied
    const verdicts = await change
      .send(await controller(cluster, signal), [...open.values()], { timeoutMs, signal })
      .catch((error: unknown) => {
        mayHaveApplied ||= error instanceof KafkaError && error.outcomeUnknown
        throw error
      })
    const errors: KafkaError[] = []
    for (const topic of [...open.keys()]) {
      const { errorCode = ErrorCode.REQUEST_TIMED_OUT, errorMessage } =
        verdicts.find(({ name }) => name === topic) ?? {}
      const repeat = errorCode === change.repeatCode
      if (errorCode === ErrorCode.NONE || (repeat && repeating)) changed.push(topic)
      else if (!(repeat && change.tolerateRepeat)) {
        const outcomeUnknown = errorCode === ErrorCode.REQUEST_TIMED_OUT
        mayHaveApplied ||= outcomeUnknown
        // The controller is never behind, so its word on a missing topic is final.
        const retriable = errorCode === ErrorCode.UNKNOWN_TOPIC_OR_PARTITION ? false : undefined
        errors.push(
          brokerError(errorCode, `${change.verb} topic "${topic}"`, {
            errorMessage,
            topic,
            outcomeUnknown,
            retriable,
          }),
        )
        continue
      }
      open.delete(topic)
    }
    if (errors.length > 0) throw errors.find((error) => !error.retriable) ?? errors[0]
  }

  if (open.size > 0) await cluster.retry(`${change.verb} topics`, attempt, { signal: options.signal })
  return changed
}
