import { type Address, type Api, Connection, KafkaError, parseBrokers } from '@tidemark/shared'
import { translated } from './comparable.ts'
import { StandIns } from './stand-ins.ts'

/** A request, written in stand-ins. */
export interface Call<Request = unknown, Response = unknown> {
  api: Api<Request, Response>
  version: number
  body: object
  node: number
  /** Its own connection and client id, for a request that may be parked. */
  client?: string
  /** Takes what belongs to other walks out of an answer about the whole cluster. */
  own?(answer: Response): unknown
}

/** What a broker did in place of answering. */
export type Silence = 'closed the connection' | 'did not answer'

/** One of the two clusters. Its nodes have ids from 1. */
export class Side implements Disposable {
  readonly ids = new StandIns()
  readonly #brokers: readonly string[]
  readonly #timeoutMs: number
  readonly #connections = new Map<string, Connection>()

  constructor(brokers: readonly string[], timeoutMs: number) {
    this.#brokers = brokers
    this.#timeoutMs = timeoutMs
  }

  async send<Response>(call: Call<never, Response> | Call<unknown, Response>): Promise<Response | Silence> {
    const { api, version, body } = call as Call<unknown, Response>
    const connection = this.connection(call)
    await connection.ready()
    try {
      const timeoutMs = call.client === undefined ? this.#timeoutMs : 10 * this.#timeoutMs
      const answer = await connection.request(api, this.ids.original(body) as never, { version, timeoutMs })
      this.ids.learnTopics(answer)
      return translated(call.own?.(answer) ?? answer, this.ids) as Response
    } catch (error) {
      if (!(error instanceof KafkaError)) throw error
      if (error.code === 'TIMED_OUT') return 'did not answer'
      if (error.code === 'NETWORK_EXCEPTION' || error.code === 'CLOSED') return 'closed the connection'
      throw error
    }
  }

  connection({ node, client = 'walk' }: Pick<Call, 'node' | 'client'>): Connection {
    const known = this.#connections.get(`${node} ${client}`)
    if (known?.isClosed === false) return known
    const address = parseBrokers(this.#brokers[node - 1] as string)[0] as Address
    const connection = new Connection(address, { clientId: client, connectTimeoutMs: 60_000 })
    this.#connections.set(`${node} ${client}`, connection)
    return connection
  }

  [Symbol.dispose](): void {
    for (const connection of this.#connections.values()) connection.close()
  }
}
