// Writes a log batch by batch, so that its shape does not depend on any client's producer.
import { apis, type Compression, encodeBatch, type HeaderInput } from '@tidemark/shared'
import type { Driver, Place } from '../drivers/driver.ts'
import { BY_NAME, checkCode, open } from '../drivers/floor.ts'
import type { Sample } from '../meter.ts'
import { bufferWorkload } from '../workload.ts'
import type { Amount } from './throughput.ts'

export interface LogShape {
  recordsPerBatch: number
  compression?: Compression
  headers?: boolean
}

const BATCHES_A_REQUEST = 50

function headersOf(index: number): HeaderInput[] {
  const id = (Math.imul(index + 1, 0x9e3779b1) >>> 0).toString(16).padStart(8, '0')
  return [
    { key: 'traceparent', value: `00-${id.repeat(4)}-${id.repeat(2)}-01` },
    { key: 'content-type', value: 'application/json' },
    { key: 'event-type', value: 'order.paid' },
  ]
}

export async function writeLog(_: Driver, job: Place & Amount & LogShape): Promise<Sample> {
  const { topic: name, count, recordsPerBatch, compression } = job
  const workload = bufferWorkload(job.valueBytes)
  const { connection, partitions } = await open(job)
  let next = 0
  let turn = 0
  const nextBatch = (): { index: number; records: Buffer } => {
    const indexes = Array.from({ length: Math.min(recordsPerBatch, count - next) }, () => next++)
    const records = indexes.map((index) => ({
      key: workload.key(index),
      value: workload.value(index),
      headers: job.headers ? headersOf(index) : undefined,
      timestampMs: Date.now(),
    }))
    return { index: turn++ % partitions, records: encodeBatch(records, { compression }).bytes }
  }
  const lane = async (): Promise<void> => {
    while (next < count) {
      const length = Math.min(partitions, BATCHES_A_REQUEST, Math.ceil((count - next) / recordsPerBatch))
      const topicData = [{ name, partitionData: Array.from({ length }, nextBatch) }]
      const request = { acks: -1, timeoutMs: 30_000, topicData }
      const { responses } = await connection.request(apis.Produce, request, BY_NAME)
      for (const { errorCode } of responses[0]?.partitionResponses ?? []) checkCode('Produce', errorCode)
    }
  }
  await Promise.all(Array.from({ length: 5 }, lane))
  connection.close()
  return {}
}
