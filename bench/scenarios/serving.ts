// The mock against Kafka, taking turns under the same load.
import { Broker } from '../harness/broker.ts'
import { type Contestant, contest, type Stage } from '../harness/contest.ts'
import type { Place } from '../programs/drivers/driver.ts'
import { type Scenario, sized } from './scenario.ts'

/** About what a producer puts in a full batch. */
const BATCH_BYTES = 240_000
const BATCH_COUNT = 1500

type Load = (stage: Stage, broker: Broker) => Contestant['run']

function amountOf(stage: Stage, valueBytes: number) {
  const recordsPerBatch = Math.floor(BATCH_BYTES / (valueBytes + 20))
  const batchCount = sized(stage, BATCH_COUNT)
  return { valueBytes, recordsPerBatch, batchCount, count: recordsPerBatch * batchCount }
}

function producing(valueBytes: number): Load {
  return (stage, broker) => async (worker) => {
    const job = { ...(await broker.newTopic()), ...amountOf(stage, valueBytes) }
    const sample = await broker.withCpu(job.count, () => worker.run({ kind: 'flood', ...job }))
    await worker.run({ kind: 'drain', ...job, thorough: true })
    await broker.dropTopics()
    return sample
  }
}

function fetching(valueBytes: number): Load {
  return (stage, broker) => {
    const amount = amountOf(stage, valueBytes)
    let place: Place | undefined
    return async (worker) => {
      const warmingUp = place === undefined
      place ??= await broker.newTopic()
      const job = { ...place, ...amount }
      if (warmingUp) await worker.run({ kind: 'flood', ...job })
      return broker.withCpu(job.count, () => worker.run({ kind: 'drain', ...job, thorough: warmingUp }))
    }
  }
}

function serving(id: string, title: string, load: Load): Scenario {
  return {
    id,
    title,
    columns: ['recordsPerSecond', 'brokerCpuMicros'],
    only: 'kafka',
    async run(stage) {
      const mock = await Broker.start('mock', stage.launcher, 'direct')
      const brokers = [stage.broker, mock]
      const contestants = brokers.map((broker) => ({ entrant: 'floor' as const, run: load(stage, broker) }))
      const series = await contest({ ...stage, entrants: new Set(['floor']) }, contestants).finally(() =>
        mock.close(),
      )
      return series.map((line, at) => ({ ...line, broker: brokers[at]?.name }))
    },
  }
}

export const servingScenarios: Scenario[] = [
  serving('serve-produce', 'A broker takes ready-made batches', producing(100)),
  serving('serve-fetch', 'A broker is read without decoding', fetching(100)),
  serving('serve-produce-10kb', 'A broker takes ready-made batches of 10 KB values', producing(10_000)),
  serving('serve-fetch-10kb', 'A broker with 10 KB values is read without decoding', fetching(10_000)),
]
