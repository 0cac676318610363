import { runConformance } from '@tidemark/conformance'
import { expect, test } from 'vitest'
import { startMockTarget } from './mock-target.ts'
import { AUTHORIZATION_FAULTS } from './testing/authorization-faults.ts'
import { BROKER_FAULTS } from './testing/broker-faults.ts'
import { SHARE_FAULTS } from './testing/share-faults.ts'
import { tamperingRuntime } from './testing/tampering.ts'

const FAULTS = [...BROKER_FAULTS, ...SHARE_FAULTS, ...AUTHORIZATION_FAULTS]

test.for(FAULTS)('a broker that %s fails %s', async ([, id, check, stage]) => {
  const fault = stage()
  await using target = await startMockTarget({ runtime: tamperingRuntime(fault) })
  const controls = fault.controls?.(target.options.controls) ?? target.options.controls
  const { results } = await runConformance({ ...target.options, controls, only: [id] })
  expect(results).toMatchObject([
    { id, status: 'failed', reason: expect.stringMatching(check), actual: expect.any(String) },
  ])
})

test('decoding and encoding every message again, unchanged, fails none of those cases', async () => {
  const unchanged = new Proxy({}, { get: () => () => {} })
  await using target = await startMockTarget({
    runtime: tamperingRuntime({ request: unchanged, response: unchanged }),
  })
  const { results } = await runConformance({ ...target.options, only: FAULTS.map(([, id]) => id) })
  expect(results.filter(({ status }) => status !== 'passed')).toEqual([])
})
