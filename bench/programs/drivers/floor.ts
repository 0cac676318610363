// Tidemark's batch codec on a bare connection. It checks checksums, and has no partitioner, sequence
// numbers, receipts, retries, group or flow control: what is left is the least that a client must do.
import {
  apis,
  BatchBuilder,
  Connection,
  decodeRecords,
  nextOffsetAfter,
  readBatches,
  verifyChecksum,
} from '@tidemark/shared'
import type { Workload } from '../workload.ts'
import { type Batching, type Driver, inBatches, type Place } from './driver.ts'

const BATCHING: Batching = { records: 2000, maxBytes: 900_000, inFlight: 5 }
/** The last version that names a topic, not its id. */
export const BY_NAME = { maxVersion: 12 }

export function connectTo([broker = '']: string[], ca?: string): Connection {
  const { hostname: host, port } = new URL(`kafka://${broker}`)
  return new Connection({ host, port: Number(port) }, { tls: ca === undefined ? undefined : { ca } })
}

export function checkCode(what: string, errorCode: number | undefined): void {
  if (errorCode !== 0) throw new Error(`${what} failed with error code ${errorCode}`)
}

export async function open({
  brokers,
  topic,
  ca,
}: Place): Promise<{ connection: Connection; partitions: number }> {
  const connection = connectTo(brokers, ca)
  const { topics } = await connection.request(apis.Metadata, { topics: [{ name: topic }] })
  return { connection, partitions: topics[0]?.partitions.length ?? 0 }
}

export async function produceBatch(
  connection: Connection,
  name: string,
  index: number,
  records: Buffer,
): Promise<void> {
  const topicData = [{ name, partitionData: [{ index, records }] }]
  const reply = await connection.request(apis.Produce, { acks: -1, timeoutMs: 30_000, topicData }, BY_NAME)
  checkCode('Produce', reply.responses[0]?.partitionResponses[0]?.errorCode)
}

export async function load(): Promise<Driver> {
  return {
    async sink(options) {
      const { connection, partitions } = await open(options)
      let turn = 0
      const write = async (workload: Workload, from: number, to: number): Promise<void> => {
        const builder = new BatchBuilder((to - from) * (workload.valueBytes + 24) + 64)
        const now = Date.now()
        for (let at = from; at < to; at++)
          builder.append(workload.key(at), workload.value(at), undefined, now)
        const records = builder.finish({ compression: options.compression }).bytes
        await produceBatch(connection, options.topic, turn++ % partitions, records)
      }
      const sendBatches = (workload: Workload, from: number, to: number): Promise<void> =>
        inBatches(workload, [from, to], BATCHING, (start, end) => write(workload, start, end))
      return {
        send: (key, value) => write({ valueBytes: value.length, key: () => key, value: () => value }, 0, 1),
        sendBatches,
        sendEach: sendBatches,
        close: async () => connection.close(),
      }
    },

    async consume(options) {
      const { topic, onAssigned, onRecord, onError } = options
      const { connection, partitions: length } = await open(options)
      const partitions = Array.from({ length }, (_, partition) => ({
        partition,
        fetchOffset: 0n,
        partitionMaxBytes: 1024 * 1024,
      }))
      const request = { maxWaitMs: 50, minBytes: 1, topics: [{ topic, partitions }] }
      let running = true
      const loop = async (): Promise<void> => {
        for (let reply = connection.request(apis.Fetch, request, BY_NAME); ; ) {
          const fetched = ((await reply).responses[0]?.partitions ?? []).flatMap((data) => {
            checkCode('Fetch', data.errorCode)
            const place = partitions[data.partitionIndex] as (typeof partitions)[number]
            return readBatches(data.records ?? Buffer.alloc(0)).map((batch) => {
              place.fetchOffset = nextOffsetAfter(batch)
              return { batch, partition: place.partition }
            })
          })
          reply = connection.request(apis.Fetch, request, BY_NAME)
          for (const { batch, partition } of fetched) {
            verifyChecksum(batch)
            for (const { key, value } of decodeRecords(batch, { topic, partition }))
              onRecord(key as Buffer, value as Buffer)
          }
        }
      }
      onAssigned()
      loop().catch((error) => running && onError(error))
      return async () => {
        running = false
        connection.close()
      }
    },
  }
}
