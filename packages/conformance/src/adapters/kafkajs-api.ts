// The part of kafkajs's API that Confluent's client shares.
import type { AdapterConsumer, AdapterProducer, AdapterProgram } from './client-adapter.ts'

export interface KafkajsConsumer {
  connect(): Promise<void>
  subscribe(subscription: object): Promise<void>
  run(options: object): Promise<void>
  disconnect(): Promise<void>
  commitOffsets(offsets: object[]): Promise<void>
  seek(position: object): void
  pause(topics: object[]): unknown
  resume(topics: object[]): unknown
}

export interface KafkajsProducer {
  connect(): Promise<void>
  send(batch: object): Promise<unknown>
}

interface Delivery {
  partition: number
  message: { offset: string; value: Buffer | null }
}

export function adaptConsumer(
  consumer: KafkajsConsumer,
  program: AdapterProgram,
  { topic, subscribe, run }: { topic: string; subscribe?: object; run: object },
): AdapterConsumer {
  const eachMessage = ({ partition, message }: Delivery): Promise<void> =>
    program.onRecord({ partition, offset: BigInt(message.offset), value: message.value })
  return {
    async start() {
      await consumer.connect()
      await consumer.subscribe({ topics: [topic], ...subscribe })
      await consumer.run({ ...run, eachMessage })
    },
    close: () => consumer.disconnect(),
    commit: (partition, nextOffset) =>
      consumer.commitOffsets([{ topic, partition, offset: String(nextOffset) }]),
    seek: (partition, nextOffset) => consumer.seek({ topic, partition, offset: String(nextOffset) }),
    pause: (partition) => consumer.pause([{ topic, partitions: [partition] }]),
    resume: (partition) => consumer.resume([{ topic, partitions: [partition] }]),
  }
}

export async function adaptProducer(producer: KafkajsProducer): Promise<AdapterProducer> {
  await producer.connect()
  return { send: ({ topic, key, value }) => producer.send({ topic, messages: [{ key, value }] }) }
}
