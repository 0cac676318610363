import { CONFORMANCE_BROKER_CONFIG, type ConformanceOptions } from '@tidemark/conformance'
import { KAFKA_VERSION, startKafka } from '../../support/kafka/index.ts'
import { kafkaControls } from './kafka-controls.ts'

/** A new cluster of real Kafka on which every case can run. */
export async function startKafkaTarget(
  version: string = KAFKA_VERSION,
): Promise<AsyncDisposable & { options: ConformanceOptions }> {
  // Otherwise the controller could move a leader in the middle of a case.
  const kafka = await startKafka({
    version,
    nodes: 3,
    config: { ...CONFORMANCE_BROKER_CONFIG, 'auto.leader.rebalance.enable': false },
  })
  return {
    options: { name: `Apache Kafka ${version}`, brokers: kafka.brokers, controls: kafkaControls(kafka) },
    [Symbol.asyncDispose]: kafka.close,
  }
}
