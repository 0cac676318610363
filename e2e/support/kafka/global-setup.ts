import type { TestProject } from 'vitest/node'
import { startKafka } from './cluster.ts'
import { hasCoordinators, waitUntil } from './readiness.ts'
import { SHORT_TIMERS } from './settings.ts'
import { kafkaSource } from './source.ts'

/** Provides the broker that every `*.kafka.test.ts` file of a run shares. */
export default async function provideSharedBroker(
  project: TestProject,
): Promise<(() => Promise<void>) | undefined> {
  const source = kafkaSource()
  if (source.kind === 'none') {
    const warn = (): void =>
      console.warn(`\n*** Every test against real Kafka is SKIPPED: ${source.reason}. ***\n`)
    warn()
    return async () => warn()
  }
  if (source.kind === 'running') {
    project.provide('kafkaBrokers', source.brokers)
    return undefined
  }
  const kafka = await startKafka({ config: SHORT_TIMERS })
  await waitUntil('the coordinators', () => hasCoordinators(kafka.node(1).address))
  project.provide('kafkaBrokers', kafka.brokers)
  return kafka.close
}
