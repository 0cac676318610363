import type { TlsOptions } from 'node:tls'
import { type Address, reachableHost } from '@tidemark/shared'
import { principalMapping } from '../access/principal-mapping.ts'
import type { BrokerServices } from './broker-services.ts'
import type { MockListenerOptions } from './listener-options.ts'
import { SaslMechanisms } from './sasl/mechanisms.ts'

/** One way into the cluster, which every node offers on a port of its own. */
export class ClusterListener {
  readonly name: string
  readonly tls: TlsOptions | undefined
  readonly sasl: SaslMechanisms | null
  readonly trusted: boolean
  /** The user that a client's certificate stands for, or null if no rule fits its subject. */
  readonly userOf: (subject: string) => string | null
  readonly #bind: Address
  readonly #advertised: Address

  constructor({ cluster, access }: BrokerServices, name: string, options: MockListenerOptions) {
    const {
      host = '127.0.0.1',
      port = 0,
      advertisedHost = reachableHost(host),
      advertisedPort = port,
    } = options
    this.name = name
    this.tls = options.tls
    this.sasl = options.sasl === undefined ? null : new SaslMechanisms(cluster, access.scram, options.sasl)
    this.trusted = options.trusted ?? false
    this.userOf = principalMapping(cluster.config['ssl.principal.mapping.rules'])
    this.#bind = { host, port }
    this.#advertised = { host: advertisedHost, port: advertisedPort }
  }

  /** For the node at this place in the cluster. Port 0 stands for one that is still to be picked. */
  addresses(index: number): { bind: Address; advertised: Address } {
    const shifted = ({ host, port }: Address): Address => ({ host, port: port && port + index })
    return { bind: shifted(this.#bind), advertised: shifted(this.#advertised) }
  }
}
