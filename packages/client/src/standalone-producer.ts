import type { Bytes } from '@tidemark/shared'
import type { ClientOptions } from './cluster/client-options.ts'
import { Cluster } from './cluster/cluster.ts'
import type { SaslOptions } from './network/sasl-options.ts'
import { type Producer, createProducer as producerOn } from './producer/producer.ts'
import type { ProducerOptions } from './producer/producer-options.ts'

/** The options of `createClient`. A token endpoint is given as `sasl: tokenEndpointSasl({ … })`. */
export interface StandaloneClientOptions extends ClientOptions {
  sasl?: Exclude<SaslOptions, { tokenEndpoint: string }>
}

/** Makes a producer with connections of its own, which waits for no acknowledgement and so learns no offsets. */
export function createProducer<K = Bytes, V = Bytes>(
  client: StandaloneClientOptions,
  options: ProducerOptions<K, V> & { acks: 0 },
): Producer<K, V, null>
/** Makes a producer with connections of its own. A bundle that uses only this leaves out the rest of the client. */
export function createProducer<K = Bytes, V = Bytes>(
  client: StandaloneClientOptions,
  options?: ProducerOptions<K, V>,
): Producer<K, V>
export function createProducer<K, V>(
  client: StandaloneClientOptions,
  options?: ProducerOptions<K, V>,
): Producer<K, V, bigint | null> {
  const cluster = new Cluster(client, 'createProducer')
  const close = (): Promise<void> => cluster.close()
  return { ...producerOn(cluster, options), close, [Symbol.asyncDispose]: close }
}
