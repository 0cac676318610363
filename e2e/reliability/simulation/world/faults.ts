// Each fault strikes once, if it can. It is counted when it takes effect, and not when it is chosen.
import type { FaultAction, FaultMatch, MockPartition } from '@tidemark/mock-broker'
import type { ApiName } from '@tidemark/shared'
import type { Dice } from '../dice.ts'
import {
  type FaultKind,
  GROUP,
  isAtMostOnce,
  isTransactional,
  LATE_TOPIC,
  NODES,
  SOURCE_CONFIG,
  TIMES,
} from '../scenario.ts'
import type { Instance, Service } from './service.ts'
import type { World } from './world.ts'

type BrokerError = NonNullable<FaultAction['error']>

const COORDINATOR: BrokerError[] = [
  'NOT_COORDINATOR',
  'COORDINATOR_NOT_AVAILABLE',
  'COORDINATOR_LOAD_IN_PROGRESS',
]
const LEADER: BrokerError[] = ['NOT_LEADER_OR_FOLLOWER', 'UNKNOWN_LEADER_EPOCH', 'KAFKA_STORAGE_ERROR']

const SESSION: BrokerError[] = ['SHARE_SESSION_NOT_FOUND', 'INVALID_SHARE_SESSION_EPOCH']

/** The passing errors that a healthy cluster gives for each request. */
const ERRORS: Partial<Record<ApiName, BrokerError[]>> = {
  Produce: ['NOT_LEADER_OR_FOLLOWER', 'REQUEST_TIMED_OUT', 'NOT_ENOUGH_REPLICAS_AFTER_APPEND'],
  Fetch: LEADER,
  ListOffsets: [...LEADER, 'OFFSET_NOT_AVAILABLE'],
  OffsetForLeaderEpoch: LEADER,
  Metadata: ['LEADER_NOT_AVAILABLE'],
  FindCoordinator: ['COORDINATOR_NOT_AVAILABLE'],
  OffsetCommit: ['NOT_COORDINATOR', 'COORDINATOR_NOT_AVAILABLE', 'REQUEST_TIMED_OUT'],
  OffsetFetch: COORDINATOR,
  JoinGroup: COORDINATOR,
  SyncGroup: COORDINATOR,
  Heartbeat: COORDINATOR,
  LeaveGroup: COORDINATOR,
  ConsumerGroupHeartbeat: COORDINATOR,
  ShareGroupHeartbeat: COORDINATOR,
  ShareFetch: SESSION,
  ShareAcknowledge: SESSION,
  InitProducerId: COORDINATOR,
  AddPartitionsToTxn: [...COORDINATOR, 'CONCURRENT_TRANSACTIONS'],
  AddOffsetsToTxn: [...COORDINATOR, 'CONCURRENT_TRANSACTIONS'],
  TxnOffsetCommit: COORDINATOR,
  EndTxn: ['NOT_COORDINATOR', 'COORDINATOR_NOT_AVAILABLE'],
}

/** A write can fail after it has taken effect. */
const WRITES = new Set<ApiName>([
  'Produce',
  'OffsetCommit',
  'EndTxn',
  'ConsumerGroupHeartbeat',
  'ShareGroupHeartbeat',
])

export class Faults {
  readonly #world: World
  readonly #dice: Dice
  readonly #consumers: readonly Service[]
  readonly #services: readonly Service[]
  readonly #undo: (() => unknown)[] = []
  #lastingUntilMs = 0
  #lateTopicMade = false

  constructor(world: World, consumers: readonly Service[], writer: Service) {
    this.#world = world
    this.#dice = world.dice.fork()
    this.#consumers = consumers
    this.#services = [...consumers, writer]
  }

  /** How long the faults that have struck may still last. */
  get lingeringMs(): number {
    return Math.max(0, this.#lastingUntilMs - this.#world.runtime.clock.monotonic())
  }

  strike(): void {
    const kind = this.#dice.pick(this.#world.scenario.faults)
    this.#faults[kind]((detail) => {
      this.#world.history.count(`fault ${kind}`)
      this.#world.history.note('fault', `${kind}: ${detail}`)
    })
  }

  heal(): void {
    this.#world.healed = true
    for (const undo of this.#undo) undo()
  }

  readonly #faults: Record<FaultKind, (fired: (detail: string) => void) => void> = {
    join: (fired) => {
      const service = this.#consumers.find(({ instance }) => instance === null)
      if (service === undefined) return
      fired(service.name)
      service.start()
    },
    leave: (fired) => this.#onRunning(this.#consumers, fired, (service) => service.stop()),
    crash: (fired) => this.#onRunning(this.#services, fired, (service) => service.kill(0)),
    'power loss': (fired) =>
      this.#onRunning(this.#services, fired, (service) => service.kill(TIMES.rebalanceMs * 2)),
    stall: (fired) =>
      this.#onRunning(this.#services, fired, (_, { process }) =>
        process.stall(this.#lasts(this.#outageMs())),
      ),
    'network split': (fired) => {
      const process = this.#dice.pick(this.#services).instance?.process
      if (process?.split(this.#lasts(this.#outageMs()))) fired(process.name)
    },
    pause: (fired) =>
      this.#onConsuming(fired, ({ process }, { consumer }) => {
        const partitions = consumer.assignment().filter(() => this.#dice.chance(0.7))
        consumer.pause(partitions)
        void process.sleep(this.#outageMs()).then(() => consumer.resume(partitions))
      }),
    // A repeat is the purpose of a seek, so it has no place where repeats are ruled out.
    seek: (fired) => {
      const { scenario } = this.#world
      if (isAtMostOnce(scenario) || isTransactional(scenario)) return
      this.#onConsuming(fired, (_, controls) => controls.seek())
    },
    'lost request': (fired) => this.#intercept(this.#api(), { disconnect: 'before-apply' }, fired),
    'lost reply': (fired) => this.#intercept(this.#api(), { disconnect: 'after-apply' }, fired),
    'late request': (fired) => {
      const api = this.#api()
      // Kafka cannot tell a commit that the client gave up from a newer one; see docs/guarantees.md.
      const overtaken = api === 'OffsetCommit' && isAtMostOnce(this.#world.scenario)
      if (!overtaken) this.#intercept(api, { delayMs: this.#outageMs() }, fired)
    },
    'late reply': (fired) =>
      this.#intercept(this.#api(), { delayMs: this.#outageMs(), when: 'after-apply' }, fired),
    'error reply': (fired) => {
      const api = this.#api()
      const when = WRITES.has(api) && this.#dice.chance(0.5) ? 'after-apply' : 'before-apply'
      this.#intercept(api, { error: this.#dice.pick(ERRORS[api] ?? []), when }, fired)
    },
    'dropped connections': (fired) => {
      const node = this.#world.cluster.node(this.#runningNode())
      if (node.connections > 0) fired(`node ${node.id}`)
      node.disconnect()
    },
    'leader move': (fired) =>
      this.#onPartition((topic, { partition }) => {
        const node = this.#runningNode()
        fired(`${topic}-${partition} to node ${node}`)
        void this.#world.cluster.moveLeader(topic, partition, node)
      }),
    'coordinator move': (fired) => {
      const { cluster, archive } = this.#world
      const node = this.#runningNode()
      archive.commits()
      if (this.#dice.chance(0.5)) cluster.compact('__consumer_offsets')
      fired(`to node ${node}`)
      void cluster.group(GROUP).moveCoordinator(node, { loadingMs: this.#dice.pick([0, 50, 800]) })
    },
    'member expiry': (fired) => {
      const group = this.#world.cluster.group(GROUP)
      const members = group.members()
      if (members.length === 0 || group.describe()?.loading) return
      const { memberId, clientId } = this.#dice.pick(members)
      fired(clientId)
      group.expireMember(memberId)
    },
    'lock expiry': (fired) => {
      const group = this.#world.cluster.group(GROUP)
      if (group.members().length === 0 || group.describe()?.loading) return
      fired('all')
      group.expireLocks()
    },
    'node stop': (fired) => {
      const { cluster, runtime } = this.#world
      const node = cluster.node(this.#runningNode())
      if (this.#runningNodes().length === 1) return
      fired(`node ${node.id}`)
      void node.stop()
      runtime.clock.setTimer(this.#outageMs(), () => void node.start())
    },
    truncation: (fired) =>
      this.#onPartition((topic, { partition, startOffset, endOffset }) => {
        const { cluster, archive } = this.#world
        const lost = Math.min(this.#dice.int(1, 12), Number(endOffset - startOffset))
        const truncateTo = endOffset - BigInt(lost)
        const move = (): unknown => cluster.moveLeader(topic, partition, this.#runningNode(), { truncateTo })
        if (archive.removing('truncation', move) > 0)
          fired(
            `${topic}-${partition} from ${endOffset} to ${cluster.topic(topic).partitions[partition]?.endOffset}`,
          )
      }),
    compaction: (fired) =>
      this.#onPartition((topic) => {
        const { cluster, archive } = this.#world
        const removed = archive.removing('compaction', () => cluster.compact(topic))
        if (removed > 0) fired(`${removed} records of ${topic}`)
      }),
    retention: (fired) =>
      this.#onPartition((topic, { partition, startOffset, lastStableOffset }) => {
        const { cluster, archive } = this.#world
        const to =
          startOffset + BigInt(this.#dice.int(0, Math.max(0, Number(lastStableOffset - startOffset))))
        if (archive.removing('retention', () => cluster.deleteRecords(topic, partition, to)) > 0)
          fired(`${topic}-${partition} below ${to}`)
      }),
    'new partition': (fired) =>
      this.#onPartition((topic) => {
        const { cluster, scenario } = this.#world
        if (cluster.topic(topic).partitions.length > scenario.partitions) return
        fired(topic)
        void cluster.addPartitions(topic)
      }),
    'new topic': (fired) => {
      if (!this.#world.scenario.pattern || this.#lateTopicMade) return
      this.#lateTopicMade = true
      fired(LATE_TOPIC)
      this.#create(LATE_TOPIC)
    },
    'topic deletion': (fired) =>
      this.#onPartition((topic) => {
        const { archive, runtime } = this.#world
        const goneMs = this.#dice.chance(0.5) ? 0 : this.#lasts(this.#outageMs())
        fired(`${topic} for ${goneMs} ms`)
        archive.deleteTopic(topic)
        if (goneMs === 0) this.#create(topic)
        else runtime.clock.setTimer(goneMs, () => this.#create(topic))
      }),
    // The node goes on answering everything else, so nobody loses a session.
    'frozen fetches': (fired) => {
      const { cluster, runtime, scenario } = this.#world
      const node = this.#runningNode()
      const hold = cluster.hold({ api: scenario.protocol === 'share' ? 'ShareFetch' : 'Fetch', node })
      runtime.clock.setTimer(this.#lasts(TIMES.hangMs + this.#dice.int(0, 1500)), () => hold.release())
      hold.reached.then(
        () => fired(`node ${node}`),
        () => undefined,
      )
    },
  }

  #create(topic: string): void {
    const { cluster, history } = this.#world
    const partitions = this.#dice.int(1, 4)
    history.note('fault', `${topic} is created with ${partitions} partitions`)
    void cluster.createTopic(topic, {
      partitions,
      replicationFactor: this.#runningNodes().length,
      config: SOURCE_CONFIG,
    })
  }

  #onPartition(act: (topic: string, partition: MockPartition) => void): void {
    const { cluster, archive } = this.#world
    const topics = archive.sources()
    if (topics.length === 0) return
    const topic = this.#dice.pick(topics)
    act(topic, this.#dice.pick(cluster.topic(topic).partitions))
  }

  #onRunning(
    services: readonly Service[],
    fired: (detail: string) => void,
    act: (service: Service, instance: Instance) => void,
  ): void {
    const running = services.filter(({ instance }) => instance?.process.running)
    if (running.length === 0) return
    const service = this.#dice.pick(running)
    const instance = service.instance as Instance
    fired(instance.process.name)
    act(service, instance)
  }

  #onConsuming(
    fired: (detail: string) => void,
    act: (instance: Instance, controls: NonNullable<Instance['controls']>) => void,
  ): void {
    const owners = this.#consumers.filter(({ instance }) => instance?.controls?.consumer.assignment().length)
    this.#onRunning(owners, fired, (_, instance) => instance.controls && act(instance, instance.controls))
  }

  #intercept(api: ApiName, action: FaultAction, fired: (detail: string) => void): void {
    const match: FaultMatch = { api, times: this.#dice.pick([1, 1, 2, 5]) }
    const fault = this.#world.cluster.fault(match, action)
    this.#undo.push(() => {
      fault.remove()
      if (fault.hits > 0 && action.when === undefined) this.#lasts(action.delayMs ?? 0)
    })
    fault.reached.then(
      ({ clientId }) => fired(`${match.times} ${api} from ${clientId} ${JSON.stringify(action)}`),
      () => undefined,
    )
  }

  /** A request that this scenario sends, and most often one that stores something. */
  #api(): ApiName {
    const { protocol, writer } = this.#world.scenario
    if (protocol === 'share') {
      const ofShare: ApiName[] = ['ShareFetch', 'ShareFetch', 'ShareAcknowledge', 'ShareGroupHeartbeat']
      return this.#dice.pick([...ofShare, 'Produce', 'Produce', 'Metadata', 'FindCoordinator', 'ListOffsets'])
    }
    const inTransactions = isTransactional(this.#world.scenario)
    const names: ApiName[] = ['Produce', 'Produce', 'Produce', 'Fetch', 'Metadata', 'InitProducerId']
    names.push('ListOffsets', 'OffsetForLeaderEpoch')
    if (protocol !== 'broadcast') names.push('OffsetCommit', 'OffsetCommit', 'OffsetFetch', 'FindCoordinator')
    if (protocol === 'classic') names.push('JoinGroup', 'SyncGroup', 'Heartbeat', 'LeaveGroup')
    if (protocol === 'consumer') names.push('ConsumerGroupHeartbeat', 'ConsumerGroupHeartbeat')
    if (writer === 'transactional' || inTransactions) names.push('EndTxn', 'EndTxn', 'AddPartitionsToTxn')
    if (inTransactions) names.push('TxnOffsetCommit', 'TxnOffsetCommit', 'AddOffsetsToTxn')
    return this.#dice.pick(names)
  }

  /** From a blip to more than a session or a rebalance lasts. */
  #outageMs(): number {
    return this.#dice.int(10, this.#dice.pick([200, TIMES.sessionMs * 1.5, TIMES.rebalanceMs * 1.5]))
  }

  #lasts(durationMs: number): number {
    this.#lastingUntilMs = Math.max(this.#lastingUntilMs, this.#world.runtime.clock.monotonic() + durationMs)
    return durationMs
  }

  #runningNodes(): number[] {
    const ids = Array.from({ length: NODES }, (_, index) => index + 1)
    return ids.filter((id) => this.#world.cluster.node(id).running)
  }

  #runningNode(): number {
    return this.#dice.pick(this.#runningNodes())
  }
}
