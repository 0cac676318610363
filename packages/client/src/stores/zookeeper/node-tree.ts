import { loadLibrary, messageOf, sleep } from '@tidemark/shared'
import zookeeper from '../../libraries/zookeeper.cjs'
import type { OffsetStoreContext } from '../offset-store.ts'
import { storeError } from '../store-error.ts'
import { Connection, ConnectionLost, exceptionName, type Library, type Request } from './connection.ts'

export interface NodeValue {
  text: string
  version: number
}

const RECONNECT_PAUSE_MS = 200

/** ZooKeeper's nodes, through whichever server answers. Each request here is safe to send twice. */
export class NodeTree {
  readonly #library = loadLibrary(zookeeper, 'zookeeperOffsetStore') as Library
  readonly #servers: readonly string[]
  readonly #timeoutMs: number
  readonly #context: OffsetStoreContext
  #connection: Connection | null = null
  #nextServer = 0

  constructor(servers: readonly string[], timeoutMs: number, context: OffsetStoreContext) {
    this.#servers = servers
    this.#timeoutMs = timeoutMs
    this.#context = context
  }

  /** Returns `null` if the node does not exist. */
  read(path: string): Promise<NodeValue | null> {
    return this.#send('read', path, ['NO_NODE'], (client, done) =>
      client.getData(path, (error, data, stat) =>
        done(error, stat && { text: data?.toString() ?? '', version: stat.version }),
      ),
    )
  }

  /** Returns `null` if the node does not exist. */
  children(path: string): Promise<string[] | null> {
    return this.#send('read', path, ['NO_NODE'], (client, done) => client.getChildren(path, done))
  }

  /** Returns the new version, or `null` if the node is no longer at `version`. */
  replace(path: string, text: string, version: number): Promise<number | null> {
    return this.#send('write', path, ['BAD_VERSION', 'NO_NODE'], (client, done) =>
      client.setData(path, Buffer.from(text), version, (error, stat) => done(error, stat?.version)),
    )
  }

  /** Creates a persistent node. Returns its version, or `null` if it exists or its parent does not. */
  create(path: string, text: string): Promise<number | null> {
    return this.#send('write', path, ['NODE_EXISTS', 'NO_NODE'], (client, done) =>
      client.create(path, Buffer.from(text), (error) => done(error, 0)),
    )
  }

  close(): void {
    this.#connection?.end('the store is closed')
  }

  async #send<T>(
    verb: 'read' | 'write',
    path: string,
    expected: string[],
    request: Request<T>,
  ): Promise<T | null> {
    const { groupId, runtime } = this.#context
    const deadline = runtime.clock.monotonic() + this.#timeoutMs
    for (;;) {
      if (!this.#connection?.isOpen) {
        const server = this.#servers[this.#nextServer++ % this.#servers.length] as string
        this.#connection = new Connection(this.#library, server, runtime.clock)
      }
      try {
        // A silent server gets only its share of the time, so that the others are tried too.
        const limitMs = Math.min(this.#timeoutMs / this.#servers.length, deadline - runtime.clock.monotonic())
        return await this.#connection.send(request, limitMs)
      } catch (cause) {
        if (expected.includes(exceptionName(cause))) return null
        const lost = cause instanceof ConnectionLost
        if (lost && runtime.clock.monotonic() + RECONNECT_PAUSE_MS < deadline) {
          await sleep(runtime.clock, RECONNECT_PAUSE_MS)
          continue
        }
        const message = `Cannot ${verb} ${path} in ZooKeeper at ${this.#servers.join(',')}: ${messageOf(cause)}`
        throw storeError(message, {
          groupId,
          cause,
          retriable: lost,
          outcomeUnknown: lost && verb === 'write',
        })
      }
    }
  }
}
