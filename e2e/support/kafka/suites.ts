import { randomBytes } from 'node:crypto'
import { afterAll, beforeAll, describe, inject } from 'vitest'
import { describeUnless } from '../describe-unless.ts'
import { canStartKafka, hasJava, kafkaSource } from './source.ts'

declare module 'vitest' {
  interface ProvidedContext {
    kafkaBrokers: string[] | undefined
  }
}

/** The broker that a `describeEachBroker` suite runs against. */
export interface BrokerTarget {
  readonly kind: 'mock' | 'kafka'
  /** Read it inside a test or hook: the mock starts in `beforeAll`. */
  readonly brokers: string[]
}

function whyNoKafka(): string | null {
  const source = kafkaSource()
  return source.kind === 'none' ? `no real Kafka (${source.reason})` : null
}

/** The addresses of the broker that this test run shares. */
export function kafkaBrokers(): string[] {
  const brokers = inject('kafkaBrokers')
  if (brokers) return brokers
  throw new Error(
    'The shared broker serves only tests and hooks inside describeKafka, in e2e/**/*.kafka.test.ts',
  )
}

/** A topic, group or transactional id that no other test on the shared broker uses. */
export function uniqueName(prefix = 'test'): string {
  return `${prefix}-${randomBytes(6).toString('hex')}`
}

/** A suite that uses `kafkaBrokers()`. */
export function describeKafka(name: string, body: () => void): void {
  describeUnless(whyNoKafka(), name, body)
}

/** A suite that calls `startKafka`. */
export function describeOwnKafka(name: string, body: () => void): void {
  describeUnless(
    whyNoKafka() ?? (canStartKafka() ? null : 'TIDEMARK_KAFKA names a running cluster'),
    name,
    body,
  )
}

/** A suite that calls `runJava` or `spawnJava`. */
export function describeJava(name: string, body: () => void): void {
  const mustRun = kafkaSource().kind === 'jvm' || hasJava()
  describeUnless(whyNoKafka() ?? (mustRun ? null : 'Java and Maven are not installed'), name, body)
}

/** Runs one suite against a fresh mock, and again against the shared real broker. */
export function describeEachBroker(name: string, body: (target: BrokerTarget) => void): void {
  describe(`${name} (mock)`, () => {
    let cluster: { brokers: readonly string[]; close(): Promise<void> } | undefined
    beforeAll(async () => {
      const { startMockCluster } = await import('@tidemark/mock-broker')
      cluster = await startMockCluster({ config: { 'group.min.session.timeout.ms': 100 } })
    })
    afterAll(() => cluster?.close())
    body({
      kind: 'mock',
      get brokers() {
        if (!cluster) throw new Error('Read target.brokers inside a test or hook')
        return [...cluster.brokers]
      },
    })
  })
  describeKafka(`${name} (Kafka)`, () => {
    body({
      kind: 'kafka',
      get brokers() {
        return kafkaBrokers()
      },
    })
  })
}
