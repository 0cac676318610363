import type { Client, Producer as EngineProducer, TransactionalProducer } from '@tidemark/client'
import type { Bytes } from '@tidemark/shared'
import { type ConnectionPayloads, Instrumentation } from '../connection/instrumentation.ts'
import { type KafkaConfig, Link } from '../connection/link.ts'
import type { Logger } from '../connection/logger.ts'
import { demand } from '../errors/arguments.ts'
import { KafkaJSError } from '../errors/classes.ts'
import { PartitionCache } from './partition-cache.ts'
import { Partitioners } from './partitioners.ts'
import { createSender, type Route, type Write } from './sender.ts'
import type { Producer, ProducerConfig, Transaction } from './shapes.ts'
import { type TransactionParts, wrapTransaction } from './transaction.ts'

/** What lasts from `connect` to `disconnect`. */
interface Session {
  client: Client
  /** kafkajs picks acks and compression for each send, and the engine for each producer. */
  byRoute: Map<string, EngineProducer<Bytes, Bytes, bigint | null>>
  transactional?: TransactionalProducer
  transaction?: Transaction
}

export function createProducer(
  kafka: KafkaConfig,
  config: ProducerConfig,
  root: Logger,
  onOffsetsCommitted: TransactionParts['onOffsetsCommitted'],
): Producer {
  const { idempotent, transactionalId, allowAutoTopicCreation = true, metadataMaxAge = 30_000 } = config
  const logger = root.namespace('Producer')
  const instrumentation = new Instrumentation<'producer', ConnectionPayloads>('producer', logger)
  const link = new Link(kafka, config, logger, instrumentation)
  demand(
    !idempotent || (link.retry.retries ?? 1) >= 1,
    'An idempotent producer needs retry.retries of 1 or more',
  )
  const common = {
    partitions: new PartitionCache(link, allowAutoTopicCreation, metadataMaxAge),
    partitioner: (config.createPartitioner ?? Partitioners.DefaultPartitioner)(),
  }
  const inFlight = new Set<Promise<unknown>>()
  let session: Session | null = null
  let beginning = false
  let warned = false

  function connected(): Session {
    if (session === null) throw new KafkaJSError('The producer is disconnected')
    return session
  }

  function writerFor({ acks, compression }: Route): Write {
    demand(!idempotent || acks === -1, 'An idempotent producer needs acks: -1')
    const { client, byRoute } = connected()
    return (records) => {
      const route = `${acks} ${compression}`
      const producer =
        byRoute.get(route) ??
        client.producer({ acks, compression, idempotent, deliveryTimeoutMs: link.deadlineMs })
      byRoute.set(route, producer)
      return producer.sendMany(records)
    }
  }

  function onCompressionIgnored(): void {
    if (!warned)
      logger.warn('Messages in a transaction are sent uncompressed; "compression" has no effect there')
    warned = true
  }

  async function begin(client: Client, id: string): Promise<Transaction> {
    session ??= { client, byRoute: new Map() }
    const current = session
    current.transactional ??= client.transactionalProducer({
      transactionalId: id,
      transactionTimeoutMs: config.transactionTimeout,
    })
    const parts = { ...common, onCompressionIgnored, onOffsetsCommitted }
    current.transaction = wrapTransaction(await current.transactional.begin(), parts)
    return current.transaction
  }

  return {
    ...createSender({ ...common, inFlight, writerFor }),
    events: instrumentation.events,
    on: instrumentation.on,
    logger: () => logger,
    isIdempotent: () => idempotent ?? false,
    async connect(): Promise<void> {
      await link.connect((client) => {
        if (session?.client !== client) session = { client, byRoute: new Map() }
      })
    },
    async disconnect(): Promise<void> {
      session = null
      await Promise.all(inFlight)
      common.partitions.clear()
      await link.disconnect()
    },
    async transaction(): Promise<Transaction> {
      demand(transactionalId, 'Must provide transactional id for transactional producer')
      const idle = !beginning && !session?.transaction?.isActive()
      demand(idle, 'There is already an ongoing transaction for this producer; end it first')
      beginning = true
      try {
        return await link.use((client) => begin(client, transactionalId))
      } finally {
        beginning = false
      }
    },
  }
}
