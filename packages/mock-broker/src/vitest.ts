import { checkOptions } from '@tidemark/shared'
import * as v from 'valibot'
import { test as base, type TestAPI, type TestContext } from 'vitest'
import { type MockCluster, type MockClusterOptions, startMockCluster } from './index.ts'

/** The options of `mockClusterFixture`. */
export interface MockClusterFixtureOptions extends MockClusterOptions {
  /** Whether a suspicious commit fails the test; true by default. */
  failOnFindings?: boolean
}

/** What `test.extend` takes as the definition of a fixture. */
export type MockClusterFixture = (
  context: Pick<TestContext, 'onTestFinished'>,
  use: (cluster: MockCluster) => Promise<void>,
) => Promise<void>

const ownSchema = v.object({ failOnFindings: v.optional(v.boolean()) })

/** A Vitest fixture that starts a cluster for each test that names it, and closes it afterwards. */
export function mockClusterFixture(options: MockClusterFixtureOptions = {}): MockClusterFixture {
  checkOptions('mockClusterFixture', ownSchema, options)
  const { failOnFindings = true, ...clusterOptions } = options
  return async ({ onTestFinished }, use) => {
    const cluster = await startMockCluster(clusterOptions)
    // An error thrown from the fixture itself would keep Vitest from tearing down the test's other fixtures.
    if (failOnFindings) onTestFinished(() => cluster.assertNoFindings())
    try {
      await use(cluster)
    } finally {
      await cluster.close()
    }
  }
}

/** Vitest's `test`, with a fresh one-node `cluster` in its context. */
export const test: TestAPI<{ cluster: MockCluster }> = base.extend<{ cluster: MockCluster }>({
  cluster: mockClusterFixture(),
})
