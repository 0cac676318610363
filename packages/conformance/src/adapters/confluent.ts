import type { ClientAdapter } from './client-adapter.ts'
import { given, loadClient } from './client-package.ts'
import { adaptConsumer, adaptProducer, type KafkajsConsumer, type KafkajsProducer } from './kafkajs-api.ts'

interface Kafka {
  consumer(options: object): KafkajsConsumer
  producer(options: object): KafkajsProducer
}

interface Library {
  KafkaJS: { Kafka: new (options: object) => Kafka; ErrorCodes: { ERR__REVOKE_PARTITIONS: number } }
}

/** The client's promise API, configured by librdkafka's property names. */
export function confluentAdapter(): ClientAdapter {
  const { library, label } = loadClient<Library>('@confluentinc/kafka-javascript')
  const { Kafka, ErrorCodes } = library.KafkaJS
  const connectTo = (brokers: string[]): Kafka => new Kafka({ 'bootstrap.servers': brokers.join(',') })
  return {
    name: label,
    features: [
      'commit',
      'seek',
      'pause',
      'concurrency',
      'revoke-callback',
      'loss-report',
      'processing-deadline',
      'static-membership',
      'consumer-protocol',
      'producer',
    ],
    consumer(settings, program) {
      const isClassic = settings.protocol === undefined
      const consumer = connectTo(settings.brokers).consumer(
        given({
          'group.id': settings.groupId,
          'group.protocol': settings.protocol,
          'group.instance.id': settings.instanceId,
          'auto.offset.reset': settings.startFrom,
          'enable.auto.commit': settings.autoCommit,
          'auto.commit.interval.ms': settings.commitIntervalMs,
          'isolation.level': settings.isolation,
          'session.timeout.ms': isClassic ? settings.sessionTimeoutMs : undefined,
          'heartbeat.interval.ms': isClassic ? settings.heartbeatIntervalMs : undefined,
          'max.poll.interval.ms': settings.maxPollIntervalMs ?? settings.rebalanceTimeoutMs,
          'fetch.wait.max.ms': settings.fetchMaxWaitMs,
          async rebalance_cb({ code }: { code: number }, _: unknown, state: { assignmentLost(): boolean }) {
            if (code !== ErrorCodes.ERR__REVOKE_PARTITIONS) return
            if (state.assignmentLost()) program.onLost()
            else await program.onRevoked()
          },
        }),
      )
      const run = given({ partitionsConsumedConcurrently: settings.concurrency })
      return adaptConsumer(consumer, program, { topic: settings.topic, run })
    },
    producer: ({ brokers, idempotent }) =>
      adaptProducer(connectTo(brokers).producer(given({ 'enable.idempotence': idempotent }))),
  }
}
