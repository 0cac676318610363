import { spawnSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'
import { registerConformance } from '@tidemark/conformance'
import { startMockCluster } from '@tidemark/mock-broker'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { startMockTarget } from './mock-target.ts'

describe('under Vitest', () => {
  let target: Awaited<ReturnType<typeof startMockTarget>>
  beforeAll(async () => {
    target = await startMockTarget()
  })
  afterAll(() => target[Symbol.asyncDispose]())
  registerConformance(test, () => target.options, { only: ['FETCH-02', 'STORE-01'] })
})

test('under node:test, passes, failures and skips are reported as such', () => {
  const program = fileURLToPath(new URL('./testing/node-test-registration.ts', import.meta.url))
  const { stdout } = spawnSync(process.execPath, ['--import', 'tsx', '--test-reporter=tap', program], {
    encoding: 'utf8',
  })
  expect(stdout).toMatch(/^not ok \d - COMMIT-01/m)
  expect(stdout).toContain("Actual:   'UNKNOWN_SERVER_ERROR'")
  expect(stdout).toMatch(/^ok \d - FETCH-02 [^#]*$/m)
  expect(stdout).toMatch(/^ok \d - STORE-13 .* # SKIP needs the moveCoordinator control/m)
})

test('under a runner that passes no context, as Jest does, a skip cannot pass', async () => {
  await using cluster = await startMockCluster()
  const bodies = []
  registerConformance((_, body) => bodies.push(body), { brokers: cluster.brokers, only: ['STORE-13'] })
  // Jest waits for a `done` callback if the body declares a parameter.
  expect(bodies.map(({ length }) => length)).toEqual([0])
  await expect(bodies[0]()).rejects.toThrow(/cannot run: needs the moveCoordinator control.*"except"/)
})
