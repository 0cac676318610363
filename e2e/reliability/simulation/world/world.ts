import { type Client, createClient, type Stall } from '@tidemark/client'
import { type MockCluster, startMockCluster } from '@tidemark/mock-broker'
import {
  type Logger,
  type Position,
  silentLogger,
  type VirtualRuntime,
  virtualRuntime,
} from '@tidemark/shared'
import { Dice } from '../dice.ts'
import {
  chooseScenario,
  chooseShareScenario,
  type GroupKind,
  NODES,
  OUTPUT_TOPIC,
  type Scenario,
  SOURCE_CONFIG,
  TIMES,
  TOPIC,
} from '../scenario.ts'
import { Archive } from './archive.ts'
import { History } from './history.ts'
import type { SimulatedProcess } from './process.ts'

/** Everything that belongs to one seed. */
export interface World {
  readonly scenario: Scenario
  readonly dice: Dice
  readonly runtime: VirtualRuntime
  readonly cluster: MockCluster
  readonly history: History
  readonly archive: Archive
  /** Set when the faults end. Handlers then stop being slow and failing at random, too. */
  healed: boolean
  /** The rows of the outside store, by reader and partition. */
  readonly table: Map<string, Position>
  /** Called once the checkers have finished. */
  readonly afterwards: (() => void)[]
}

export async function createWorld(seed: number, group: GroupKind): Promise<World> {
  const dice = new Dice(seed)
  const scenario = (group === 'share' ? chooseShareScenario : chooseScenario)(dice.fork())
  const runtime = virtualRuntime(dice.int(0, 2 ** 31 - 1))
  const history = new History(runtime.clock)
  const cluster = await startMockCluster({
    runtime,
    nodes: NODES,
    logger: { ...silentLogger, error: (_, message) => void history.surprises.push(message) },
    topics: {
      [TOPIC]: { partitions: scenario.partitions, config: SOURCE_CONFIG },
      [OUTPUT_TOPIC]: 2,
    },
    config: {
      // The checkers need to know when a record was stored, and to see it before it is cleaned away.
      'log.message.timestamp.type': 'LogAppendTime',
      'log.cleaner.enable': false,
      'auto.create.topics.enable': false,
      'default.replication.factor': NODES,
      'transaction.state.log.min.isr': 1,
      'group.min.session.timeout.ms': TIMES.sessionMs,
      'offsets.topic.num.partitions': 1,
      'transaction.state.log.num.partitions': 3,
      'group.consumer.session.timeout.ms': TIMES.sessionMs,
      'group.consumer.heartbeat.interval.ms': TIMES.heartbeatMs,
      'group.initial.rebalance.delay.ms': dice.pick([0, 200]),
      'group.consumer.assignment.interval.ms': dice.pick([0, 300]),
      'group.share.session.timeout.ms': TIMES.sessionMs,
      'group.share.heartbeat.interval.ms': TIMES.heartbeatMs,
      'group.share.record.lock.duration.ms': TIMES.lockMs,
      'group.share.partition.max.record.locks':
        scenario.program.kind === 'share' ? scenario.program.maxLocks : 2000,
      'share.coordinator.state.topic.num.partitions': 2,
      'transaction.version': scenario.transactionVersion,
      'transaction.abort.timed.out.transaction.cleanup.interval.ms': 500,
      'tidemark.transaction.marker.delay.ms': dice.pick([0, 30]),
      'tidemark.request.journal.size': 0,
    },
  })
  return {
    scenario,
    dice,
    runtime,
    cluster,
    history,
    archive: new Archive(cluster),
    healed: false,
    table: new Map(),
    afterwards: [],
  }
}

export function connect({ cluster, history }: World, { name, runtime }: SimulatedProcess): Client {
  const log: Logger['warn'] = (fields, message) => {
    history.note(name, message)
    const { stalls } = fields as { stalls?: Stall[] }
    if (stalls === undefined) return
    const count = 1 + Number(/\((\d+) more partition/.exec(message)?.[1] ?? 0)
    history.stallWarnings.push({
      process: name,
      stalls,
      andOthers: count > stalls.length,
      atMs: runtime.clock.monotonic(),
    })
  }
  return createClient({
    brokers: cluster.brokers,
    clientId: name,
    runtime,
    logger: { ...silentLogger, warn: log, error: log },
    requestTimeoutMs: TIMES.requestMs,
    connectTimeoutMs: TIMES.requestMs,
    retryTimeoutMs: 4000,
    metadataMaxAgeMs: 3000,
  })
}
