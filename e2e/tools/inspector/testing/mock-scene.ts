import type { Admin, Position } from '@tidemark/client'
import { type MockCluster, type MockClusterOptions, startMockCluster } from '@tidemark/mock-broker'
import { silentLogger } from '@tidemark/shared'
import { onTestFinished } from 'vitest'
import type { Inspector, InspectorOptions } from '../../../../packages/cli/src/inspector/start-inspector.ts'
import { clientFor } from '../../../support/clients.ts'
import type { Stage } from './scene.ts'

interface MockScene {
  mock: MockCluster
  inspector: Inspector
  admin: Admin
  /** To `orders-0`, unless `rest` says otherwise. */
  commit(groupId: string, nextOffset: bigint, rest?: Partial<Position>): Promise<void>
  append(count: number, partition?: number): Promise<unknown>
}

/** Gives a function that starts a mock and its inspector, for one test. */
export function mockScene(inspect: Stage['inspect']) {
  return async (
    topics: MockClusterOptions['topics'] = { orders: 1 },
    options: Partial<InspectorOptions> = {},
    cluster: MockClusterOptions = {},
  ): Promise<MockScene> => {
    const mock = await startMockCluster({ topics, logger: silentLogger, ...cluster })
    onTestFinished(() => mock.close())
    const { brokers } = mock
    const inspector = await inspect({ connection: { brokers, requestTimeoutMs: 2000 }, mock, ...options })
    const { admin } = clientFor(brokers)
    return {
      mock,
      inspector,
      admin,
      commit: (groupId, nextOffset, rest = {}) =>
        admin.setOffsets(groupId, [{ topic: 'orders', partition: 0, nextOffset, ...rest }]),
      append: (count, partition = 0) => mock.append('orders', Array(count).fill({ partition, value: 'v' })),
    }
  }
}
