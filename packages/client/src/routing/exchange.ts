import { type Bytes, checkOptions, invalidArgument, invalidOption, KafkaError } from '@tidemark/shared'
import * as v from 'valibot'
import type { CallOptions } from '../async/signals.ts'
import { checkTopicName } from '../cluster/cluster.ts'
import type { RecordSink } from '../producer/producer.ts'
import { checkIsRecord, headerList, type ProducerRecord, type Receipt } from '../producer/producer-record.ts'
import { matchesPattern, wordsOf } from './topic-pattern.ts'

/** Sends the messages whose routing key matches `key` to `topic`. A fan-out binding has no key. */
export interface Binding {
  topic: string
  key?: string
}

/** The options of `client.exchange`. */
export interface ExchangeOptions {
  /** `'direct'` matches keys exactly, `'topic'` by patterns with `*` and `#`, and `'fanout'` sends everything everywhere. */
  type: 'direct' | 'fanout' | 'topic'
  bindings: readonly Binding[]
  /** What to do with a message that matches no binding. Default `'reject'`, with UNROUTABLE. */
  whenUnroutable?: 'reject' | 'drop'
}

/** A record that names a routing key in place of a topic. `key` still decides its partition. */
export interface RoutedMessage<K = Bytes, V = Bytes>
  extends Omit<ProducerRecord<K, V>, 'topic' | 'partition'> {
  /** Travels in the `tidemark.routing-key` header. Only a fan-out exchange can do without. */
  routingKey?: string
}

/** Routes each message to the topics that are bound to its routing key. The routing happens in this process. */
export interface Exchange {
  /** The topics that a routing key leads to, each once. */
  route(routingKey?: string): string[]
  /** Sends one copy to each topic. If only some are stored, the `SendManyError` has the results in the order of `route`. */
  publish(message: RoutedMessage, options?: CallOptions): Promise<Receipt[]>
  /** Sends through your own producer, or through a transaction, which makes the copies atomic. */
  publish<K, V>(
    message: RoutedMessage<K, V>,
    options: CallOptions & { via: RecordSink<K, V> },
  ): Promise<Receipt[]>
}

const ROUTING_KEY_HEADER = 'tidemark.routing-key'

const schema = v.strictObject({
  type: v.picklist(['direct', 'fanout', 'topic']),
  bindings: v.array(v.strictObject({ topic: v.string(), key: v.optional(v.string()) })),
  whenUnroutable: v.optional(v.picklist(['reject', 'drop'])),
})

export function createExchange(defaultSink: () => RecordSink, options: ExchangeOptions): Exchange {
  checkOptions('exchange', schema, options)
  const { type, whenUnroutable = 'reject' } = options
  const bindings = options.bindings.map((binding, index) => compile(type, binding, `bindings.${index}.key`))

  function route(routingKey?: string): string[] {
    if (typeof routingKey !== 'string' && !(type === 'fanout' && routingKey === undefined))
      throw invalidArgument(`A message for a ${type} exchange needs a string as its "routingKey"`)
    const words = wordsOf(routingKey ?? '')
    const matched = bindings.filter(({ key, pattern }) =>
      type === 'direct' ? key === routingKey : matchesPattern(pattern, words),
    )
    return [...new Set(matched.map(({ topic }) => topic))]
  }

  async function publish(
    message: RoutedMessage,
    call: CallOptions & { via?: RecordSink } = {},
  ): Promise<Receipt[]> {
    checkIsRecord(message ?? {})
    const { routingKey, key, value, headers: given, timestampMs } = message ?? {}
    const topics = route(routingKey)
    if (topics.length === 0) {
      if (whenUnroutable === 'drop') return []
      throw new KafkaError(
        'UNROUTABLE',
        `No binding of this ${type} exchange matches the routing key ${JSON.stringify(routingKey ?? '')}`,
      )
    }
    const headers = headerList(topics[0] as string, given).filter(
      (header) => header?.key !== ROUTING_KEY_HEADER,
    )
    if (routingKey !== undefined) headers.push({ key: ROUTING_KEY_HEADER, value: routingKey })
    const copies = topics.map((topic) => ({ topic, key, value, headers, timestampMs }))
    return (call.via ?? defaultSink()).sendMany(copies, { signal: call.signal })
  }

  return { route, publish }
}

function compile(
  type: ExchangeOptions['type'],
  { topic, key }: Binding,
  path: string,
): Binding & { pattern: string[] } {
  checkTopicName(topic)
  if ((key === undefined) !== (type === 'fanout'))
    throw invalidOption(
      'exchange',
      `option "${path}" ${type === 'fanout' ? 'has no meaning in a fanout exchange' : 'must be given'}`,
    )
  const pattern = wordsOf(key ?? '#')
  if (type === 'topic' && pattern.some((word) => word.length > 1 && /[*#]/.test(word)))
    throw invalidOption('exchange', `option "${path}" may use * and # only as whole words between dots`)
  return { topic, key, pattern }
}
