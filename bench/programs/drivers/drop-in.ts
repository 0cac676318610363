// The drop-in, under the very program that kafkajs runs.
import type { Driver } from './driver.ts'
import { driverOf, type Library } from './kafkajs.ts'

export async function load(): Promise<Driver> {
  return driverOf((await import('@tidemark/kafkajs')) as unknown as Library)
}
