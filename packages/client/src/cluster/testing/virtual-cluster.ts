import { startMockCluster } from '@tidemark/mock-broker'
import { type KafkaError, silentLogger, virtualRuntime } from '@tidemark/shared'
import { onTestFinished } from 'vitest'
import { createClient } from '../../client.ts'
import type { ClientOptions } from '../client-options.ts'

type MockOptions = NonNullable<Parameters<typeof startMockCluster>[0]>

/** A mock cluster and a client on one virtual clock. Both close with the test. */
export async function virtualCluster(
  mockOptions: MockOptions = {},
  clientOptions: Partial<ClientOptions> = {},
  seed = 1,
) {
  const runtime = virtualRuntime(seed)
  const { clock } = runtime
  const mock = await clock.run(
    startMockCluster({ topics: { orders: 1 }, ...mockOptions, runtime, logger: silentLogger }),
  )
  const client = createClient({ brokers: mock.brokers, runtime, logger: silentLogger, ...clientOptions })
  onTestFinished(() => clock.run(client.close().then(() => mock.close())))
  return {
    runtime,
    clock,
    mock,
    client,
    run: <T>(work: Promise<T>): Promise<T> => clock.run(work),
    values: (topic = 'orders'): string[] => mock.records(topic).map((record) => String(record.value)),
    /** The error of a call that must fail, and how long it took. */
    async failure(work: Promise<unknown>): Promise<{ error: KafkaError; tookMs: number }> {
      const startedAt = clock.monotonic()
      const [outcome] = await clock.run(Promise.allSettled([work]))
      if (outcome.status === 'fulfilled') throw new Error('The call succeeded')
      return { error: outcome.reason, tookMs: clock.monotonic() - startedAt }
    },
  }
}

export function numbers(count: number): string[] {
  return Array.from({ length: count }, (_, index) => String(index))
}
