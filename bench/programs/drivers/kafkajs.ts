// kafkajs without idempotence, which would limit it to one request in flight.
import type * as Kafkajs from 'kafkajs'
import { type Driver, fetchWaitMs, inBatches, oneByOne, PEER_BATCHING, type Place } from './driver.ts'

const SENDS_IN_FLIGHT = 100

export type Library = Pick<typeof Kafkajs, 'Kafka' | 'CompressionTypes' | 'Partitioners' | 'logLevel'>

export async function load(): Promise<Driver> {
  return driverOf((await import('kafkajs')).default)
}

export function driverOf({ Kafka, CompressionTypes, Partitioners, logLevel }: Library): Driver {
  const connect = ({ brokers, ca }: Place): Kafkajs.Kafka =>
    new Kafka({ brokers, ssl: ca !== undefined && { ca }, logLevel: logLevel.NOTHING })
  return {
    async sink({ compression: codec, batching = PEER_BATCHING, ...place }) {
      const { topic } = place
      const producer = connect(place).producer({
        createPartitioner: Partitioners.DefaultPartitioner,
      })
      await producer.connect()
      if (codec !== 'none' && codec !== 'gzip') throw new Error(`kafkajs has no ${codec} of its own`)
      const compression = codec === 'gzip' ? CompressionTypes.GZIP : CompressionTypes.None
      const send = (key: Buffer | string, value: Buffer | string): Promise<unknown> =>
        producer.send({ topic, compression, messages: [{ key, value }] })
      return {
        send,
        sendBatches: (workload, from, to) =>
          inBatches(workload, [from, to], batching, (start, end) => {
            const messages = []
            for (let index = start; index < end; index++)
              messages.push({ key: workload.key(index), value: workload.value(index) })
            return producer.send({ topic, compression, messages })
          }),
        sendEach: (workload, from, to) =>
          oneByOne([from, to], SENDS_IN_FLIGHT, (index) => send(workload.key(index), workload.value(index))),
        close: () => producer.disconnect(),
      }
    },

    async consume({ groupId, style, onAssigned, onRecord, onError, ...place }) {
      const { topic } = place
      const consumer = connect(place).consumer({
        groupId,
        maxWaitTimeInMs: fetchWaitMs(style),
      })
      consumer.on(consumer.events.GROUP_JOIN, onAssigned)
      consumer.on(consumer.events.CRASH, ({ payload }) => onError(payload.error))
      await consumer.connect()
      await consumer.subscribe({ topic, fromBeginning: true })
      await consumer.run(
        style === 'batch'
          ? {
              async eachBatch({ batch }) {
                for (const { key, value } of batch.messages) onRecord(key as Buffer, value as Buffer)
              },
            }
          : {
              eachMessage: ({ message }) =>
                onRecord(message.key as Buffer, message.value as Buffer) as Promise<void>,
            },
      )
      return () => consumer.disconnect()
    },
  }
}
