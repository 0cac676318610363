import type { ClientName } from '../programs/drivers/driver.ts'
import type { Sample } from '../programs/meter.ts'
import type { Broker, BrokerName } from './broker.ts'
import { franzGo } from './franz-go.ts'
import { type Launcher, type Runner, Worker } from './worker-process.ts'

export const PEERS = ['kafkajs', 'platformatic', 'confluent'] as const
/** `'baseline'` is the Tidemark of another checkout. */
export type Entrant = ClientName | 'franz-go' | 'java' | 'baseline'

/** What a scenario runs on. */
export interface Stage {
  broker: Broker
  launcher: Launcher
  entrants: ReadonlySet<Entrant>
  rounds: number
  /** Multiplies the number of records. */
  size: number
}

/** One line of a scenario's table. */
export interface Series {
  entrant: Entrant
  /** Tells apart the lines of one entrant. */
  variant?: string
  /** Given if it is not the stage's. */
  broker?: BrokerName
  samples: Sample[]
  /** A series that failed has no samples. */
  error?: string
}

export interface Result extends Series {
  scenario: string
  broker: BrokerName
}

/** The baseline does whatever Tidemark does, so one `run` may serve two workers. */
export interface Contestant {
  entrant: ClientName | 'franz-go'
  variant?: string
  run(worker: Runner): Promise<Sample>
}

export interface Rules {
  /** A new process for each run and no warm-up, in place of one process and a first run that is not counted. */
  cold?: boolean
  rounds?: number
}

/** Runs the contestants one at a time, round after round. Each round starts with a different one. */
export async function contest(stage: Stage, all: Contestant[], rules: Rules = {}): Promise<Series[]> {
  const { cold = false, rounds = stage.rounds } = rules
  const lanes = all
    .flatMap((it) => (it.entrant === 'tidemark' ? [it, { ...it, entrant: 'baseline' as const }] : [it]))
    .filter(({ entrant }) => stage.entrants.has(entrant))
    .map(({ entrant, variant, run }) => ({
      run,
      entrant,
      series: { entrant, variant, samples: [] } as Series,
      worker: null as Runner | null,
    }))
  for (let round = cold ? 1 : 0; round <= rounds; round++) {
    const first = round % Math.max(1, lanes.length)
    for (const lane of [...lanes.slice(first), ...lanes.slice(0, first)]) {
      if (lane.series.error !== undefined) continue
      lane.worker ??= lane.entrant === 'franz-go' ? franzGo : new Worker(stage.launcher, lane.entrant)
      try {
        const sample = await lane.run(lane.worker)
        if (round > 0) lane.series.samples.push(sample)
      } catch (error) {
        Object.assign(lane.series, { samples: [], error: (error as Error).message })
      }
      if (!cold && round < rounds && lane.series.error === undefined) continue
      await lane.worker.close()
      lane.worker = null
    }
  }
  return lanes.map(({ series }) => series)
}
