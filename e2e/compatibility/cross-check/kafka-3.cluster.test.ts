import { afterAll, beforeAll } from 'vitest'
import {
  describeOwnKafka,
  KAFKA_3_VERSION,
  type KafkaCluster,
  SHORT_TIMERS,
  startKafka,
} from '../../support/kafka/index.ts'
import { testScenarios } from './scenarios.ts'
import { tidemarkDriver } from './tidemark-driver.ts'

describeOwnKafka(`Tidemark (Kafka ${KAFKA_3_VERSION})`, () => {
  let kafka: KafkaCluster
  beforeAll(async () => {
    kafka = await startKafka({ version: KAFKA_3_VERSION, config: SHORT_TIMERS })
  })
  afterAll(() => kafka?.close())
  testScenarios(() => tidemarkDriver(kafka.brokers))
})
