import type { Client, ConsumerRecord, PullConsumer, TopicPartition } from '@tidemark/client'
import { KafkaError, partitionKey } from '@tidemark/shared'

const POLL_MS = 100
const PAGE_RECORDS = 2000
const STALL_MS = 30_000

export interface ReadOptions {
  /** Goes on past the present end of the logs. */
  follow?: boolean
  maxRecords?: number
  isolation?: 'read_committed' | 'read_uncommitted'
  signal: AbortSignal
}

/** Gives a consumer's records a page at a time, up to where the logs end when it starts. */
export async function* readPages(
  client: Client,
  consumer: PullConsumer,
  { follow = false, maxRecords = Infinity, isolation = 'read_committed', signal }: ReadOptions,
): AsyncGenerator<ConsumerRecord[]> {
  const ends = new Map<string, bigint>()
  async function atEnd(): Promise<boolean> {
    const { partitions } = consumer.metrics()
    const added = partitions.filter((each) => !ends.has(partitionKey(each)))
    if (added.length > 0) {
      for (const end of await client.admin.listOffsets(added, 'latest', { isolation, signal }))
        ends.set(partitionKey(end), end.offset)
    }
    return partitions.every((each) => (each.nextOffset ?? -1n) >= (ends.get(partitionKey(each)) ?? 0n))
  }
  let left = maxRecords
  let heardAt = performance.now()
  while (left > 0 && (follow || !(await atEnd()))) {
    const records = await consumer.poll({
      timeoutMs: POLL_MS,
      maxRecords: Math.min(left, PAGE_RECORDS),
      signal,
    })
    left -= records.length
    if (records.length > 0) {
      yield records
      heardAt = performance.now()
    } else if (!follow && performance.now() - heardAt > STALL_MS) {
      throw new KafkaError('TIMED_OUT', 'Could not read to the end of the log: its leaders stopped answering')
    }
  }
}

/** Reads partitions from the given offsets. It joins no group and commits nothing to the cluster. */
export async function* readPartitions(
  client: Client,
  starts: readonly (TopicPartition & { offset: bigint })[],
  options: ReadOptions,
): AsyncGenerator<ConsumerRecord[]> {
  const { memoryOffsetStore } = await import('@tidemark/client')
  const partitions = starts.map(({ topic, partition }) => ({ topic, partition }))
  const consumer = await client.pullConsumer({
    groupId: 'tidemark-cli',
    partitions,
    offsetStore: memoryOffsetStore(),
    autoCommit: false,
    isolation: options.isolation,
    signal: options.signal,
    onAssigned: (_partitions, self) =>
      Promise.all(starts.map(({ topic, partition, offset }) => self.seek({ topic, partition }, offset))),
  })
  try {
    yield* readPages(client, consumer, options)
  } finally {
    await consumer.close()
  }
}
