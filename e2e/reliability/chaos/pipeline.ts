// Copies the topic in transactions, as the manual's consume-transform-produce loop does.
import { setTimeout as sleep } from 'node:timers/promises'
import {
  type Client,
  type ConsumerOptions,
  type ConsumerRecord,
  KafkaError,
  type ProducerRecord,
  positionAfter,
  type TransactionalProducer,
} from '@tidemark/client'
import { COPIES_TOPIC, copyKey, TRANSACTION_TIMEOUT_MS } from './workload.ts'

const DECOY_EVERY = 10
const DECOY_RECORDS = 20

export interface PipelineHost {
  readonly client: Client
  readonly transactionalId: string
  closing(): boolean
  note(text: string): void
}

/** After a failed transaction it starts afresh, with a new producer and consumer. Any other failure ends it. */
export async function runPipeline(host: PipelineHost, options: ConsumerOptions): Promise<void> {
  const { client, transactionalId } = host
  while (!host.closing()) {
    const producer = client.transactionalProducer({
      transactionalId,
      transactionTimeoutMs: TRANSACTION_TIMEOUT_MS,
    })
    await producer.init()
    const consumer = await client.pullConsumer({ ...options, autoCommit: false })
    for (let round = 1; !host.closing(); round++) {
      const records = await consumer.poll({ maxRecords: 5000 })
      if (records.length === 0) continue
      const copies = records.map(copyOf)
      try {
        await producer.transaction(async (tx) => {
          await tx.sendMany(copies)
          // Most faults should find a transaction open.
          await sleep(200)
          await tx.sendOffsets(consumer, records.map(positionAfter))
        })
        if (round % DECOY_EVERY === 1) await writeDecoy(producer, copies.slice(0, DECOY_RECORDS))
      } catch (error) {
        if (!(error instanceof KafkaError)) throw error
        host.note(`A transaction of ${transactionalId} failed: ${error.message}`)
        break
      }
    }
    await Promise.all([consumer.close(), producer.close()])
  }
}

function copyOf({ partition, offset, value }: ConsumerRecord): ProducerRecord {
  return { topic: COPIES_TOPIC, partition, key: copyKey(partition, offset), value }
}

/** Writes copies again and aborts. A reader that sees them counts them as repeats. */
async function writeDecoy(producer: TransactionalProducer, copies: ProducerRecord[]): Promise<void> {
  const transaction = await producer.begin()
  await transaction.sendMany(copies)
  await transaction.abort()
}
