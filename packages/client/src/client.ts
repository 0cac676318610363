import type { Bytes } from '@tidemark/shared'
import { type Admin, createAdmin } from './admin/admin.ts'
import type { ClientOptions } from './cluster/client-options.ts'
import { Cluster } from './cluster/cluster.ts'
import { createProducer, type Producer } from './producer/producer.ts'
import type { ProducerOptions } from './producer/producer-options.ts'

/** One cluster's producers, consumers and administration. */
export interface Client extends AsyncDisposable {
  /** Topics, configs, groups, offsets and lag. */
  readonly admin: Admin
  /** Makes a producer that waits for no acknowledgement, and so learns no offsets. */
  producer<K = Bytes, V = Bytes>(options: ProducerOptions<K, V> & { acks: 0 }): Producer<K, V, null>
  /** Makes a producer. One is enough for any number of topics and callers. */
  producer<K = Bytes, V = Bytes>(options?: ProducerOptions<K, V>): Producer<K, V>
  /** Closes everything that this client made: consumers first, then producers, then connections. */
  close(): Promise<void>
}

/** Makes a client, which connects on first use. */
export function createClient(options: ClientOptions): Client {
  const cluster = new Cluster(options)
  return {
    admin: createAdmin(cluster),
    producer: ((producerOptions?: ProducerOptions) =>
      createProducer(cluster, producerOptions)) as Client['producer'],
    close: () => cluster.close(),
    [Symbol.asyncDispose]: () => cluster.close(),
  }
}
