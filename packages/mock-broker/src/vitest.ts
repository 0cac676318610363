// Imported by the package's name, so that this entry and the main one share their classes.

import { type MockCluster, type MockClusterOptions, startMockCluster } from '@tidemark/mock-broker'
import { checkOptions } from '@tidemark/shared'
import * as v from 'valibot'
import { test as base, type TestAPI } from 'vitest'

export interface MockClusterFixtureOptions extends MockClusterOptions {
  /** Whether a suspicious commit fails the test; true by default. */
  failOnFindings?: boolean
}

/** What `test.extend` takes as the definition of a fixture. */
export type MockClusterFixture = (
  context: object,
  use: (cluster: MockCluster) => Promise<void>,
) => Promise<void>

const ownSchema = v.object({ failOnFindings: v.optional(v.boolean()) })

/** A Vitest fixture that starts a cluster for each test that names it, and closes it afterwards. */
export function mockClusterFixture(options: MockClusterFixtureOptions = {}): MockClusterFixture {
  checkOptions('mockClusterFixture', ownSchema, options)
  const { failOnFindings = true, ...clusterOptions } = options
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern.
  return async ({}, use) => {
    const cluster = await startMockCluster(clusterOptions)
    try {
      await use(cluster)
    } finally {
      await cluster.close()
    }
    if (failOnFindings) cluster.assertNoFindings()
  }
}

/** Vitest's `test`, with a fresh one-node `cluster` in its context. */
export const test: TestAPI<{ cluster: MockCluster }> = base.extend<{ cluster: MockCluster }>({
  cluster: mockClusterFixture(),
})
