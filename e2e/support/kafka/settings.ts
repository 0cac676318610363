export type BrokerConfig = Record<string, string | number | boolean>

/** What the shared test broker changes from Kafka's defaults, so that tests need not wait. */
export const SHORT_TIMERS: BrokerConfig = {
  'group.initial.rebalance.delay.ms': 0,
  'group.min.session.timeout.ms': 100,
  'group.consumer.min.heartbeat.interval.ms': 50,
  'group.consumer.heartbeat.interval.ms': 200,
  'group.consumer.min.session.timeout.ms': 500,
  'group.consumer.session.timeout.ms': 10_000,
  'group.consumer.assignment.interval.ms': 0,
  'group.share.min.heartbeat.interval.ms': 50,
  'group.share.heartbeat.interval.ms': 200,
  'group.share.assignment.interval.ms': 0,
  'group.share.min.record.lock.duration.ms': 1000,
  'share.coordinator.state.topic.num.partitions': 3,
  'transaction.abort.timed.out.transaction.cleanup.interval.ms': 500,
  'log.cleaner.backoff.ms': 200,
  'offsets.topic.num.partitions': 5,
  'transaction.state.log.num.partitions': 3,
}

export interface NodeAddresses {
  id: number
  /** Listener name to port. `PLAINTEXT` is always there, and `CONTROLLER` on a voter. */
  ports: Record<string, number>
}

/** The settings that make one node part of a cluster on loopback: under KRaft, unless ZooKeeper has a port. */
export function nodeSettings(
  node: NodeAddresses,
  all: NodeAddresses[],
  protocols: Record<string, string>,
  zooKeeperPort?: number,
): BrokerConfig {
  const listeners = Object.entries(node.ports).map(([name, port]) => `${name}://127.0.0.1:${port}`)
  const replicas = Math.min(3, all.length)
  const kraft = {
    'node.id': node.id,
    'process.roles': node.ports.CONTROLLER ? 'broker,controller' : 'broker',
    'controller.quorum.voters': all
      .filter(({ ports }) => ports.CONTROLLER)
      .map(({ id, ports }) => `${id}@127.0.0.1:${ports.CONTROLLER}`)
      .join(','),
    'controller.listener.names': 'CONTROLLER',
  }
  const zooKeeper = {
    'broker.id': node.id,
    'zookeeper.connect': `127.0.0.1:${zooKeeperPort}`,
    // The 6 s of Kafka 2.4 are too few on a busy machine.
    'zookeeper.session.timeout.ms': 30_000,
  }
  return {
    ...(zooKeeperPort === undefined ? kraft : zooKeeper),
    'inter.broker.listener.name': 'PLAINTEXT',
    listeners: listeners.join(','),
    'advertised.listeners': listeners.filter((listener) => !listener.startsWith('CONTROLLER:')).join(','),
    'listener.security.protocol.map': Object.entries({
      PLAINTEXT: 'PLAINTEXT',
      CONTROLLER: 'PLAINTEXT',
      ...protocols,
    })
      .map(([name, protocol]) => `${name}:${protocol}`)
      .join(','),
    'offsets.topic.replication.factor': replicas,
    'transaction.state.log.replication.factor': replicas,
    'transaction.state.log.min.isr': 1,
    'share.coordinator.state.topic.replication.factor': replicas,
    'share.coordinator.state.topic.min.isr': 1,
    // The default of 128 MiB would take a third of the heap.
    'log.cleaner.dedupe.buffer.size': 8 * 1024 * 1024,
  }
}

/** Java's properties format, in which a value stays on one line. */
export function toProperties(config: BrokerConfig): string {
  const quote = (value: string): string => value.replaceAll('\\', '\\\\').replaceAll('\n', '\\n')
  return Object.entries(config)
    .map(([name, value]) => `${name}=${quote(String(value))}\n`)
    .join('')
}
