import {
  type Address,
  type Channel,
  type ChannelEvents,
  formatAddress,
  KafkaError,
  type Listener,
  messageOf,
  oneAtATime,
  type Transport,
} from '@tidemark/shared'
import { closedError } from '../cluster/cluster-state.ts'
import { addressOf, type ClusterNode } from '../cluster/node.ts'
import type { BrokerServices } from './broker-services.ts'
import { ServerConnection } from './connection.ts'
import type { ClusterListener } from './listener.ts'
import { optionPath } from './listener-options.ts'

interface Port {
  readonly listener: ClusterListener
  /** Port 0 picks a free one, which the node then keeps across restarts. */
  bind: Address
}

const IGNORE: ChannelEvents = { onFrame: () => undefined, onClose: () => undefined }

/** One node's ports and connections. */
export class NodeServer {
  readonly node: ClusterNode
  readonly #services: BrokerServices
  readonly #transport: Transport
  readonly #ports: readonly Port[]
  readonly #connections = new Set<ServerConnection>()
  #open: Listener[] = []
  /** Starts and stops take turns. */
  readonly #inTurn = oneAtATime()
  #wasFull = false

  constructor(
    services: BrokerServices,
    node: ClusterNode,
    listeners: readonly ClusterListener[],
    transport: Transport,
  ) {
    this.node = node
    this.#services = services
    this.#transport = transport
    this.#ports = listeners.map((listener) => {
      const { bind, advertised } = listener.addresses(services.cluster.nodes.indexOf(node))
      node.advertised.set(listener.name, advertised)
      return { listener, bind }
    })
  }

  get connectionCount(): number {
    return this.#connections.size
  }

  start(): Promise<void> {
    return this.#inTurn(async () => {
      const { cluster } = this.#services
      if (cluster.closed) throw closedError()
      if (this.#open.length > 0) return
      try {
        for (const port of this.#ports) {
          const open = await this.#listen(port)
          this.#open.push(open)
          port.bind = open.address
          addressOf(this.node, port.listener.name).port ||= open.address.port
        }
      } catch (error) {
        await this.#closePorts()
        throw error
      }
      if (!this.node.running && !cluster.closed) cluster.setRunning(this.node, true)
    })
  }

  /** Like a crash: parked requests get no response. */
  stop(): Promise<void> {
    return this.#inTurn(async () => {
      const { cluster } = this.#services
      if (this.#open.length === 0) return
      const closing = this.#closePorts()
      if (!cluster.closed) cluster.setRunning(this.node, false)
      await closing
    })
  }

  disconnect(): void {
    for (const connection of this.#connections) connection.close()
  }

  #closePorts(): Promise<unknown> {
    const open = this.#open
    this.#open = []
    this.disconnect()
    return Promise.all(open.map((port) => port.close()))
  }

  async #listen({ listener, bind }: Port): Promise<Listener> {
    const { name, tls } = listener
    const maxFrameBytes = this.#services.cluster.config['socket.request.max.bytes']
    try {
      return await this.#transport.listen(bind, { maxFrameBytes, tls }, (channel) =>
        this.#accept(channel, listener),
      )
    } catch (cause) {
      const { code = '' } = cause as { code?: string }
      if (tls !== undefined && code.startsWith('ERR_')) {
        throw new KafkaError(
          'INVALID_OPTION',
          `startMockCluster: option "${optionPath(name, 'tls')}" is not usable: ${code}`,
          {
            cause,
          },
        )
      }
      const reason = code === 'EADDRINUSE' ? 'the port is in use; port 0 picks a free one' : messageOf(cause)
      const message = `Node ${this.node.id} cannot listen on ${formatAddress(bind)}: ${reason}`
      throw new KafkaError('LISTEN_FAILED', message, { cause })
    }
  }

  #accept(channel: Channel, listener: ClusterListener): ChannelEvents {
    const { settings, logger } = this.#services.cluster
    const limit = settings.broker(this.node.id)['max.connections']
    const full = this.#connections.size >= limit
    if (full && !this.#wasFull) {
      logger.warn(
        { node: this.node.id },
        `Node ${this.node.id} refuses connections: "max.connections" is ${limit}`,
      )
    }
    this.#wasFull = full
    if (full) {
      channel.close()
      return IGNORE
    }
    const connection = new ServerConnection(this.#services, channel, { nodeId: this.node.id, listener }, () =>
      this.#connections.delete(connection),
    )
    this.#connections.add(connection)
    return connection
  }
}
