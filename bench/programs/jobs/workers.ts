import { setTimeout as sleep } from 'node:timers/promises'
import { createClient } from '@tidemark/client'
import type { Driver, Place } from '../drivers/driver.ts'
import { Meter, type Sample } from '../meter.ts'

/** Timed from when the consumer and its workers have started until the last record is handled. */
export async function inWorkers(
  _: Driver,
  { brokers, topic, count, workers }: Place & { count: number; workers: number },
): Promise<Sample> {
  const client = createClient({ brokers })
  const consumer = await client.pushConsumer({
    groupId: `workers-${crypto.randomUUID()}`,
    topics: [topic],
    ordering: 'key',
    workers: { module: new URL('./hashing-handler.js', import.meta.url), count: workers },
  })
  const meter = new Meter()
  while (consumer.metrics().handlers.succeeded < count) await sleep(10)
  const sample = meter.read(count)
  await client.close()
  return sample
}
