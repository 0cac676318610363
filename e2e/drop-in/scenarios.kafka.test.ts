import * as dropIn from '@tidemark/kafkajs'
import { kafkajsDriver } from '../cross-check/kafkajs-driver.ts'
import { testScenarios } from '../cross-check/scenarios.ts'
import { describeEachBroker } from '../kafka/index.ts'

describeEachBroker("kafkajs's scenarios through the drop-in", (target) =>
  testScenarios(() => kafkajsDriver(dropIn, target.brokers)),
)
