import type { Cluster } from '../../../cluster/cluster.ts'
import type { EnginePort } from '../../engine/port.ts'
import type { Lease } from '../../partition/lease.ts'
import type { TransactionOptions } from './options.ts'
import { Outbox } from './outbox.ts'
import { OutputCollector } from './outputs.ts'
import type { ExactlyOnce } from './shipping.ts'
import { Transactor } from './transactor.ts'

/** What an exactly-once consumer makes before it joins its group. */
export class Transactions {
  readonly collector: OutputCollector
  readonly transactor: Transactor
  readonly #cluster: Cluster

  constructor(cluster: Cluster, options: TransactionOptions<never, never>, instanceId: string | undefined) {
    this.#cluster = cluster
    this.collector = new OutputCollector(cluster, options.producer)
    this.transactor = new Transactor(cluster, options, instanceId)
  }

  begin(port: EnginePort, leases: () => Iterable<Lease>): ExactlyOnce {
    const outbox = new Outbox(this.#cluster, port, this.transactor, leases)
    return { outbox, collector: this.collector, refused: new Map() }
  }
}
