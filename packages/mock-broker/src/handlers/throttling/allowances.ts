import { MAX_INT32 } from '@tidemark/shared'
import { RateMeter, TokenMeter } from '../../access/quota-meters.ts'
import type { QuotaStore } from '../../access/quota-store.ts'
import type { ClusterState } from '../../cluster/cluster-state.ts'
import type { RequestContext } from '../handler.ts'

/** A client chooses its own id, so past this many meters the least recently used is forgotten. */
const MAX_METERS = 10_000

export type QuotaKey = 'producer_byte_rate' | 'consumer_byte_rate' | 'controller_mutation_rate'

/** One client's share of one quota. */
export interface Allowance {
  /** The most that one request can use without being throttled. */
  readonly burst: number
  /** Counts an amount, and returns how many milliseconds the client must now wait. */
  use(amount: number): number
}

/** The meters of a cluster. Each node counts bytes for itself, and the controller counts partitions for all. */
export class Allowances {
  readonly #cluster: ClusterState
  readonly #quotas: QuotaStore
  readonly #meters = new Map<string, RateMeter | TokenMeter>()

  constructor(cluster: ClusterState, quotas: QuotaStore) {
    this.#cluster = cluster
    this.#quotas = quotas
  }

  /** Null if the client has no such quota. */
  of(key: QuotaKey, { principal, clientId, nodeId }: RequestContext): Allowance | null {
    const quota = this.#quotas.find(key, principal.slice(principal.indexOf(':') + 1), clientId)
    if (quota === null) return null
    const { config, clock } = this.#cluster
    const atController = key === 'controller_mutation_rate'
    const prefix = atController ? 'controller.quota.window' : 'quota.window'
    const windows = { count: config[`${prefix}.num`], sizeMs: 1000 * config[`${prefix}.size.seconds`] }
    const id = `${key} ${atController ? '' : nodeId} ${quota.sharedBy}`
    const meter = this.#meters.get(id) ?? (atController ? new TokenMeter() : new RateMeter())
    this.#meters.delete(id)
    this.#meters.set(id, meter)
    if (this.#meters.size > MAX_METERS) this.#meters.delete(this.#meters.keys().next().value as string)
    return {
      burst: Math.floor((quota.limit * (windows.count - 1) * windows.sizeMs) / 1000),
      use: (amount) => Math.min(MAX_INT32, meter.record(amount, quota.limit, windows, clock.monotonic())),
    }
  }
}
