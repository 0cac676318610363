import type { MockClusterOptions } from '@tidemark/mock-broker'
import { expect } from 'vitest'
import { range } from '../../../../shared/src/testing/numbers.ts'
import { virtualMock } from '../../testing/virtual-mock.ts'
import type { ConsumerEvents } from '../api/consumer.ts'
import type { PullConsumer, PullConsumerOptions } from '../pull/pull-consumer.ts'

type Options<K, V> = Partial<PullConsumerOptions<K, V>> & { clientId?: string }

/** A mock cluster on a virtual clock, with topic `t` and group `g`. After the test, nothing may be left running. */
export async function world(options: MockClusterOptions = {}, seed = 1) {
  const {
    runtime,
    mock: cluster,
    logs,
    newClient,
  } = await virtualMock({ topics: { t: 1 }, ...options }, seed)
  const { clock } = runtime
  const client = (clientId = 'test') => newClient({ clientId })

  const create = <K = Buffer, V = Buffer>({ clientId, ...given }: Options<K, V> = {}) =>
    client(clientId).pullConsumer<K, V>({
      groupId: 'g',
      ...(given.partitions ? {} : { topics: ['t'] }),
      ...given,
    })

  return {
    runtime,
    clock,
    cluster,
    logs,
    client,
    create,
    run: <T>(work: Promise<T>) => clock.run(work, 300_000),
    until: (done: () => boolean, limitMs = 120_000) => clock.runUntil(done, limitMs),
    start: <K = Buffer, V = Buffer>(given?: Options<K, V>) => clock.run(create(given), 300_000),
    committed: (partition = 0, topic = 't') => cluster.group('g').committed(topic, partition),
    fill: (count: number, partition = 0, topic = 't') =>
      cluster.append(
        topic,
        range(0, count).map((index) => ({ partition, value: `${index}` })),
      ),
    /** Polls until `count` records have come. */
    async read<K, V>(consumer: PullConsumer<K, V>, count: number) {
      const records = []
      const giveUpAt = clock.monotonic() + 120_000
      while (records.length < count && clock.monotonic() < giveUpAt)
        records.push(...(await clock.run(consumer.poll({ maxRecords: count - records.length }))))
      expect(records).toHaveLength(count)
      return records
    },
  }
}

export function offsets(records: readonly { offset: bigint }[]): number[] {
  return records.map(({ offset }) => Number(offset))
}

/** Iterates in the background until the consumer closes, noting `topic-partition@offset`. */
export function consume(consumer: PullConsumer, seen: string[] = []): string[] {
  void (async () => {
    for await (const { topic, partition, offset } of consumer) seen.push(`${topic}-${partition}@${offset}`)
  })().catch(() => undefined)
  return seen
}

export function heard<Name extends keyof ConsumerEvents>(
  consumer: PullConsumer,
  name: Name,
): ConsumerEvents[Name][] {
  const events: ConsumerEvents[Name][] = []
  consumer.on(name, (event) => events.push(event))
  return events
}
