// Lets the inspector reach a mock in its own process without a socket. The mock's advertised address may
// work only outside a container, and its TLS may ask for a certificate that this process does not have.
import type { SaslOptions } from '@tidemark/client'
import type { MockCluster, MockClusterOptions } from '@tidemark/mock-broker'
import {
  type Address,
  formatAddress,
  type Listener,
  MemoryNetwork,
  type Runtime,
  systemRuntime,
} from '@tidemark/shared'
import { type Inspector, type InspectorOptions, startInspector } from './start-inspector.ts'

export interface SideDoor {
  /** For `startMockCluster`: each node listens on its socket as usual, and in memory too. */
  readonly runtime: Runtime
  /** Starts an inspector that reaches that cluster through memory. */
  inspect(
    mock: MockCluster,
    sasl: MockClusterOptions['sasl'],
    options: Omit<InspectorOptions, 'connection' | 'mock'>,
  ): Promise<Inspector>
}

export function sideDoor(): SideDoor {
  const { transport: sockets, clock } = systemRuntime
  const memory = new MemoryNetwork(clock, () => 0)
  const doorOf = (node: number): Address => ({ host: 'node', port: node + 1 })
  /** Nodes first listen in the order of their ids, and again on the same port after a restart. */
  const nodeByPort = new Map<number, number>()
  let nodes = 0

  const listen: Runtime['transport']['listen'] = async (address, options, accept): Promise<Listener> => {
    const node = nodeByPort.get(address.port) ?? nodes++
    const socket = await sockets.listen(address, options, accept)
    nodeByPort.set(socket.address.port, node)
    const door = await memory.listen(doorOf(node), options, accept)
    return {
      address: socket.address,
      close: async () => void (await Promise.all([socket.close(), door.close()])),
    }
  }
  const runtimeWith = (connect: Runtime['transport']['connect']): Runtime => ({
    ...systemRuntime,
    transport: { listen, connect },
  })

  return {
    runtime: runtimeWith(sockets.connect.bind(sockets)),
    inspect(mock, sasl, options): Promise<Inspector> {
      const { brokers } = mock
      const runtime = runtimeWith((address, limits, events) =>
        memory.connect(doorOf(brokers.indexOf(formatAddress(address))), limits, events),
      )
      return startInspector({
        ...options,
        mock,
        connection: { brokers, runtime, sasl: sasl && loginFor(sasl) },
      })
    },
  }
}

/** The mock has no ACLs, so any of its users will do. */
function loginFor({ users = {}, tokens, mechanisms }: NonNullable<MockClusterOptions['sasl']>): SaslOptions {
  const [username, password] = Object.entries(users)[0] ?? []
  const mechanism = (mechanisms ?? ['PLAIN']).find((name) => name !== 'OAUTHBEARER')
  if (mechanism && username && password) return { mechanism, username, password }
  return { mechanism: 'OAUTHBEARER', token: () => (Array.isArray(tokens) ? tokens[0] : unsignedJwt()) }
}

function unsignedJwt(): string {
  const part = (value: object): string => Buffer.from(JSON.stringify(value)).toString('base64url')
  // It must outlast jumps of the mock's clock, so it expires at the end of the year 9999.
  return `${part({ alg: 'none' })}.${part({ sub: 'tidemark-inspector', exp: 253_402_300_799 })}.`
}
