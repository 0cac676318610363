import { type Contestant, contest, PEERS, type Stage } from '../harness/contest.ts'
import type { ClientName, Compression, ConsumeStyle, Place } from '../programs/drivers/driver.ts'
import type { Amount, ProduceJob } from '../programs/jobs/throughput.ts'
import { javaConsumer, javaProducer } from './java.ts'
import { type Scenario, sized } from './scenario.ts'

interface Shape extends Amount, Pick<Scenario, 'only'> {
  compression?: Compression
  /** Adds the floor and Java. */
  references?: boolean
  /** Takes the place of `MOST_RECORDS`. */
  mostRecords?: Partial<Record<ClientName, number>>
}

export const CODECS = ['gzip', 'snappy', 'lz4', 'zstd'] as const

const COLUMNS = ['recordsPerSecond', 'cpuMicros', 'brokerCpuMicros', 'peakRssMb'] as const
const SMALL = { count: 500_000, valueBytes: 100 }
const LARGE = { count: 60_000, valueBytes: 10_000 }
const COMPRESSED_COUNT = 150_000
/** Slower clients get fewer records, which still keep them busy for longer than Tidemark's keep it. */
const MOST_RECORDS: Record<'sendBatches' | 'sendEach' | 'consume', Partial<Record<ClientName, number>>> = {
  sendBatches: { confluent: 125_000, kafkajs: 250_000 },
  sendEach: { confluent: 125_000, kafkajs: 10_000 },
  consume: { confluent: 100_000 },
}

function amountFor(stage: Stage, { count, valueBytes }: Amount, most = count): Amount {
  return { count: sized(stage, Math.min(count, most)), valueBytes }
}

function clientsFor({ compression = 'none', references }: Shape): ClientName[] {
  const peers = PEERS.filter((peer) => peer !== 'kafkajs' || compression === 'none' || compression === 'gzip')
  return ['tidemark', ...peers, ...(references ? (['floor'] as const) : [])]
}

function producing(id: string, title: string, shape: Shape & Partial<ProduceJob>): Scenario {
  const { compression = 'none', method = 'sendBatches', strings, only } = shape
  const contestant = (stage: Stage, entrant: ClientName): Contestant => ({
    entrant,
    async run(worker) {
      const amount = amountFor(stage, shape, (shape.mostRecords ?? MOST_RECORDS[method])[entrant])
      const place = await stage.broker.newTopic()
      const job = { kind: 'produce', ...place, ...amount, compression, method, strings } as const
      const sample = await stage.broker.withCpu(amount.count, () => worker.run(job))
      await stage.broker.readBack(place, amount)
      await stage.broker.dropTopics()
      return sample
    },
  })
  const run: Scenario['run'] = async (stage) => [
    ...(await contest(
      stage,
      clientsFor(shape).map((entrant) => contestant(stage, entrant)),
    )),
    ...(shape.references ? await javaProducer(stage, amountFor(stage, shape)) : []),
  ]
  return { id, title, columns: COLUMNS, only, run }
}

function consuming(
  id: string,
  title: string,
  shape: Shape & { style: ConsumeStyle; variants?: Record<string, ConsumeStyle>; cold?: boolean },
): Scenario {
  const run: Scenario['run'] = async (stage) => {
    const places = new Map<number, Place>()
    const contestant = (entrant: ClientName, style: ConsumeStyle, variant?: string): Contestant => ({
      entrant,
      variant,
      async run(worker) {
        const amount = amountFor(stage, shape, MOST_RECORDS.consume[entrant])
        const place = places.get(amount.count) ?? (await stage.broker.filledTopic(amount, shape.compression))
        places.set(amount.count, place)
        return stage.broker.withCpu(amount.count, () =>
          worker.run({ kind: 'consume', ...place, ...amount, style }),
        )
      },
    })
    const contestants = clientsFor(shape)
      .filter((entrant) => !shape.cold || entrant === 'tidemark' || entrant === 'kafkajs')
      .map((entrant) => contestant(entrant, shape.style))
    const variants = Object.entries(shape.variants ?? {})
    contestants.splice(1, 0, ...variants.map(([name, style]) => contestant('tidemark', style, name)))
    const series = await contest(stage, contestants, { cold: shape.cold })
    return shape.references ? [...series, ...(await javaConsumer(stage, amountFor(stage, shape)))] : series
  }
  return { id, title, columns: COLUMNS, only: shape.only, run }
}

function compressed(name: string, what: string, shape: Shape): Scenario[] {
  return [
    producing(`produce-${name}`, `Produce ${what}`, shape),
    consuming(`consume-${name}`, `Consume ${what}`, { ...shape, style: 'batch' }),
  ]
}

export const throughputScenarios: Scenario[] = [
  producing('produce', 'Produce in batches', { ...SMALL, references: true }),
  producing('send', 'Produce one record a call', { ...SMALL, method: 'sendEach' }),
  producing('produce-strings', 'Produce strings in batches', { ...SMALL, strings: true, only: 'kafka' }),
  consuming('consume', 'Consume with a handler call a record', {
    ...SMALL,
    style: 'record',
  }),
  consuming('consume-async', 'Consume with an async handler, awaited for each record', {
    ...SMALL,
    style: 'async-record',
    only: 'kafka',
  }),
  consuming('consume-batches', 'Consume in batches', {
    ...SMALL,
    references: true,
    style: 'batch',
    variants: { onBatch: 'on-batch' },
  }),
  consuming('memory', 'Consume a million records in a new process', {
    count: 1_000_000,
    valueBytes: 100,
    style: 'record',
    cold: true,
  }),
  producing('produce-10kb', 'Produce 10 KB values', {
    ...LARGE,
    references: true,
    mostRecords: { kafkajs: 15_000 },
  }),
  consuming('consume-10kb', 'Consume 10 KB values', { ...LARGE, references: true, style: 'batch' }),
  ...compressed('10kb-lz4', '10 KB values with lz4', { ...LARGE, count: 32_000, compression: 'lz4' }),
  ...CODECS.flatMap((compression) =>
    compressed(compression, `with ${compression}`, {
      ...SMALL,
      count: COMPRESSED_COUNT,
      compression,
      only: compression === 'gzip' ? undefined : 'kafka',
    }),
  ),
]
