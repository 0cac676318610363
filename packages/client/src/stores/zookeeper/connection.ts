import type { Socket } from 'node:net'
import { type Clock, setDeadline } from '@tidemark/shared'
import type * as ZooKeeper from 'node-zookeeper-client'

export type Library = typeof ZooKeeper
export type Request<T> = (client: ZooKeeper.Client, done: (error: unknown, result?: T) => void) => void

/** The part of the library's internals that `Connection` has to reach. */
interface Internals {
  connectionManager: { connect(): void; socket?: Socket; connectTimeoutHandler: NodeJS.Timeout | null }
}

/** The server did not answer. A request that was sent may or may not have been applied. */
export class ConnectionLost extends Error {}

/**
 * One socket to one server. Left alone, the library reconnects for ever, queues requests meanwhile with no
 * time limit, and keeps its socket and timers after `close()`. Here the first failure ends the connection.
 */
export class Connection {
  readonly #client: ZooKeeper.Client
  readonly #server: string
  readonly #clock: Clock
  readonly #waiting = new Set<(error: Error) => void>()
  #ended = false

  constructor(library: Library, server: string, clock: Clock) {
    this.#server = server
    this.#clock = clock
    this.#client = library.createClient(server, { retries: 0 })
    this.#client.connect()
    const { connectionManager } = this.#client as unknown as Internals
    connectionManager.connect = () => this.end(`${server} refused or closed the connection`)
    this.#client.once('expired', () => this.end(`the session with ${server} expired`))
  }

  get isOpen(): boolean {
    return !this.#ended
  }

  send<T>(request: Request<T>, timeoutMs: number): Promise<T> {
    const timer = setDeadline(this.#clock, timeoutMs, () => this.end(`${this.#server} did not answer`))
    let fail: (error: Error) => void
    return new Promise<T>((resolve, reject) => {
      fail = reject
      this.#waiting.add(fail)
      request(this.#client, (error, result) => {
        if (!error) resolve(result as T)
        else if (exceptionName(error) === 'CONNECTION_LOSS') this.end(`${this.#server} closed the connection`)
        else reject(error)
      })
    }).finally(() => {
      timer.cancel()
      this.#waiting.delete(fail)
    })
  }

  end(reason: string): void {
    if (this.#ended) return
    this.#ended = true
    for (const fail of this.#waiting) fail(new ConnectionLost(reason))
    const { connectionManager } = this.#client as unknown as Internals
    this.#client.close()
    // The library makes its socket a tick after `connect()`, so it may not exist yet.
    process.nextTick(() => {
      clearTimeout(connectionManager.connectTimeoutHandler ?? undefined)
      connectionManager.socket?.destroy()
    })
  }
}

/** ZooKeeper's name for the error, such as `NO_NODE`. */
export function exceptionName(error: unknown): string {
  return (error as { name?: string }).name ?? ''
}
