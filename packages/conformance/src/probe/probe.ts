import { setMaxListeners } from 'node:events'
import {
  type Api,
  type ApiName,
  apis,
  type Draft,
  KafkaError,
  type RequestOf,
  type ResponseOf,
} from '@tidemark/shared'
import type { Trace } from '../run/trace.ts'
import { present, Unsupported } from '../run/verdict.ts'
import { Connection } from './connection.ts'
import { commonVersion, type Target } from './target.ts'
import { type TargetClock, Timeline } from './timeline.ts'

/**
 * Unless a case names a version, requests stay with those that most clients speak. So a broker's fault in one
 * newer version fails the cases about that version, and not all the others too.
 */
const USUAL_LIMITS: Partial<Record<ApiName, number>> = {
  Produce: 11,
  Fetch: 12,
  Metadata: 12,
  OffsetCommit: 9,
  OffsetFetch: 9,
  JoinGroup: 5,
  SyncGroup: 3,
  Heartbeat: 3,
  LeaveGroup: 3,
  DescribeGroups: 5,
  ApiVersions: 3,
  DeleteGroups: 2,
  InitProducerId: 4,
  AddPartitionsToTxn: 3,
  AddOffsetsToTxn: 3,
  TxnOffsetCommit: 3,
  EndTxn: 3,
}

export interface SendOptions {
  version?: number
  clientId?: string
  /** Keeps the request out of reports. */
  untraced?: boolean
}

/** One case's line to the cluster. Each request gets an idle connection, so a held one blocks no other. */
export class Probe {
  readonly target: Target
  readonly nodeIds: number[]
  readonly anyNode: number
  readonly #clock: TargetClock
  readonly #trace: Trace
  readonly #connecting = new Set<Promise<Connection>>()
  #closing = new AbortController()
  #signal: AbortSignal
  #time: Timeline
  #idle = new Map<number, Connection[]>()

  constructor(target: Target, clock: TargetClock, trace: Trace, signal: AbortSignal) {
    this.target = target
    this.nodeIds = [...target.nodes.keys()]
    this.anyNode = present('a broker in the metadata', this.nodeIds[0])
    this.#clock = clock
    this.#trace = trace
    this.#signal = this.#link(signal)
    this.#time = new Timeline(clock, this.#signal, () => this.#catchUp())
  }

  get time(): Timeline {
    return this.#time
  }

  supports(name: ApiName, version?: number): boolean {
    const common = commonVersion(this.target.versions, name, version ?? USUAL_LIMITS[name])
    return common !== null && (version === undefined || common === version)
  }

  /** The version that `send` uses. The case is skipped if the target lacks it. */
  version(name: ApiName, wanted?: number): number {
    const version = commonVersion(this.target.versions, name, wanted ?? USUAL_LIMITS[name])
    if (version !== null && version === (wanted ?? version)) return version
    throw new Unsupported(`needs ${name}${wanted === undefined ? '' : ` v${wanted}`}`)
  }

  /** A logged-in connection of the caller's own. */
  connect(nodeId: number = this.anyNode): Promise<Connection> {
    const connecting = this.#open(nodeId).finally(() => this.#connecting.delete(connecting))
    this.#connecting.add(connecting)
    return connecting
  }

  async send<Name extends ApiName>(
    nodeId: number,
    name: Name,
    request: Draft<RequestOf<Name>>,
    options: SendOptions = {},
  ): Promise<ResponseOf<Name>> {
    const version = this.version(name, options.version)
    const idle = (this.#idle.get(nodeId) ?? []).filter((connection) => connection.isOpen)
    this.#idle.set(nodeId, idle)
    const connection = idle.pop() ?? (await this.connect(nodeId))
    const api = apis[name] as unknown as Api<RequestOf<Name>, ResponseOf<Name>>
    const response = await connection.send(api, version, request, options).catch((error: unknown) => {
      const lacksField = error instanceof KafkaError && error.code === 'UNSUPPORTED_VERSION'
      throw lacksField ? new Unsupported(`needs a later ${name} than v${version}`) : error
    })
    this.#idle.get(nodeId)?.push(connection)
    return response
  }

  /** Closes the connections that carry no request. */
  hangUp(): void {
    for (const idle of this.#idle.values()) for (const connection of idle.splice(0)) connection.close()
  }

  /** Ends every request and wait, and goes on under a new signal. */
  restart(signal: AbortSignal): void {
    this.close()
    this.#closing = new AbortController()
    this.#signal = this.#link(signal)
    this.#time = new Timeline(this.#clock, this.#signal, () => this.#catchUp())
  }

  close(): void {
    this.#closing.abort()
  }

  async #open(nodeId: number): Promise<Connection> {
    const address = present(`node ${nodeId} in the metadata`, this.target.nodes.get(nodeId))
    const { access } = this.target
    const connection = await Connection.open(address, {
      tls: access.tls,
      trace: this.#trace,
      signal: this.#signal,
    })
    if (access.sasl) await connection.logIn(access.sasl)
    return connection
  }

  async #catchUp(): Promise<void> {
    await Promise.allSettled(this.#connecting)
    await this.send(this.anyNode, 'ApiVersions', {}, { version: 0, untraced: true })
  }

  #link(signal: AbortSignal): AbortSignal {
    const linked = AbortSignal.any([signal, this.#closing.signal])
    setMaxListeners(0, linked)
    return linked
  }
}
