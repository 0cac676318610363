import type { TlsOptions } from 'node:tls'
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
import { type ClusterNode, closedError } from '../cluster/cluster-state.ts'
import type { BrokerServices } from './broker-services.ts'
import { ServerConnection } from './connection.ts'

export interface NodeEndpoint {
  readonly transport: Transport
  /** Port 0 picks a free one, which the node then keeps across restarts. */
  readonly bind: Address
  readonly tls?: TlsOptions
}

const IGNORE: ChannelEvents = { onFrame: () => undefined, onClose: () => undefined }

/** One node's listener and connections. */
export class NodeServer {
  readonly node: ClusterNode
  readonly #services: BrokerServices
  readonly #endpoint: NodeEndpoint
  readonly #connections = new Set<ServerConnection>()
  #bind: Address
  #listener: Listener | null = null
  /** Starts and stops take turns. */
  readonly #inTurn = oneAtATime()
  #wasFull = false

  constructor(services: BrokerServices, node: ClusterNode, endpoint: NodeEndpoint) {
    this.node = node
    this.#services = services
    this.#endpoint = endpoint
    this.#bind = endpoint.bind
  }

  get connectionCount(): number {
    return this.#connections.size
  }

  start(): Promise<void> {
    return this.#inTurn(async () => {
      const { cluster } = this.#services
      if (cluster.closed) throw closedError()
      if (this.#listener !== null) return
      this.#listener = await this.#listen()
      this.#bind = this.#listener.address
      this.node.advertised.port ||= this.#bind.port
      if (!this.node.running && !cluster.closed) cluster.setRunning(this.node, true)
    })
  }

  /** Like a crash: parked requests get no response. */
  stop(): Promise<void> {
    return this.#inTurn(async () => {
      const { cluster } = this.#services
      const listener = this.#listener
      if (listener === null) return
      this.#listener = null
      this.disconnect()
      const closing = listener.close()
      if (!cluster.closed) cluster.setRunning(this.node, false)
      await closing
    })
  }

  disconnect(): void {
    for (const connection of this.#connections) connection.close()
  }

  async #listen(): Promise<Listener> {
    const { transport, tls } = this.#endpoint
    const maxFrameBytes = this.#services.cluster.config['socket.request.max.bytes']
    try {
      return await transport.listen(this.#bind, { maxFrameBytes, tls }, (channel) => this.#accept(channel))
    } catch (cause) {
      const { code = '' } = cause as { code?: string }
      if (tls !== undefined && code.startsWith('ERR_')) {
        throw new KafkaError('INVALID_OPTION', `startMockCluster: option "tls" is not usable: ${code}`, {
          cause,
        })
      }
      const reason = code === 'EADDRINUSE' ? 'the port is in use; port 0 picks a free one' : messageOf(cause)
      const message = `Node ${this.node.id} cannot listen on ${formatAddress(this.#bind)}: ${reason}`
      throw new KafkaError('LISTEN_FAILED', message, { cause })
    }
  }

  #accept(channel: Channel): ChannelEvents {
    const { config, logger } = this.#services.cluster
    const limit = config['max.connections']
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
    const connection = new ServerConnection(this.#services, channel, this.node.id, () =>
      this.#connections.delete(connection),
    )
    this.#connections.add(connection)
    return connection
  }
}
