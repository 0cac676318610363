import { afterAll, beforeAll, expect, test } from 'vitest'
import { clientFor, newTopic } from '../../support/clients.ts'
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

  test('a share consumer says which release it needs', async () => {
    const client = clientFor(kafka.brokers)
    const options = { groupId: 'queue', topics: [await newTopic(client)], onRecord() {} }
    await expect(client.shareConsumer(options)).rejects.toThrow('share groups need Kafka 4.2 or later')
  })
})
