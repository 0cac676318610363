import {
  type Address,
  type Api,
  Connection,
  type ConnectionOptions,
  formatAddress,
  KafkaError,
  type RequestBody,
  type RequestOptions,
} from '@tidemark/shared'

/** A caller names the newest version whose meaning it handles. */
export type PoolRequestOptions = RequestOptions & { maxVersion: number }

export interface PoolOptions extends ConnectionOptions {
  connectionMaxIdleMs: number
}

/**
 * At most one connection to each broker, opened on demand and reopened after a failure. A broker
 * answers one request at a time on a connection, so work that can block gets a pool of its own.
 *
 * Balancers and NAT gateways forget a quiet connection without telling either end. So one that was idle for
 * long is replaced when it is next wanted, which needs no timer and also holds for a process that was frozen.
 */
export class ConnectionPool {
  /** Gives the memory for the responses on connections that are opened from now on. */
  allocateFrame: ConnectionOptions['allocateFrame']
  readonly #options: PoolOptions
  readonly #onClose: () => void
  readonly #connections = new Map<string, Connection>()
  readonly #failedIps = new Map<string, string>()
  #closed = false

  constructor(options: PoolOptions, onClose: () => void) {
    this.#options = options
    this.#onClose = onClose
  }

  /** One attempt, with no retry. */
  async request<Request, Response>(
    broker: Address,
    api: Api<Request, Response>,
    body: RequestBody<NoInfer<Request>>,
    options: PoolRequestOptions,
  ): Promise<Response> {
    return this.connection(broker).request(api, body, options)
  }

  connection(broker: Address): Connection {
    if (this.#closed) throw closedError()
    const name = formatAddress(broker)
    const open = this.#connections.get(name)
    if (open !== undefined && open.idleMs < this.#options.connectionMaxIdleMs) return open
    if (open !== undefined) retire(open)
    const connection: Connection = new Connection(broker, {
      ...this.#options,
      allocateFrame: this.allocateFrame,
      failedIp: this.#failedIps.get(name),
      onClose: (reason): void => {
        this.#connections.delete(name)
        if (reason.code !== 'CLOSED' && connection.ip !== undefined) this.#failedIps.set(name, connection.ip)
        this.#options.onClose?.(reason)
      },
    })
    this.#connections.set(name, connection)
    return connection
  }

  /** Drops the connection to one broker, or all, to get out from behind a parked request. Their calls fail as retriable. */
  disconnect(broker?: Address): void {
    for (const [name, connection] of this.#connections) {
      if (broker !== undefined && name !== formatAddress(broker)) continue
      const message = `The client dropped its connection to ${name}`
      connection.close(new KafkaError('NETWORK_EXCEPTION', message, { broker: name }))
    }
  }

  setReading(reading: boolean): void {
    for (const connection of this.#connections.values()) connection.setReading(reading)
  }

  closeIdle(minIdleMs: number): void {
    for (const connection of this.#connections.values())
      if (connection.idleMs >= minIdleMs) retire(connection)
  }

  close(): void {
    this.#closed = true
    for (const connection of this.#connections.values()) connection.close()
    this.#onClose()
  }
}

function retire(connection: Connection): void {
  const { broker } = connection
  connection.close(
    new KafkaError('CLOSED', `The idle connection to ${broker} is closed`, { broker, retriable: true }),
  )
}

export function closedError(what = 'client'): KafkaError {
  return new KafkaError('CLOSED', `The ${what} is closed`)
}
