import type { ClientAdapter } from './client-adapter.ts'
import { given, loadClient } from './client-package.ts'
import { adaptConsumer, adaptProducer, type KafkajsConsumer, type KafkajsProducer } from './kafkajs-api.ts'

interface Kafka {
  consumer(options: object): KafkajsConsumer & {
    on(
      event: 'consumer.crash',
      listener: (event: { payload: { error: Error; restart: boolean } }) => void,
    ): unknown
  }
  producer(options: object): KafkajsProducer
}

export function kafkajsAdapter(): ClientAdapter {
  const { library, label } = loadClient<{ Kafka: new (options: object) => Kafka }>('kafkajs')
  return {
    name: label,
    features: ['commit', 'seek', 'pause', 'concurrency', 'loss-report', 'producer'],
    consumer(settings, program) {
      const consumer = new library.Kafka({ brokers: settings.brokers }).consumer(
        given({
          groupId: settings.groupId,
          readUncommitted: settings.isolation === 'read_uncommitted',
          sessionTimeout: settings.sessionTimeoutMs,
          heartbeatInterval: settings.heartbeatIntervalMs,
          rebalanceTimeout: settings.rebalanceTimeoutMs,
          maxWaitTimeInMs: settings.fetchMaxWaitMs,
        }),
      )
      // A crash from which it restarts by itself is how kafkajs says that it is out of its group.
      consumer.on('consumer.crash', ({ payload }) =>
        payload.restart ? program.onLost() : program.onError(payload.error),
      )
      return adaptConsumer(consumer, program, {
        topic: settings.topic,
        subscribe: { fromBeginning: settings.startFrom === 'earliest' },
        run: given({
          autoCommit: settings.autoCommit,
          autoCommitInterval: settings.commitIntervalMs,
          partitionsConsumedConcurrently: settings.concurrency,
        }),
      })
    },
    producer: ({ brokers, idempotent }) =>
      adaptProducer(new library.Kafka({ brokers }).producer(given({ idempotent }))),
  }
}
