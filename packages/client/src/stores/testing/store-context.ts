import { type Position, silentLogger, systemRuntime } from '@tidemark/shared'
import type { OffsetStoreContext } from '../offset-store.ts'

export interface TestContext extends OffsetStoreContext {
  warnings: string[]
  /** Change it to recreate a topic. */
  topicIds: Record<string, string | null>
}

/** The context of group `billing`, in a cluster that has the topic `orders`. */
export function storeContext(overrides: Partial<TestContext> = {}): TestContext {
  const { warnings = [], topicIds = { orders: 'orders-1' } } = overrides
  return {
    groupId: 'billing',
    clusterId: 'cluster-1',
    topicId: (topic) => topicIds[topic] ?? null,
    readOnly: false,
    logger: { ...silentLogger, warn: (_fields, message) => void warnings.push(message) },
    runtime: systemRuntime,
    warnings,
    topicIds,
    ...overrides,
  }
}

export function orders(partition: number, nextOffset = 0n): Position {
  return { topic: 'orders', partition, nextOffset }
}
