import { randomUUID } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import type { Driver, Place, Sink } from '../drivers/driver.ts'
import { Meter, quantile, type Sample, signal } from '../meter.ts'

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

/** From the call of `send` to the handler, with both ends in this process so that they share a clock. */
export async function latency(driver: Driver, job: Place & { count: number }): Promise<Sample> {
  const sink = await driver.sink({ ...job, compression: 'none', prompt: true })
  await sink.send(Buffer.from('first'), stampedValue())
  const ages: number[] = []
  const ready = signal()
  const done = signal()
  const stop = await driver.consume({
    ...job,
    groupId: randomUUID(),
    style: 'prompt',
    onAssigned() {},
    onRecord(_, value) {
      if (ages.push(ageMs(value)) === 1) ready.resolve()
      else if (ages.length > job.count) done.resolve()
    },
    onError: done.reject,
  })
  await Promise.race([ready.promise, done.promise])
  const meter = new Meter()
  await Promise.all([sendSteadily(sink.send, (sent) => sent < job.count), done.promise])
  const { cpuMicros } = meter.read(job.count)
  await Promise.all([stop(), sink.close()])
  const timed = ages.slice(1)
  if (timed.length !== job.count) throw new Error(`Expected ${job.count} records and got ${timed.length}`)
  return {
    cpuMicros,
    p50Ms: quantile(timed, 0.5),
    p99Ms: quantile(timed, 0.99),
    p999Ms: quantile(timed, 0.999),
  }
}

/** Each value is its record's number within its key. The clock runs from the first call to the end of the last. */
export async function keyed(
  driver: Driver,
  job: Place & { count: number; handlerMs: number },
): Promise<Sample> {
  const finished = new Map<string, number>()
  const done = signal<Sample>()
  let meter: Meter | undefined
  let left = job.count
  const stop = await driver.consume({
    ...job,
    groupId: randomUUID(),
    style: 'keyed',
    onAssigned() {},
    async onRecord(keyBytes, value) {
      meter ??= new Meter()
      const key = String(keyBytes)
      const before = finished.get(key) ?? 0
      if (Number(String(value)) !== before) done.reject(new Error(`Key ${key} is out of order`))
      await setTimeout(job.handlerMs)
      finished.set(key, before + 1)
      if (--left === 0) done.resolve({ ms: meter.read(job.count).ms })
    },
    onError: done.reject,
  })
  return done.promise.finally(stop)
}

/** The time since this process began, at its first record. */
export async function firstRecord(driver: Driver, job: Place): Promise<Sample> {
  const done = signal<Sample>()
  const stop = await driver.consume({
    ...job,
    groupId: `first-${process.pid}-${Date.now()}`,
    style: 'record',
    onAssigned() {},
    onRecord: () => done.resolve({ ms: performance.now() }),
    onError: done.reject,
  })
  return done.promise.finally(stop)
}
