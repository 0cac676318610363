export { type KafkaCluster, type KafkaNode, type KafkaOptions, startKafka } from './cluster.ts'
export { KAFKA_3_VERSION, KAFKA_VERSION, kafkaClasspath, OLDEST_KAFKA_VERSION } from './jars.ts'
export { type JavaOptions, type JavaProcess, type JavaResult, runJava, spawnJava } from './java.ts'
export { type BrokerConfig, SHORT_TIMERS } from './settings.ts'
export {
  type BrokerTarget,
  describeEachBroker,
  describeJava,
  describeKafka,
  describeOwnKafka,
  kafkaBrokers,
  uniqueName,
} from './suites.ts'
