import type { Bytes } from '@tidemark/shared'
import { type Admin, createAdmin } from './admin/admin.ts'
import type { ClientOptions } from './cluster/client-options.ts'
import { Cluster } from './cluster/cluster.ts'
import {
  createPullConsumer,
  type PullConsumer,
  type PullConsumerOptions,
} from './consumer/pull/pull-consumer.ts'
import { createPushConsumer } from './consumer/push/create-push-consumer.ts'
import type { PushConsumer } from './consumer/push/push-consumer.ts'
import type { ExactlyOnceOptions, LedgerOptions, PushConsumerOptions } from './consumer/push/push-options.ts'
import type { ShareConsumer, SharePullConsumer } from './consumer/share/share-consumer.ts'
import type { ShareConsumerOptions, ShareOptions } from './consumer/share/share-options.ts'
import { tokenEndpointSasl } from './network/token-endpoint-sasl.ts'
import { createProducer, type Producer } from './producer/producer.ts'
import type { ProducerOptions } from './producer/producer-options.ts'
import { createExchange, type Exchange, type ExchangeOptions } from './routing/exchange.ts'
import {
  createTransactionalProducer,
  type TransactionalProducer,
  type TransactionalProducerOptions,
} from './transaction/transactional-producer.ts'

/** One cluster's producers, consumers and administration. */
export interface Client extends AsyncDisposable {
  /** Topics, configs, groups, offsets and lag. */
  readonly admin: Admin
  /** Makes a producer that waits for no acknowledgement, and so learns no offsets. */
  producer<K = Bytes, V = Bytes>(options: ProducerOptions<K, V> & { acks: 0 }): Producer<K, V, null>
  /** Makes a producer. One is enough for any number of topics and callers. */
  producer<K = Bytes, V = Bytes>(options?: ProducerOptions<K, V>): Producer<K, V>
  /** Makes a producer whose writes take effect together or not at all. It takes its id at the first transaction. */
  transactionalProducer<K = Bytes, V = Bytes>(
    options: TransactionalProducerOptions<K, V>,
  ): TransactionalProducer<K, V>
  /** Makes a consumer that the program polls or iterates. Resolves once it is joined, assigned and positioned. */
  pullConsumer<K = Buffer, V = Buffer>(
    options: PullConsumerOptions<K, V>,
  ): Promise<PullConsumer<K | null, V | null>>
  /** Makes a router from routing keys to topics. */
  exchange(options: ExchangeOptions): Exchange
  /** Starts a consumer whose handler's outputs are written exactly once, in the transactions that commit its offsets. */
  pushConsumer<K = Buffer, V = Buffer, OutputK = Bytes, OutputV = Bytes>(
    options: ExactlyOnceOptions<K, V, OutputK, OutputV>,
  ): Promise<PushConsumer>
  /** Starts a consumer whose handler's writes to a database take effect exactly once. */
  pushConsumer<K = Buffer, V = Buffer, Db = unknown>(options: LedgerOptions<K, V, Db>): Promise<PushConsumer>
  /** Starts a consumer that calls a handler. It resolves once joined, assigned and positioned. */
  pushConsumer<K = Buffer, V = Buffer>(options: PushConsumerOptions<K, V>): Promise<PushConsumer>
  /** Starts a member of a share group that calls a handler. It needs Kafka 4.2, and resolves once joined and assigned. */
  shareConsumer<K = Buffer, V = Buffer>(options: ShareConsumerOptions<K, V>): Promise<ShareConsumer>
  /** Makes a member of a share group that the program polls or iterates, and whose records it acknowledges itself. */
  sharePullConsumer<K = Buffer, V = Buffer>(
    options: ShareOptions<K, V>,
  ): Promise<SharePullConsumer<K | null, V | null>>
  /** Closes everything that this client made: consumers first, then producers, then connections. */
  close(): Promise<void>
}

type ShareModule = typeof import('./consumer/share/create-share-consumer.ts')
let share: Promise<ShareModule> | undefined

function loadShare(): Promise<ShareModule> {
  share ??= import('./consumer/share/create-share-consumer.ts')
  return share
}

/** Makes a client, which connects on first use. */
export function createClient(options: ClientOptions): Client {
  const cluster = new Cluster(options, 'createClient', tokenEndpointSasl)
  let exchangeProducer: Producer | undefined
  const exchangeSink = (): Producer => {
    exchangeProducer ??= createProducer(cluster)
    return exchangeProducer
  }
  return {
    admin: createAdmin(cluster),
    producer: ((producerOptions?: ProducerOptions) =>
      createProducer(cluster, producerOptions)) as Client['producer'],
    transactionalProducer: (producerOptions) => createTransactionalProducer(cluster, producerOptions),
    pullConsumer: (consumerOptions) => createPullConsumer(cluster, consumerOptions, false),
    exchange: (exchangeOptions) => createExchange(exchangeSink, exchangeOptions),
    pushConsumer: ((pushOptions: PushConsumerOptions) =>
      createPushConsumer(cluster, pushOptions)) as Client['pushConsumer'],
    shareConsumer: async (shareOptions) => (await loadShare()).createShareConsumer(cluster, shareOptions),
    sharePullConsumer: async (shareOptions) =>
      (await loadShare()).createSharePullConsumer(cluster, shareOptions),
    close: () => cluster.close(),
    [Symbol.asyncDispose]: () => cluster.close(),
  }
}
