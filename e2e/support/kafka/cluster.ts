import { randomBytes } from 'node:crypto'
import { startZooKeeper } from '../zookeeper-server.ts'
import { createContainerHost } from './container-host.ts'
import type { NodeHost } from './host.ts'
import { KAFKA_VERSION } from './jars.ts'
import type { JavaOptions } from './java.ts'
import { createJvmHost } from './jvm-host.ts'
import { freePort } from './ports.ts'
import { seesBrokers, waitUntil } from './readiness.ts'
import { type BrokerConfig, type NodeAddresses, nodeSettings } from './settings.ts'
import { kafkaSource } from './source.ts'

export interface KafkaOptions extends JavaOptions {
  /** How many brokers, numbered from 1. Under KRaft, the first three are also controllers. */
  nodes?: number
  /** Kafka's own properties, over Kafka's own defaults. Spread `SHORT_TIMERS` in for quick groups. */
  config?: BrokerConfig
  /** Properties that differ between the nodes, or depend on a node's ports. */
  nodeConfig?(node: NodeAddresses): BrokerConfig
  /** Listeners beside `PLAINTEXT`, by name. Their key stores and JAAS entries go in `config`. */
  listeners?: Record<string, 'PLAINTEXT' | 'SSL' | 'SASL_PLAINTEXT' | 'SASL_SSL'>
  scramUsers?: { mechanism: 'SCRAM-SHA-256' | 'SCRAM-SHA-512'; username: string; password: string }[]
}

export interface KafkaCluster extends AsyncDisposable {
  readonly version: string
  /** The plain-text address of each node. */
  readonly brokers: string[]
  readonly nodes: KafkaNode[]
  node(id: number): KafkaNode
  /** The addresses of one of `options.listeners`. */
  listener(name: string): string[]
  /** Kills every node and deletes its data. */
  close(): Promise<void>
}

/** One broker, which keeps its ports and data across restarts. */
export class KafkaNode {
  readonly id: number
  readonly address: string
  readonly #host: NodeHost

  constructor({ id, ports }: NodeAddresses, host: NodeHost) {
    this.id = id
    this.address = `127.0.0.1:${ports.PLAINTEXT}`
    this.#host = host
  }

  get pid(): number | undefined {
    return this.#host.pid
  }

  /** The end of the broker's log. */
  log(): string {
    return this.#host.log()
  }

  /** Starts the node if it is down, and resolves once it serves clients. */
  async start(): Promise<void> {
    if (!(await this.#host.isRunning())) await this.#host.launch()
    await waitUntil(`Kafka node ${this.id} to start`, async () => {
      if (!(await this.#host.isRunning()))
        throw new Error(`Kafka node ${this.id} ended while starting\n${this.log()}`)
      return seesBrokers(this.address, 1)
    })
  }

  /** A controlled shutdown, which hands leadership over first. */
  stop(): Promise<void> {
    return this.#end('SIGTERM')
  }

  /** A crash. */
  kill(): Promise<void> {
    return this.#end('SIGKILL')
  }

  /** Freezes the process with its sockets open. */
  pause(): Promise<void> {
    return this.#host.signal('SIGSTOP')
  }

  resume(): Promise<void> {
    return this.#host.signal('SIGCONT')
  }

  async #end(signal: NodeJS.Signals): Promise<void> {
    if (signal !== 'SIGKILL') await this.resume()
    await this.#host.signal(signal)
    await waitUntil(`Kafka node ${this.id} to end`, async () => !(await this.#host.isRunning()))
  }
}

async function allocateAddresses(
  { nodes = 1, listeners = {} }: KafkaOptions,
  kraft: boolean,
): Promise<NodeAddresses[]> {
  if (!Number.isInteger(nodes) || nodes < 1) throw new Error(`nodes must be a positive integer, not ${nodes}`)
  const all: NodeAddresses[] = []
  for (let id = 1; id <= nodes; id++) {
    const ports: Record<string, number> = {}
    const names = ['PLAINTEXT', ...Object.keys(listeners), ...(kraft && id <= 3 ? ['CONTROLLER'] : [])]
    for (const name of names) ports[name] = await freePort()
    all.push({ id, ports })
  }
  return all
}

/**
 * Starts a cluster of real Apache Kafka on loopback. A release before 3.0 gets ZooKeeper, and always runs from
 * its jars, since Apache has no image of it. Nothing of the cluster outlives this process.
 */
export async function startKafka(options: KafkaOptions = {}): Promise<KafkaCluster> {
  const { kind } = kafkaSource()
  if (kind !== 'jvm' && kind !== 'container') {
    throw new Error(
      'Starting Kafka needs TIDEMARK_KAFKA=jvm (Java and Maven) or TIDEMARK_KAFKA=container (Docker)',
    )
  }
  const version = options.version ?? KAFKA_VERSION
  const kraft = Number.parseInt(version, 10) >= 3
  if (!kraft && options.scramUsers) throw new Error('scramUsers needs Kafka 3 or later')
  const addresses = await allocateAddresses(options, kraft)
  const formatArgs = [
    `--cluster-id=${randomBytes(16).toString('base64url')}`,
    ...(options.scramUsers ?? []).map(
      ({ mechanism, username, password }) =>
        `--add-scram=${mechanism}=[name=${username},password=${password}]`,
    ),
  ]
  const hosts: NodeHost[] = []
  const nodes: KafkaNode[] = []
  const zooKeeper = kraft ? undefined : await startZooKeeper(version)
  const close = async (): Promise<void> =>
    void (await Promise.all([...hosts.map((host) => host.destroy()), zooKeeper?.close()]))

  try {
    for (const node of addresses) {
      const config = {
        ...nodeSettings(node, addresses, options.listeners ?? {}, zooKeeper?.port),
        ...options.config,
        ...options.nodeConfig?.(node),
      }
      const host = await (kind === 'jvm' || !kraft ? createJvmHost : createContainerHost)(
        { version, config, formatArgs: kraft ? formatArgs : null },
        options,
      )
      hosts.push(host)
      nodes.push(new KafkaNode(node, host))
    }
    // Every launch settles before a failure is raised, so that none starts a JVM after `close`.
    for (const launch of await Promise.allSettled(hosts.map((host) => host.launch()))) {
      if (launch.status === 'rejected') throw launch.reason
    }
    await Promise.all(nodes.map((node) => node.start()))
    for (const { address } of nodes)
      await waitUntil('every node to register', () => seesBrokers(address, nodes.length))
  } catch (error) {
    await close()
    throw error
  }

  return {
    version,
    nodes,
    brokers: nodes.map((node) => node.address),
    node(id) {
      const node = nodes[id - 1]
      if (!node) throw new Error(`There is no node ${id}; the ids run from 1 to ${nodes.length}`)
      return node
    },
    listener(name) {
      if (!addresses[0]?.ports[name]) throw new Error(`There is no listener named ${name}`)
      return addresses.map(({ ports }) => `127.0.0.1:${ports[name]}`)
    },
    close,
    [Symbol.asyncDispose]: close,
  }
}
