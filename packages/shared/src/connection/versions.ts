import { KafkaError } from '../errors/kafka-error.ts'
import type { ApiVersionsResponse } from '../generated/api-versions.ts'
import type { Api } from '../wire/codec.ts'

/** The versions of a request whose meaning the caller handles. */
export interface VersionRange {
  /** Sends exactly this version, whether or not the broker offers it. */
  version?: number
  minVersion?: number
  maxVersion?: number
}

/** What one broker offers. */
export class BrokerVersions {
  readonly #broker: string
  readonly #ranges: Map<number, { minVersion: number; maxVersion: number }>
  readonly #features: Map<string, number>

  constructor(broker: string, response?: ApiVersionsResponse) {
    this.#broker = broker
    this.#ranges = new Map(response?.apiKeys.map((range) => [range.apiKey, range]))
    this.#features = new Map(response?.finalizedFeatures.map((each) => [each.name, each.maxVersionLevel]))
  }

  /** The highest version that both sides know, or null. */
  find(api: Api<unknown, unknown>, wanted: VersionRange = {}): number | null {
    if (wanted.version !== undefined) return wanted.version
    const offered = this.#ranges.get(api.key)
    if (offered === undefined) return null
    const version = Math.min(offered.maxVersion, api.maxVersion, wanted.maxVersion ?? api.maxVersion)
    return version >= Math.max(offered.minVersion, api.minVersion, wanted.minVersion ?? 0) ? version : null
  }

  /** Like `find`, but throws UNSUPPORTED_VERSION. */
  choose(api: Api<unknown, unknown>, wanted: VersionRange): number {
    const version = this.find(api, wanted)
    if (version !== null) return version
    const offered = this.#ranges.get(api.key)
    const needed = `${wanted.minVersion ?? api.minVersion} to ${wanted.maxVersion ?? api.maxVersion}`
    const problem = offered
      ? `offers versions ${offered.minVersion} to ${offered.maxVersion} of ${api.name}, and this call needs one from ${needed}`
      : `does not offer ${api.name}; it may be too old, or be a controller and not a broker`
    throw new KafkaError('UNSUPPORTED_VERSION', `Broker ${this.#broker} ${problem}`, { broker: this.#broker })
  }

  /** The cluster's level of a feature such as `transaction.version`; 0 if it has none. */
  feature(name: string): number {
    return this.#features.get(name) ?? 0
  }
}
