// One client's process. It loads that client alone, and runs the jobs that the harness sends.
import type { ClientName, Driver } from './drivers/driver.ts'
import { latency } from './jobs/latency.ts'
import { firstRecord, keyed } from './jobs/response-time.ts'
import { consume, produce } from './jobs/throughput.ts'
import type { Sample } from './meter.ts'

const drivers: Record<ClientName, () => Promise<{ load(): Promise<Driver> }>> = {
  tidemark: () => import('./drivers/tidemark.ts'),
  'drop-in': () => import('./drivers/drop-in.ts'),
  kafkajs: () => import('./drivers/kafkajs.ts'),
  platformatic: () => import('./drivers/platformatic.ts'),
  confluent: () => import('./drivers/confluent.ts'),
  floor: () => import('./drivers/floor.ts'),
}

/** Those that are imported on demand use Tidemark, which must stay out of a peer's process. */
const jobs = {
  produce: async () => produce,
  consume: async () => consume,
  latency: async () => latency,
  keyed: async () => keyed,
  firstRecord: async () => firstRecord,
  rebalance: async () => (await import('./jobs/rebalance.ts')).rebalance,
  cycle: async () => (await import('./jobs/cycle.ts')).cycle,
  writeLog: async () => (await import('./jobs/write-log.ts')).writeLog,
  flood: async () => (await import('./jobs/serving.ts')).flood,
  drain: async () => (await import('./jobs/serving.ts')).drain,
  onceToKafka: async () => (await import('./jobs/exactly-once.ts')).onceToKafka,
  onceWithKafkajs: async () => (await import('./jobs/exactly-once.ts')).onceWithKafkajs,
  toPostgres: async () => (await import('./jobs/exactly-once.ts')).toPostgres,
  inWorkers: async () => (await import('./jobs/workers.ts')).inWorkers,
  roundTrip: async () => (await import('./jobs/scale.ts')).roundTrip,
  groups: async () => (await import('./jobs/scale.ts')).groups,
}

type Jobs = typeof jobs
export type Job = {
  [Kind in keyof Jobs]: { kind: Kind } & Parameters<Awaited<ReturnType<Jobs[Kind]>>>[1]
}[keyof Jobs]
export type Reply = { sample: Sample } | { error: string }

const { load } = await drivers[process.argv[2] as ClientName]()
const importStartedAt = performance.now()
const driver = await load()
const importMs = performance.now() - importStartedAt

async function answer(job: Job): Promise<Reply> {
  try {
    const run = await jobs[job.kind]()
    return { sample: { ...(await run(driver, job as never)), importMs } }
  } catch (error) {
    return { error: error instanceof Error ? (error.stack ?? error.message) : JSON.stringify(error) }
  }
}

process.on('message', async (job: Job) => process.send?.(await answer(job)))
process.on('disconnect', () => process.exit())
