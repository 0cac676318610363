import { type Clock, systemClock } from './clock.ts'
import { MemoryNetwork } from './memory-network.ts'
import { type Random, seededRandom, systemRandom } from './random.ts'
import { tcpTransport } from './tcp-transport.ts'
import type { Transport } from './transport.ts'
import { VirtualClock } from './virtual-clock.ts'

/** Everything through which the client and the mock touch the world. */
export interface Runtime {
  readonly clock: Clock
  readonly random: Random
  readonly transport: Transport
}

export interface VirtualRuntime extends Runtime {
  readonly clock: VirtualClock
  readonly transport: MemoryNetwork
}

export const systemRuntime: Runtime = { clock: systemClock, random: systemRandom, transport: tcpTransport }

/** A world that one seed decides. Give it to a mock cluster and its clients, then drive its clock. */
export function virtualRuntime(seed = 1): VirtualRuntime {
  const clock = new VirtualClock()
  const random = seededRandom(seed)
  return { clock, random, transport: new MemoryNetwork(clock, () => 0.2 + random.next()) }
}
