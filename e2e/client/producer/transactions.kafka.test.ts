import { describeEachBroker, describeKafka, kafkaBrokers } from '../../support/kafka/index.ts'
import { timeOutCase, transactionCases } from './testing/transaction-cases.ts'

describeEachBroker('transactions', transactionCases)
describeKafka('transaction time-outs', () => timeOutCase(kafkaBrokers))
