import { afterAll, beforeAll } from 'vitest'
import {
  describeOwnKafka,
  KAFKA_3_VERSION,
  type KafkaCluster,
  SHORT_TIMERS,
  startKafka,
} from '../../support/kafka/index.ts'
import { timeOutCase, transactionCases } from './testing/transaction-cases.ts'

describeOwnKafka('transactions on Kafka 3.9, where the client enrols each partition', () => {
  let kafka: KafkaCluster
  beforeAll(async () => {
    kafka = await startKafka({ version: KAFKA_3_VERSION, config: SHORT_TIMERS })
  })
  afterAll(() => kafka?.[Symbol.asyncDispose]())

  timeOutCase(() => kafka.brokers)
  transactionCases({
    get brokers() {
      return kafka.brokers
    },
  })
})
