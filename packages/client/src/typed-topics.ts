// A view of a client in which each topic has its own serdes, and so its own types.
import {
  type Bytes,
  type ConsumerRecord,
  invalidArgument,
  invalidOption,
  type TopicPartition,
} from '@tidemark/shared'
import type { Client } from './client.ts'
import type { PullConsumer, PullConsumerOptions } from './consumer/pull/pull-consumer.ts'
import type { Ledger } from './consumer/push/exactly-once/ledger.ts'
import type { TransactionOptions } from './consumer/push/exactly-once/options.ts'
import type { BatchContext, HandlerContext, PushConsumer } from './consumer/push/push-consumer.ts'
import type { PushConsumerOptions, RecordOptions } from './consumer/push/push-options.ts'
import type { ShareConsumer, SharePullConsumer } from './consumer/share/share-consumer.ts'
import type { ShareConsumerOptions, ShareOptions } from './consumer/share/share-options.ts'
import type { Producer } from './producer/producer.ts'
import type { ProducerOptions } from './producer/producer-options.ts'
import type { ProducerRecord } from './producer/producer-record.ts'
import type { Deserializer, Serde, SerdeContext, Serializer } from './serde/serde.ts'
import type {
  TransactionalProducer,
  TransactionalProducerOptions,
} from './transaction/transactional-producer.ts'

/** The serdes of each topic, by its name. A key or value that has none is bytes. */
export type TopicSerdes = Record<string, { key?: Serde<unknown, never>; value?: Serde<unknown, never> }>

type Read<Topic, Role extends string> = Topic extends Record<Role, Deserializer<infer T>> ? T : Buffer
type Written<Topic, Role extends string> = Topic extends Record<Role, Serializer<infer T>> ? T : Bytes

/** A record of one of these topics. Comparing its `topic` narrows its key and value. */
export type TypedRecord<Topics, Name extends keyof Topics = keyof Topics> = {
  [Each in Name]: ConsumerRecord<Read<Topics[Each], 'key'> | null, Read<Topics[Each], 'value'> | null> & {
    topic: Each
  }
}[Name]

/** A record to send, whose key and value have the types of its topic. */
export type TypedProducerRecord<Topics> = {
  [Each in keyof Topics]: ProducerRecord<Written<Topics[Each], 'key'>, Written<Topics[Each], 'value'>> & {
    topic: Each
  }
}[keyof Topics]

type Serdes = 'key' | 'value'
type Source<Name> = { topics?: readonly Name[]; partitions?: readonly (TopicPartition & { topic: Name })[] }

type TypedPushOptions<Topics, Name extends keyof Topics, Extra> = Source<Name> &
  Omit<
    PushConsumerOptions,
    Serdes | keyof Source<Name> | keyof RecordOptions<never> | 'delivery' | 'onRecord' | 'onBatch'
  > &
  RecordOptions<TypedRecord<Topics, Name>> & {
    onRecord?(record: TypedRecord<Topics, Name>, context: HandlerContext & Extra): unknown
    onBatch?(
      records: TypedRecord<Topics, Name>[],
      context: (unknown extends Extra ? BatchContext : HandlerContext) & Extra,
    ): unknown
  }

/** Makes producers and consumers as a client does, with each topic's serdes in place of the options `key` and `value`. */
export interface TypedClient<Topics> {
  producer(
    options?: Omit<ProducerOptions, Serdes | 'acks'> & { acks?: 'all' | -1 | 1 },
  ): Producer<never, never, bigint, TypedProducerRecord<Topics>>
  transactionalProducer(
    options: Omit<TransactionalProducerOptions, Serdes>,
  ): TransactionalProducer<never, never, TypedProducerRecord<Topics>>
  pullConsumer<Name extends keyof Topics>(
    options: Source<Name> & Omit<PullConsumerOptions, Serdes | keyof Source<Name>>,
  ): Promise<PullConsumer<never, never, TypedRecord<Topics, Name>>>
  pushConsumer<Name extends keyof Topics>(
    options: TypedPushOptions<
      Topics,
      Name,
      { readonly send: (record: TypedProducerRecord<Topics>) => void }
    > &
      TransactionOptions<never, never> & { delivery: 'exactly-once' },
  ): Promise<PushConsumer>
  pushConsumer<Name extends keyof Topics, Db>(
    options: TypedPushOptions<Topics, Name, { readonly db: Db }> & {
      delivery: 'exactly-once'
      ledger: Ledger<Db>
    },
  ): Promise<PushConsumer>
  pushConsumer<Name extends keyof Topics>(
    options: TypedPushOptions<Topics, Name, unknown> & Pick<PushConsumerOptions, 'delivery'>,
  ): Promise<PushConsumer>
  shareConsumer<Name extends keyof Topics>(
    options: Omit<ShareConsumerOptions, Serdes | 'topics' | 'onRecord'> & {
      topics: readonly Name[]
      onRecord(record: TypedRecord<Topics, Name>, context: HandlerContext): unknown
    },
  ): Promise<ShareConsumer>
  sharePullConsumer<Name extends keyof Topics>(
    options: Omit<ShareOptions, Serdes | 'topics'> & { topics: readonly Name[] },
  ): Promise<SharePullConsumer<never, never, TypedRecord<Topics, Name>>>
}

type Options = {
  key?: unknown
  value?: unknown
  topics?: unknown
  partitions?: readonly TopicPartition[]
  transactionalId?: string
  producer?: object
}

/** Gives each topic its serdes. What the result makes belongs to `client`, and closes with it. */
export function typedTopics<const Topics extends TopicSerdes>(
  client: Client,
  topics: Topics,
): TypedClient<Topics> {
  const known = new Map(Object.entries(topics))
  for (const [topic, entry] of known) {
    const { key, value, ...others } = entry ?? { missing: true }
    const isSerde = (serde: Serde<unknown, never> | undefined): boolean =>
      serde === undefined || typeof (serde.serialize ?? serde.deserialize) === 'function'
    if (Object.keys(others).length > 0 || !isSerde(key) || !isSerde(value))
      throw invalidOption('typedTopics', `topic "${topic}" must have its serdes as { key, value }`)
  }
  const serdeFor = ({ topic, role }: SerdeContext): Serde<unknown, never> | undefined => {
    if (!known.has(topic)) throw invalidArgument(`typedTopics was not given the topic "${topic}"`, { topic })
    return known.get(topic)?.[role]
  }
  const byTopic: Serde<unknown, never> = {
    serialize(data, context) {
      const serde = serdeFor(context)
      return serde === undefined ? data : serde.serialize(data, context)
    },
    deserialize(bytes, context) {
      const serde = serdeFor(context)
      return serde === undefined ? bytes : serde.deserialize(bytes, context)
    },
  }
  const withSerdes = (owner: string, options: Options = {}): never => {
    if (options.key !== undefined || options.value !== undefined)
      throw invalidOption(
        owner,
        'the serdes come from typedTopics, so leave out the options "key" and "value"',
      )
    const named = [options.topics ?? options.partitions?.map(({ topic }) => topic) ?? []].flat()
    const stranger = named.find((topic) => !known.has(topic as string))
    if (stranger !== undefined)
      throw invalidOption(owner, `typedTopics was not given the topic "${stranger}"`)
    return { ...options, key: byTopic, value: byTopic } as never
  }
  const typed = {
    producer: (options?: Options) => client.producer(withSerdes('producer', options)),
    transactionalProducer: (options: Options) =>
      client.transactionalProducer(withSerdes('transactionalProducer', options)),
    pullConsumer: async (options: Options) => client.pullConsumer(withSerdes('pullConsumer', options)),
    shareConsumer: async (options: Options) => client.shareConsumer(withSerdes('shareConsumer', options)),
    sharePullConsumer: async (options: Options) =>
      client.sharePullConsumer(withSerdes('sharePullConsumer', options)),
    async pushConsumer(options: Options) {
      const outputs =
        options?.transactionalId === undefined
          ? {}
          : { producer: withSerdes('pushConsumer', options.producer) }
      return client.pushConsumer(withSerdes('pushConsumer', { ...options, ...outputs }))
    },
  }
  return typed as unknown as TypedClient<Topics>
}
