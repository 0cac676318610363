// Load that leaves a client as little as possible to do, so that the broker sets the rate.
import { apis, encodeBatch, nextOffsetAfter, readBatches, verifyChecksum } from '@tidemark/shared'
import type { Driver, Place } from '../drivers/driver.ts'
import { BY_NAME, checkCode, open, produceBatch } from '../drivers/floor.ts'
import { Meter, type Sample } from '../meter.ts'
import { bufferWorkload } from '../workload.ts'

export interface FloodJob extends Place {
  valueBytes: number
  recordsPerBatch: number
  batchCount: number
}

const REQUESTS_IN_FLIGHT = 5

/** Sends one ready-made batch again and again, to each partition in turn. */
export async function flood(_: Driver, job: FloodJob): Promise<Sample> {
  const workload = bufferWorkload(job.valueBytes)
  const { bytes } = encodeBatch(
    Array.from({ length: job.recordsPerBatch }, (_, at) => ({
      key: workload.key(at),
      value: workload.value(at),
      timestampMs: Date.now(),
    })),
  )
  const { connection, partitions } = await open(job)
  const meter = new Meter()
  let sent = 0
  const lane = async (): Promise<void> => {
    while (sent < job.batchCount) await produceBatch(connection, job.topic, sent++ % partitions, bytes)
  }
  await Promise.all(Array.from({ length: REQUESTS_IN_FLIGHT }, lane))
  const sample = meter.read(job.batchCount * job.recordsPerBatch)
  connection.close()
  return sample
}

/** Reads a topic from its start, and counts records by the batches' headers. `thorough` verifies checksums too. */
export async function drain(_: Driver, job: Place & { count: number; thorough: boolean }): Promise<Sample> {
  const { connection, partitions: length } = await open(job)
  const partitions = Array.from({ length }, (_, partition) => ({
    partition,
    fetchOffset: 0n,
    partitionMaxBytes: 1024 * 1024,
  }))
  const request = { maxWaitMs: 0, minBytes: 1, topics: [{ topic: job.topic, partitions }] }
  const meter = new Meter()
  let count = 0
  for (let before = -1; count > before; ) {
    before = count
    const { responses } = await connection.request(apis.Fetch, request, BY_NAME)
    for (const data of responses[0]?.partitions ?? []) {
      checkCode('Fetch', data.errorCode)
      const place = partitions[data.partitionIndex] as (typeof partitions)[number]
      for (const batch of readBatches(data.records ?? Buffer.alloc(0))) {
        if (job.thorough) verifyChecksum(batch)
        place.fetchOffset = nextOffsetAfter(batch)
        count += batch.recordCount
      }
    }
  }
  const sample = meter.read(count)
  connection.close()
  if (count !== job.count) throw new Error(`Expected ${job.count} records and got ${count}`)
  return sample
}
