import { describeEachBroker } from '../../support/kafka/index.ts'
import { testScenarios } from './scenarios.ts'
import { tidemarkDriver } from './tidemark-driver.ts'

describeEachBroker('Tidemark', (target) => testScenarios(() => tidemarkDriver(target.brokers)))
