import type { MockClusterOptions } from '@tidemark/mock-broker'
import type { KafkaError } from '@tidemark/shared'
import { virtualMock } from '../../testing/virtual-mock.ts'
import type { ClientOptions } from '../client-options.ts'

/** A mock cluster and a client on one virtual clock. Both close with the test. */
export async function virtualCluster(
  mockOptions: MockClusterOptions = {},
  clientOptions: Partial<ClientOptions> = {},
  seed = 1,
) {
  const { runtime, mock, newClient } = await virtualMock({ topics: { orders: 1 }, ...mockOptions }, seed)
  const { clock } = runtime
  const client = newClient(clientOptions)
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
