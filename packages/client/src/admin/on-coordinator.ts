import type { CallOptions } from '../async/signals.ts'
import type { Cluster } from '../cluster/cluster.ts'
import type { Broker } from '../cluster/metadata-cache.ts'

/** Repeats `call` on the group's coordinator, wherever that moves, while it throws retriable errors. */
export function onCoordinator<T>(
  cluster: Cluster,
  groupId: string,
  action: string,
  call: (broker: Broker, signal: AbortSignal) => Promise<T>,
  { signal }: CallOptions,
): Promise<T> {
  return cluster.retry(
    action,
    (signal) => cluster.coordinators.use('group', groupId, (broker) => call(broker, signal), { signal }),
    { signal },
  )
}
