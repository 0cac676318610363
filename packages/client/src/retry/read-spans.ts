// Reads fixed stretches of logs, with no group.
import { type ConsumerRecord, KafkaError, partitionKey, type TopicPartition } from '@tidemark/shared'
import type { CallOptions } from '../async/signals.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { type ListedOffset, type LogPoint, listOffsets } from '../cluster/list-offsets.ts'
import { createPullConsumer } from '../consumer/pull/pull-consumer.ts'
import { memoryOffsetStore } from '../stores/memory-store.ts'

const POLL_MS = 100

/** The offsets of a partition from `from` up to, but not including, `to`. */
export interface Span extends TopicPartition {
  readonly from: bigint
  to: bigint
}

/** What each partition of the topics holds now, up to its first open transaction. */
export async function wholeLogs(
  cluster: Cluster,
  topics: readonly string[],
  { signal }: CallOptions,
): Promise<Span[]> {
  const found = await cluster.requireTopics(topics, { signal, autoCreate: false, fresh: true })
  const offsetsAt = (at: LogPoint): Promise<ListedOffset[]> =>
    listOffsets(
      cluster,
      found.flatMap(({ name, partitions }) =>
        partitions.map(({ partition }) => ({ topic: name, partition, at })),
      ),
      { signal, isolation: 'read_committed' },
    )
  const [starts, ends] = await Promise.all([offsetsAt('earliest'), offsetsAt('latest')])
  return starts.map(({ topic, partition, offset }, index) => ({
    topic,
    partition,
    from: offset,
    to: (ends[index] as ListedOffset).offset,
  }))
}

/** Yields the committed records of the spans, each with its span. The caller may lower a `to` meanwhile. */
export async function* readSpans<S extends Span>(
  cluster: Cluster,
  spans: readonly S[],
  { signal }: CallOptions,
): AsyncGenerator<[ConsumerRecord, S][]> {
  const open = new Map(spans.filter(({ from, to }) => from < to).map((span) => [partitionKey(span), span]))
  if (open.size === 0) return
  const placeOf = ({ topic, partition }: TopicPartition): TopicPartition => ({ topic, partition })
  const reader = await createPullConsumer(cluster, {
    groupId: 'tidemark-reader',
    partitions: [...open.values()].map(placeOf),
    startFrom: 'latest',
    autoCommit: false,
    offsetStore: memoryOffsetStore(),
    fetchMaxWaitMs: POLL_MS,
    signal,
  })
  try {
    await Promise.all([...open.values()].map((span) => reader.seek(placeOf(span), span.from, { signal })))
    let progressAt = cluster.clock.monotonic()
    while (open.size > 0) {
      const polled = await reader.poll({ timeoutMs: POLL_MS, signal })
      const page = polled.flatMap((record): [ConsumerRecord, S][] => {
        const span = open.get(partitionKey(record))
        return span !== undefined && record.offset < span.to ? [[record, span]] : []
      })
      if (page.length > 0) {
        yield page
        progressAt = cluster.clock.monotonic()
      }
      for (const progress of reader.metrics().partitions) {
        const span = open.get(partitionKey(progress))
        if (span === undefined || (progress.nextOffset ?? -1n) < span.to) continue
        open.delete(partitionKey(span))
        reader.pause([placeOf(span)])
      }
      const [waiting] = open.values()
      if (waiting && cluster.clock.monotonic() - progressAt > cluster.settings.retryTimeoutMs)
        throw stalled(waiting.topic)
    }
  } finally {
    await reader.close()
  }
}

function stalled(topic: string): KafkaError {
  return new KafkaError('TIMED_OUT', `Could not read "${topic}" to its end: its leaders stopped answering`, {
    topic,
    retriable: true,
  })
}
