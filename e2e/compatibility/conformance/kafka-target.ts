import { CONFORMANCE_BROKER_CONFIG, type ConformanceOptions } from '@tidemark/conformance'
import { KAFKA_VERSION, startKafka } from '../../support/kafka/index.ts'
import { kafkaControls } from './kafka-controls.ts'

/** Until the ACLs are loaded only a super user is served, so the controllers log in as one. The suite stays anonymous. */
const AUTHORIZER = {
  'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
  'allow.everyone.if.no.acl.found': true,
  'super.users': 'User:node',
  'listener.security.protocol.map': 'PLAINTEXT:PLAINTEXT,CONTROLLER:SASL_PLAINTEXT',
  'sasl.mechanism.controller.protocol': 'PLAIN',
  'listener.name.controller.sasl.enabled.mechanisms': 'PLAIN',
  'listener.name.controller.plain.sasl.jaas.config':
    'org.apache.kafka.common.security.plain.PlainLoginModule required username="node" password="node" user_node="node";',
}

/** A new cluster of real Kafka on which every case can run. */
export async function startKafkaTarget(
  version: string = KAFKA_VERSION,
): Promise<AsyncDisposable & { options: ConformanceOptions }> {
  // Otherwise the controller could move a leader in the middle of a case.
  const kafka = await startKafka({
    version,
    nodes: 3,
    config: { ...CONFORMANCE_BROKER_CONFIG, ...AUTHORIZER, 'auto.leader.rebalance.enable': false },
  })
  return {
    options: {
      name: `Apache Kafka ${version}`,
      brokers: kafka.brokers,
      acls: true,
      controls: kafkaControls(kafka),
    },
    [Symbol.asyncDispose]: kafka.close,
  }
}
