import { randomUUID } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import type { Driver, Place } from '../drivers/driver.ts'
import { Meter, type Sample, signal } from '../meter.ts'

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
