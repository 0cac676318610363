import * as dropIn from '@tidemark/kafkajs'
import { describeEachBroker } from '../../support/kafka/index.ts'
import { kafkajsDriver } from '../cross-check/kafkajs-driver.ts'
import { testScenarios } from '../cross-check/scenarios.ts'

describeEachBroker("kafkajs's scenarios through the drop-in", (target) =>
  testScenarios(() => kafkajsDriver(dropIn, target.brokers)),
)
