import { type Contestant, contest, PEERS } from '../harness/contest.ts'
import type { ClientName } from '../programs/drivers/driver.ts'
import { type Scenario, sized } from './scenario.ts'

const CLIENTS: ClientName[] = ['tidemark', ...PEERS]
const KEYS = 200

const latency: Scenario = {
  id: 'latency',
  title: 'From send to handler at 1,000 records/s',
  columns: ['p50Ms', 'p99Ms', 'p999Ms', 'cpuMicros'],
  run: (stage) =>
    contest(
      stage,
      CLIENTS.map((entrant) => ({
        entrant,
        run: async (worker) =>
          worker.run({ kind: 'latency', ...(await stage.broker.newTopic()), count: sized(stage, 1500) }),
      })),
    ),
}

const keyOrder: Scenario = {
  id: 'key-order',
  title: '2,000 records of 200 keys in one partition, with a 10 ms handler',
  columns: ['ms'],
  quick: true,
  async run(stage) {
    const place = await stage.broker.newTopic(1)
    const count = sized(stage, 2000)
    const producer = stage.broker.client.producer()
    await producer.sendMany(
      Array.from({ length: count }, (_, at) => ({
        topic: place.topic,
        key: `key-${at % KEYS}`,
        value: String(Math.floor(at / KEYS)),
      })),
    )
    await producer.close()
    const contestant = (entrant: ClientName): Contestant => ({
      entrant,
      run: (worker) => worker.run({ kind: 'keyed', ...place, count, handlerMs: 10 }),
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
  quick: true,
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

export const responseTimeScenarios: Scenario[] = [latency, keyOrder, startUp, rebalance]
