import { type Contestant, contest, PEERS, type Stage } from '../harness/contest.ts'
import type { Runner } from '../harness/worker-process.ts'
import type { ClientName, Place } from '../programs/drivers/driver.ts'
import { type Scenario, sized } from './scenario.ts'

const CLIENTS: ClientName[] = ['tidemark', ...PEERS]
const KEYS = 200

const LATENCY_COLUMNS = ['p50Ms', 'p99Ms', 'p999Ms', 'cpuMicros'] as const
/** Code that runs once a record, in V8 and in the JVM, is still being compiled after ten thousand of them. */
const WARM_UP_RECORDS = 30_000

const latency: Scenario = {
  id: 'latency',
  title: 'From send to handler at 1,000 records/s',
  columns: LATENCY_COLUMNS,
  run(stage) {
    const rounds = 2 * stage.rounds - 1
    const lanes = new Map<Runner, { place: Place; runs: number }>()
    const run: Contestant['run'] = async (worker) => {
      const lane = lanes.get(worker) ?? { place: await stage.broker.newTopic(), runs: 0 }
      lanes.set(worker, lane)
      const warmUpCount = lane.runs === 0 ? sized(stage, WARM_UP_RECORDS) : 0
      const keepOpen = lane.runs++ < rounds
      return worker.run({ kind: 'latency', ...lane.place, count: sized(stage, 1500), warmUpCount, keepOpen })
    }
    return contest(
      stage,
      CLIENTS.map((entrant) => ({ entrant, run })),
      { rounds },
    )
  },
}

const coldLatency: Scenario = {
  id: 'latency-cold',
  title: 'From send to handler, for the first 1,500 records of a process',
  columns: LATENCY_COLUMNS,
  run(stage) {
    const job = { kind: 'latency', count: sized(stage, 1500), warmUpCount: 0, keepOpen: false } as const
    const run: Contestant['run'] = async (worker) =>
      worker.run({ ...job, ...(await stage.broker.newTopic()) })
    return contest(
      stage,
      CLIENTS.map((entrant) => ({ entrant, run })),
      { cold: true, rounds: Math.min(3, stage.rounds) },
    )
  },
}

/** One partition, whose records take turns among 200 keys. */
export async function keyedTopic(stage: Stage, records: number): Promise<Place & { count: number }> {
  const place = await stage.broker.newTopic(1)
  const count = sized(stage, records)
  const producer = stage.broker.client.producer()
  await producer.sendMany(
    Array.from({ length: count }, (_, at) => ({
      topic: place.topic,
      key: `key-${at % KEYS}`,
      value: String(Math.floor(at / KEYS)),
    })),
  )
  await producer.close()
  return { ...place, count }
}

const keyOrder: Scenario = {
  id: 'key-order',
  title: '2,000 records of 200 keys in one partition, with a 10 ms handler',
  columns: ['ms'],
  async run(stage) {
    const job = await keyedTopic(stage, 2000)
    const contestant = (entrant: ClientName): Contestant => ({
      entrant,
      run: (worker) => worker.run({ kind: 'keyed', ...job, handlerMs: 10 }),
    })
    const ours = await contest(stage, [contestant('tidemark')])
    // The peers sleep through nearly all of their 20 seconds, so they run once and side by side.
    const theirs = PEERS.map((peer) => contest(stage, [contestant(peer)], { cold: true, rounds: 1 }))
    return [...ours, ...(await Promise.all(theirs)).flat()]
  },
}

const startUp: Scenario = {
  id: 'start-up',
  title: 'Import, and from process start to the first record',
  columns: ['importMs', 'ms'],
  async run(stage) {
    const place = await stage.broker.filledTopic({ count: 2, valueBytes: 100 })
    return contest(
      stage,
      CLIENTS.map((entrant) => ({ entrant, run: (worker) => worker.run({ kind: 'firstRecord', ...place }) })),
      { cold: true, rounds: 2 * stage.rounds - 1 },
    )
  },
}

const rebalance: Scenario = {
  id: 'rebalance',
  title: 'A third member joins: the rebalance, and the longest wait on partitions that stay',
  columns: ['ms', 'longestDelayMs'],
  run: (stage) =>
    contest(
      stage,
      [false, true].map((eager) => ({
        entrant: 'tidemark',
        variant: eager ? 'eager' : undefined,
        run: async (worker) => worker.run({ kind: 'rebalance', ...(await stage.broker.newTopic()), eager }),
      })),
      { cold: true },
    ),
}

export const responseTimeScenarios: Scenario[] = [latency, coldLatency, keyOrder, startUp, rebalance]
