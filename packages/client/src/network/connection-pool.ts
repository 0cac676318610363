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

/**
 * At most one connection to each broker, opened on demand and reopened after a failure. A broker
 * answers one request at a time on a connection, so work that can block gets a pool of its own.
 */
export class ConnectionPool {
  readonly #options: ConnectionOptions
  readonly #onClose: () => void
  readonly #connections = new Map<string, Connection>()
  #closed = false

  constructor(options: ConnectionOptions, onClose: () => void) {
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
    if (open !== undefined) return open
    const connection = new Connection(broker, {
      ...this.#options,
      onClose: (reason): void => {
        this.#connections.delete(name)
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

  close(): void {
    this.#closed = true
    for (const connection of this.#connections.values()) connection.close()
    this.#onClose()
  }
}

export function closedError(what = 'client'): KafkaError {
  return new KafkaError('CLOSED', `The ${what} is closed`)
}
