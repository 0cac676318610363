import type { ClientOptions } from './cluster/client-options.ts'
import { Cluster } from './cluster/cluster.ts'

/** One cluster's producers, consumers and administration. */
export interface Client extends AsyncDisposable {
  /** Closes everything that this client made: consumers first, then producers, then connections. */
  close(): Promise<void>
}

/** Makes a client, which connects on first use. */
export function createClient(options: ClientOptions): Client {
  const cluster = new Cluster(options)
  return {
    close: () => cluster.close(),
    [Symbol.asyncDispose]: () => cluster.close(),
  }
}
