import { type MockCluster, type MockClusterOptions, startMockCluster } from '@tidemark/mock-broker'
import { silentLogger, type VirtualRuntime, virtualRuntime } from '@tidemark/shared'
import { expect, onTestFinished } from 'vitest'
import { type Client, type ClientOptions, createClient } from '../index.ts'

export interface VirtualMock {
  readonly runtime: VirtualRuntime
  readonly mock: MockCluster
  /** The warnings and errors of its clients. */
  readonly logs: string[]
  newClient(options?: Partial<ClientOptions>): Client
}

/** A mock cluster on a virtual clock. It and its clients close with the test, and may leave no timer behind. */
export async function virtualMock(options: MockClusterOptions, seed = 1): Promise<VirtualMock> {
  const runtime = (options.runtime as VirtualRuntime | undefined) ?? virtualRuntime(seed)
  const { clock } = runtime
  // Tests stop nodes, and wait for sessions to end.
  const config = {
    'default.replication.factor': options.nodes ?? 1,
    'group.min.session.timeout.ms': 1,
    ...options.config,
  }
  const mock = await clock.run(startMockCluster({ runtime, logger: silentLogger, ...options, config }))
  const logs: string[] = []
  const log = (_fields: object, message: string): void => void logs.push(message)
  const logger = { ...silentLogger, warn: log, error: log }
  const clients: Client[] = []
  onTestFinished(async () => {
    await clock.run(Promise.all(clients.map((client) => client.close())), 60_000)
    await clock.run(mock.close())
    await clock.advance(50)
    expect(clock.pendingTimers).toBe(0)
  })
  function newClient(clientOptions: Partial<ClientOptions> = {}): Client {
    const client = createClient({ brokers: mock.brokers, runtime, logger, ...clientOptions })
    clients.push(client)
    return client
  }
  return { runtime, mock, logs, newClient }
}
