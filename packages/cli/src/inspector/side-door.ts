// Lets the inspector reach a mock in its own process without a socket. The mock's advertised address may
// work only outside a container, and its TLS, SASL or ACLs may ask for what this process does not have.
import type { MockCluster, MockClusterOptions } from '@tidemark/mock-broker'
import { MemoryNetwork, type Runtime, systemRuntime } from '@tidemark/shared'
import { type Inspector, type InspectorOptions, startInspector } from './start-inspector.ts'

/** No machine has this name. */
const HOST = 'inspector.invalid'

export interface SideDoor {
  /** Adds to a cluster's options a trusted listener that exists only in memory. */
  open(options: MockClusterOptions): MockClusterOptions
  /** Starts an inspector that reaches that cluster through it. */
  inspect(mock: MockCluster, options: Omit<InspectorOptions, 'connection' | 'mock'>): Promise<Inspector>
}

export function sideDoor(listener: string): SideDoor {
  const { transport: sockets, clock } = systemRuntime
  const memory = new MemoryNetwork(clock, () => 0)
  const runtime: Runtime = {
    ...systemRuntime,
    transport: {
      listen: (address, ...rest) => (address.host === HOST ? memory : sockets).listen(address, ...rest),
      connect: (...call) => memory.connect(...call),
    },
  }
  return {
    open: (options) => ({
      ...options,
      runtime,
      listeners: { ...options.listeners, [listener]: { host: HOST, port: 1, trusted: true } },
    }),
    inspect: (mock, options) =>
      startInspector({ ...options, mock, connection: { brokers: mock.listeners[listener] ?? [], runtime } }),
  }
}
