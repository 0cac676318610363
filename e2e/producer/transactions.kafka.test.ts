import { describeEachBroker } from '../kafka/index.ts'
import { transactionCases } from './testing/transaction-cases.ts'

describeEachBroker('transactions', transactionCases)
