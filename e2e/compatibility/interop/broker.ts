import { inject, onTestFinished } from 'vitest'
import { kafkaBrokers } from '../../support/kafka/index.ts'

/** A three-node mock for this test; or real Kafka, which shows that a scenario asks for the right thing. */
export async function brokersUnderTest(): Promise<readonly string[]> {
  if (inject('kafkaBrokers')) return kafkaBrokers()
  const { startMockCluster } = await import('@tidemark/mock-broker')
  const cluster = await startMockCluster({ nodes: 3 })
  onTestFinished(() => cluster.close())
  return cluster.brokers
}
