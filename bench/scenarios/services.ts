// What services do: they read and write across a network, with logs of small batches. Each run is a new process.
import { type Contestant, contest, PEERS, type Stage } from '../harness/contest.ts'
import type { Amount } from '../programs/jobs/throughput.ts'
import type { LogShape } from '../programs/jobs/write-log.ts'
import type { Sample } from '../programs/meter.ts'
import type { Job } from '../programs/worker.ts'
import { type Scenario, sized } from './scenario.ts'

/** The rate to reach, as a multiple of franz-go's or of the best Node peer's. */
export type Goal = readonly [times: number, of: 'franz-go' | 'peers']

interface Row extends Partial<LogShape>, Partial<Amount>, Pick<Scenario, 'quick'> {
  partitions?: number
  roundTripMs?: number
  tls?: boolean
  goal?: Goal
}

export type ServiceScenario = Scenario & Pick<Row, 'goal'>

const BATCHING = { records: 500, maxBytes: 1_000_000, inFlight: 20 }
const TINY: Row = { valueBytes: 400, headers: true, recordsPerBatch: 3 }

/** `prepare` gives the job of one run, and what checks that run afterwards. */
function scenario(
  id: string,
  title: string,
  { roundTripMs, tls, compression = 'none', goal, quick }: Row,
  prepare: (stage: Stage) => Promise<() => Promise<[Job & Amount, (() => Promise<void>)?]>>,
): ServiceScenario {
  const run: Scenario['run'] = async (stage) => {
    const { broker } = stage
    const nextJob = await prepare(stage)
    const once: Contestant['run'] = async (worker): Promise<Sample> => {
      const [job, check] = await nextJob()
      const sample = await broker.across(roundTripMs, () => broker.withCpu(job.count, () => worker.run(job)))
      await check?.()
      return sample
    }
    const peers = PEERS.filter(
      (peer) => peer !== 'kafkajs' || compression === 'none' || compression === 'gzip',
    )
    const entrants = ['tidemark', 'drop-in', ...peers, 'franz-go'] as const
    const contestants = entrants.map((entrant) => ({ entrant, run: once }))
    await contest(stage, contestants.slice(0, 1), { cold: true, rounds: 2 })
    return contest(stage, contestants, { cold: true })
  }
  const route = tls ? 'tls' : roundTripMs === undefined ? 'direct' : 'link'
  const columns = ['recordsPerSecond', 'cpuMicros', 'brokerCpuMicros', 'peakRssMb'] as const
  return { id, title, columns, route, goal, quick, run }
}

function reading(id: string, title: string, row: Row): ServiceScenario {
  return scenario(`read-${id}`, title, row, async (stage) => {
    const { valueBytes = 1000, partitions = 12, recordsPerBatch = 50, compression, headers } = row
    const amount = { count: sized(stage, 150_000), valueBytes }
    const place = await stage.broker.topicWithLog(partitions, {
      ...amount,
      recordsPerBatch,
      compression,
      headers,
    })
    return async () => [{ kind: 'consume', ...place, ...amount, style: 'record' }]
  })
}

function writing(id: string, title: string, row: Row): ServiceScenario {
  return scenario(`write-${id}`, title, row, async (stage) => async () => {
    const { broker } = stage
    const amount = { count: sized(stage, row.count ?? 100_000), valueBytes: 1000 }
    const place = await broker.newTopic(row.partitions ?? 12)
    return [
      {
        kind: 'produce',
        ...place,
        ...amount,
        compression: 'none',
        method: 'sendBatches',
        batching: BATCHING,
      },
      () => broker.readBack(place, amount).then(() => broker.dropTopics()),
    ]
  })
}

export const serviceScenarios: ServiceScenario[] = [
  reading('loopback', 'Consume 1 KB, loopback', { goal: [0.75, 'franz-go'], quick: true }),
  reading('4ms', 'Consume 1 KB, 4 ms', { roundTripMs: 4, goal: [0.75, 'franz-go'], quick: true }),
  reading('60ms', 'Consume 1 KB, 60 ms', { roundTripMs: 60, goal: [1, 'franz-go'] }),
  reading('300', 'Consume 1 KB, 300 partitions, 20 ms', {
    partitions: 300,
    roundTripMs: 20,
    goal: [1.5, 'peers'],
  }),
  reading('tiny', 'Consume 400 B with headers, 1 a batch', {
    ...TINY,
    recordsPerBatch: 1,
    goal: [3, 'peers'],
    quick: true,
  }),
  reading('tiny-lz4', 'Consume 400 B with headers, 3 a batch, lz4', {
    ...TINY,
    compression: 'lz4',
    goal: [3, 'peers'],
  }),
  reading('tiny-gzip', 'Consume 400 B with headers, 3 a batch, gzip', {
    ...TINY,
    compression: 'gzip',
    goal: [2.5, 'peers'],
  }),
  reading('tiny-zstd', 'Consume 400 B with headers, 3 a batch, zstd', {
    ...TINY,
    compression: 'zstd',
    goal: [2.5, 'peers'],
  }),
  reading('tls', 'Consume 1 KB, TLS', { tls: true }),
  writing('loopback', 'Produce 1 KB, loopback', { goal: [1, 'franz-go'], quick: true }),
  writing('60ms', 'Produce 1 KB, 60 ms', { roundTripMs: 60, goal: [1, 'franz-go'] }),
  writing('one', 'Produce 1 KB, one partition, 60 ms', {
    count: 50_000,
    partitions: 1,
    roundTripMs: 60,
    goal: [1, 'franz-go'],
  }),
  writing('tls', 'Produce 1 KB, TLS', { tls: true }),
]
