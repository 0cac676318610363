// Tidemark with every default: checksums verified, idempotent, commits on.
import type { Client, ConsumerRecord } from '@tidemark/client'
import { type Batching, type Driver, inBatches, oneByOne, type SourceOptions } from './driver.ts'
import { startCollection } from './tidemark-metrics.ts'

const BATCHING: Batching = { records: 2000, maxBytes: 1_500_000, inFlight: 4 }
const SENDS_IN_FLIGHT = 8000

async function poll(client: Client, options: SourceOptions): Promise<() => Promise<void>> {
  const { groupId, topic, onAssigned, onRecord, onError } = options
  const consumer = await client.pullConsumer({ groupId, topics: [topic], onAssigned })
  let running = true
  const loop = async (): Promise<void> => {
    while (running)
      for (const { key, value } of await consumer.poll()) onRecord(key as Buffer, value as Buffer)
  }
  loop().catch((error) => running && onError(error))
  return () => {
    running = false
    return client.close()
  }
}

async function push(client: Client, options: SourceOptions): Promise<() => Promise<void>> {
  const { groupId, topic, style, onAssigned, onRecord, onError } = options
  const handle = ({ key, value }: ConsumerRecord): unknown => onRecord(key as Buffer, value as Buffer)
  const common = { groupId, topics: [topic], onAssigned }
  const onBatch = (records: ConsumerRecord[]): void => {
    for (const record of records) handle(record)
  }
  const consumer = await client.pushConsumer(
    style === 'on-batch'
      ? { ...common, onBatch }
      : style === 'keyed'
        ? { ...common, ordering: 'key', concurrency: 100, onRecord: handle }
        : { ...common, onRecord: style === 'async-record' ? async (record) => handle(record) : handle },
  )
  consumer.closed.catch(onError)
  return () => client.close()
}

export async function load(): Promise<Driver> {
  const { createClient } = await import('@tidemark/client')
  return {
    async sink({ brokers, topic, ca, compression, batching = BATCHING }) {
      const client = createClient({ brokers, tls: ca === undefined ? undefined : { ca } })
      const producer = client.producer({ compression })
      return {
        send: (key, value) => producer.send({ topic, key, value }),
        sendBatches: (workload, from, to) =>
          inBatches(workload, [from, to], batching, (start, end) => {
            const records = []
            for (let index = start; index < end; index++)
              records.push({ topic, key: workload.key(index), value: workload.value(index) })
            return producer.sendMany(records)
          }),
        sendEach: (workload, from, to) =>
          oneByOne([from, to], SENDS_IN_FLIGHT, (index) =>
            producer.send({ topic, key: workload.key(index), value: workload.value(index) }),
          ),
        close: () => client.close(),
      }
    },
    async consume(options) {
      const collection = options.metrics && (await startCollection(options.metrics))
      // A baseline from before the option existed would refuse it, even without a value.
      const client = createClient({
        brokers: options.brokers,
        tls: options.ca === undefined ? undefined : { ca: options.ca },
        ...(collection && { metrics: collection.recorder }),
      })
      const stop = await (options.style === 'batch' ? poll : push)(client, options)
      return () => stop().then(collection?.stop)
    },
  }
}
