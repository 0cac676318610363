import { apis, ErrorCode, formatAddress, KafkaError } from '@tidemark/shared'
import { abortable, type CallOptions } from '../async/signals.ts'
import { brokerError } from './broker-error.ts'
import type { Cluster } from './cluster.ts'
import type { Broker } from './metadata-cache.ts'

export type CoordinatorKind = 'group' | 'transaction'

/** The errors after which the coordinator must be looked up again. */
const MOVED: ReadonlySet<string> = new Set([
  'NOT_COORDINATOR',
  'COORDINATOR_NOT_AVAILABLE',
  'CONNECTION_FAILED',
  'NETWORK_EXCEPTION',
  'TIMED_OUT',
  'REQUEST_TIMED_OUT',
])
/** A tool may ask about any number of groups. */
const MAX_REMEMBERED = 10_000

/** Finds and remembers the coordinators of groups and transactional ids. */
export class Coordinators {
  readonly #cluster: Pick<Cluster, 'requestAny'>
  readonly #known = new Map<string, Broker>()
  readonly #finding = new Map<string, Promise<Broker>>()

  constructor(cluster: Pick<Cluster, 'requestAny'>) {
    this.#cluster = cluster
  }

  /** The remembered coordinator, or one look-up with no retry. */
  async find(kind: CoordinatorKind, key: string, { signal }: CallOptions = {}): Promise<Broker> {
    const id = `${kind} ${key}`
    const known = this.#known.get(id)
    if (known !== undefined) return known
    let finding = this.#finding.get(id)
    if (finding === undefined) {
      finding = this.#lookUp(kind, key).finally(() => this.#finding.delete(id))
      this.#finding.set(id, finding)
    }
    return abortable(finding, signal)
  }

  /** With `broker`, forgets only if that is still the one remembered. */
  forget(kind: CoordinatorKind, key: string, broker?: Broker): void {
    const id = `${kind} ${key}`
    if (broker === undefined || this.#known.get(id) === broker) this.#known.delete(id)
  }

  /** Runs `call` once on the coordinator, which is forgotten if `call` throws that it moved or is unreachable. */
  async use<T>(
    kind: CoordinatorKind,
    key: string,
    call: (coordinator: Broker) => Promise<T>,
    options?: CallOptions,
  ): Promise<T> {
    const coordinator = await this.find(kind, key, options)
    try {
      return await call(coordinator)
    } catch (error) {
      // A call that was abandoned in flight may have been waiting for a dead broker.
      if (error instanceof KafkaError && (MOVED.has(error.code) || error.outcomeUnknown))
        this.forget(kind, key, coordinator)
      throw error
    }
  }

  async #lookUp(kind: CoordinatorKind, key: string): Promise<Broker> {
    const keyType = kind === 'group' ? 0 : 1
    const response = await this.#cluster.requestAny(
      apis.FindCoordinator,
      (version) => (version >= 4 ? { keyType, coordinatorKeys: [key] } : { keyType, key }),
      { maxVersion: 4 },
    )
    const { errorCode, nodeId, host, port } = response.coordinators[0] ?? response
    const action = `find the coordinator of ${kind === 'group' ? 'group' : 'transactional id'} "${key}"`
    if (errorCode !== ErrorCode.NONE)
      throw brokerError(errorCode, action, kind === 'group' ? { groupId: key } : {})
    if (port < 1 || port > 65_535) {
      const errorMessage = `the broker named ${formatAddress({ host, port })}`
      throw brokerError(ErrorCode.COORDINATOR_NOT_AVAILABLE, action, { errorMessage })
    }
    const broker = { nodeId, host, port, rack: null }
    if (this.#known.size >= MAX_REMEMBERED) this.#known.clear()
    this.#known.set(`${kind} ${key}`, broker)
    return broker
  }
}
