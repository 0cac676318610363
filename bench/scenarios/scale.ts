import { contest, type Stage } from '../harness/contest.ts'
import type { Runner } from '../harness/worker-process.ts'
import type { Sample } from '../programs/meter.ts'
import { type Scenario, sized } from './scenario.ts'

export const TENFOLD = 'ten times the work'

type Run = (stage: Stage, worker: Runner, factor: number) => Promise<Sample>

function tenfold(about: Omit<Scenario, 'run'>, run: Run): Scenario {
  return {
    ...about,
    run: (stage) =>
      contest(stage, [
        { entrant: 'tidemark', run: (worker) => run(stage, worker, 1) },
        { entrant: 'tidemark', variant: TENFOLD, run: (worker) => run(stage, worker, 10) },
      ]),
  }
}

async function roundTrip(stage: Stage, worker: Runner, partitions: number, count: number): Promise<Sample> {
  const place = await stage.broker.newTopic(partitions)
  const sample = await worker.run({ kind: 'roundTrip', ...place, count, valueBytes: 100 })
  await stage.broker.dropTopics()
  return sample
}

const columns = ['ms', 'peakBufferedMb', 'peakRssMb'] as const

export const scaleScenarios: Scenario[] = [
  tenfold(
    { id: 'scale-records', title: 'Produce and consume 300,000 records, then 3,000,000', columns },
    (stage, worker, factor) => roundTrip(stage, worker, 6, sized(stage, 300_000) * factor),
  ),
  tenfold(
    { id: 'scale-partitions', title: '500,000 records in 100 partitions, then in 1,000', columns },
    (stage, worker, factor) => roundTrip(stage, worker, 100 * factor, sized(stage, 500_000)),
  ),
  tenfold(
    { id: 'scale-both', title: '100 partitions of 500 records, then 1,000 partitions', columns },
    (stage, worker, factor) => roundTrip(stage, worker, 100 * factor, sized(stage, 50_000) * factor),
  ),
  tenfold(
    { id: 'scale-groups', title: '1,000 groups join and commit, then 10,000', columns: ['ms'], only: 'mock' },
    (stage, worker, factor) => worker.run({ kind: 'groups', count: sized(stage, 1000) * factor }),
  ),
]
