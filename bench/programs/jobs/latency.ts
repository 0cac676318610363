// From the call of `send` to the handler, with both ends in this process so that they share a clock.
import { randomUUID } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import type { Driver, Place, Sink } from '../drivers/driver.ts'
import { Meter, quantile, type Sample, signal } from '../meter.ts'

export interface LatencyJob extends Place {
  count: number
  /** Records that go first, untimed, each as soon as the one before it is handled. */
  warmUpCount: number
  /** Leaves the producer and the consumer running for the next job, which must be on the same topic. */
  keepOpen: boolean
}

/** A producer, and a consumer of its topic. */
interface Circuit {
  send: Sink['send']
  /** The ages of the next `count` records to be handled. */
  ages(count: number): Promise<number[]>
  close(): Promise<unknown>
}

let kept: Circuit | null = null

/** A 100-byte value that carries the time of its creation. */
function stampedValue(): Buffer {
  const value = Buffer.alloc(100)
  value.writeDoubleBE(performance.now())
  return value
}

export function ageMs(stamped: Buffer): number {
  return performance.now() - stamped.readDoubleBE()
}

/** Sends a record a millisecond while `more` holds. It does not wait for replies, and makes up for late timers. */
export async function sendSteadily(send: Sink['send'], more: (sent: number) => boolean): Promise<number> {
  const sends: Promise<unknown>[] = []
  const startedAt = performance.now()
  while (more(sends.length)) {
    if (sends.length > performance.now() - startedAt) await setTimeout(1)
    else sends.push(send(Buffer.from(`key-${sends.length}`), stampedValue()))
  }
  await Promise.all(sends)
  return sends.length
}

async function open(driver: Driver, place: Place): Promise<Circuit> {
  const sink = await driver.sink({ ...place, compression: 'none', prompt: true })
  await sink.send(Buffer.from('first'), stampedValue())
  let wanted = { count: 1, ages: [] as number[], done: signal<number[]>() }
  let failure: unknown
  const fail = (error: unknown): void => {
    failure ??= error
    wanted.done.reject(error)
  }
  const [stop] = await Promise.all([
    driver.consume({
      ...place,
      groupId: randomUUID(),
      style: 'prompt',
      onAssigned() {},
      onRecord(_, value) {
        const { count, ages, done } = wanted
        if (ages.push(ageMs(value)) === count) done.resolve(ages)
        else if (ages.length > count) fail(new Error('More records were handled than were sent'))
      },
      onError: fail,
    }),
    wanted.done.promise,
  ])
  return {
    send: sink.send,
    ages(count) {
      wanted = { count, ages: [], done: signal() }
      return failure === undefined ? wanted.done.promise : Promise.reject(failure)
    },
    async close() {
      await Promise.all([stop(), sink.close()])
      if (failure !== undefined) throw failure
    },
  }
}

export async function latency(driver: Driver, job: LatencyJob): Promise<Sample> {
  const circuit = kept ?? (await open(driver, job))
  for (let sent = 0; sent < job.warmUpCount; sent++)
    await Promise.all([circuit.ages(1), circuit.send(Buffer.from(`key-${sent}`), stampedValue())])
  const meter = new Meter()
  const [ages] = await Promise.all([
    circuit.ages(job.count),
    sendSteadily(circuit.send, (sent) => sent < job.count),
  ])
  const { cpuMicros } = meter.read(job.count)
  kept = job.keepOpen ? circuit : null
  if (!job.keepOpen) await circuit.close()
  return { cpuMicros, p50Ms: quantile(ages, 0.5), p99Ms: quantile(ages, 0.99), p999Ms: quantile(ages, 0.999) }
}
