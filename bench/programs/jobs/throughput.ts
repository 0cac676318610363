import { randomUUID } from 'node:crypto'
import type { ConsumeStyle, Driver, MetricsSystem, Place, SinkOptions } from '../drivers/driver.ts'
import { Meter, type Sample, signal } from '../meter.ts'
import { bufferWorkload, isIntact, stringWorkload, Tally } from '../workload.ts'

export interface Amount {
  count: number
  valueBytes: number
}

export interface ProduceJob extends SinkOptions, Amount {
  method: 'sendBatches' | 'sendEach'
  strings?: boolean
}

export interface ConsumeJob extends Place, Amount {
  style: ConsumeStyle
  metrics?: MetricsSystem
  /** Compares every byte of every value, which is too slow for a timed run. */
  thorough?: boolean
}

/** The first record opens the connections, and the clock starts once it is acknowledged. */
export async function produce(driver: Driver, job: ProduceJob): Promise<Sample> {
  const workload = (job.strings ? stringWorkload : bufferWorkload)(job.valueBytes)
  const sink = await driver.sink(job)
  await sink.send(workload.key(0), workload.value(0))
  const meter = new Meter()
  await sink[job.method](workload, 1, job.count)
  const sample = meter.read(job.count - 1)
  await sink.close()
  return sample
}

/** The clock runs from the assignment to the last record. */
export async function consume(driver: Driver, job: ConsumeJob): Promise<Sample> {
  const { count, thorough } = job
  const workload = bufferWorkload(job.valueBytes)
  const tally = new Tally()
  const done = signal<Sample>()
  let meter: Meter | undefined
  const [stop, sample] = await Promise.all([
    driver.consume({
      ...job,
      groupId: randomUUID(),
      onAssigned() {
        meter ??= new Meter()
      },
      onRecord(key, value) {
        if (thorough && !isIntact(workload, value)) done.reject(new Error('A value has changed'))
        tally.add(key, value)
        if (tally.count === count) done.resolve((meter as Meter).read(count))
      },
      onError: done.reject,
    }),
    done.promise,
  ])
  await stop()
  tally.verify(workload, count)
  return sample
}
