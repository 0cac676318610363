import kafkajs from 'kafkajs'
import { describeEachBroker } from '../../support/kafka/index.ts'
import { kafkajsDriver } from './kafkajs-driver.ts'
import { testScenarios } from './scenarios.ts'

describeEachBroker('kafkajs', (target) => testScenarios(() => kafkajsDriver(kafkajs, target.brokers)))
