// @platformatic/kafka without idempotence, and with 1 MiB a partition in each fetch.
import { type EventEmitter, once } from 'node:events'
import type { Readable, Writable } from 'node:stream'
import { finished } from 'node:stream/promises'
import type { Field, Workload } from '../workload.ts'
import { asBuffer, type Driver, fetchWaitMs, importPeer, inBatches, PEER_BATCHING } from './driver.ts'

interface Message {
  topic: string
  key: Buffer
  value: Buffer
}

/** The part of the library that is used. Its own types are not installed in the workspace. */
interface Library {
  Producer: new (
    options: object,
  ) => {
    send(options: { messages: Message[] }): Promise<unknown>
    asStream(options: object): Writable
    close(): Promise<void>
  }
  Consumer: new (
    options: object,
  ) => EventEmitter & {
    consume(options: object): Promise<Readable & { close(): Promise<void> }>
    close(force: boolean): Promise<void>
  }
}

const STREAM_OPTIONS = { batchSize: 600, batchTime: 1, highWaterMark: 2400, reportMode: 'batch' }

async function writeAll(stream: Writable, topic: string, workload: Workload, from: number, to: number) {
  for (let index = from; index < to; index++) {
    if (!stream.write(message(topic, workload.key(index), workload.value(index)))) await once(stream, 'drain')
  }
  await finished(stream.end())
}

function message(topic: string, key: Field, value: Field): Message {
  return { topic, key: asBuffer(key), value: asBuffer(value) }
}

export async function load(): Promise<Driver> {
  const { Producer, Consumer } = await importPeer<Library>('@platformatic/kafka')
  const access = (brokers: string[], ca: string | undefined): object => ({
    clientId: 'bench',
    bootstrapBrokers: brokers,
    ...(ca !== undefined && { tls: { ca } }),
  })
  return {
    async sink({ brokers, topic, ca, compression, batching = PEER_BATCHING }) {
      const producer = new Producer({ ...access(brokers, ca), acks: -1, compression })
      return {
        send: (key, value) => producer.send({ messages: [message(topic, key, value)] }),
        sendBatches: (workload, from, to) =>
          inBatches(workload, [from, to], batching, (start, end) => {
            const messages = []
            for (let index = start; index < end; index++)
              messages.push(message(topic, workload.key(index), workload.value(index)))
            return producer.send({ messages })
          }),
        sendEach: (workload, from, to) =>
          writeAll(producer.asStream(STREAM_OPTIONS), topic, workload, from, to),
        close: () => producer.close(),
      }
    },

    async consume({ brokers, topic, ca, groupId, style, onAssigned, onRecord, onError }) {
      const consumer = new Consumer({ ...access(brokers, ca), groupId })
      consumer.on('consumer:group:join', onAssigned)
      const stream = await consumer.consume({
        topics: [topic],
        mode: 'earliest',
        autocommit: 5000,
        maxBytesPerPartition: 1024 * 1024,
        maxWaitTime: fetchWaitMs(style),
      })
      stream.on('error', onError)
      const awaitEach = async (): Promise<void> => {
        for await (const { key, value } of stream) await onRecord(key, value)
      }
      // It has no batch interface, and 'data' events are its fastest way to read.
      if (style === 'keyed' || style === 'async-record') awaitEach().catch(onError)
      else stream.on('data', ({ key, value }: Message) => onRecord(key, value))
      return async () => {
        await stream.close()
        await consumer.close(true)
      }
    },
  }
}
