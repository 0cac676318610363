import { formatReport, runClientConformance } from '@tidemark/conformance'
import { expect, test } from 'vitest'
import { COMMAND_ADAPTERS } from '../client-conformance/command-adapters.ts'
import { brokersUnderTest } from './broker.ts'

// A seek, a commit and a producer. `pnpm conformance-results` runs every case.
const only = ['CLIENT-13', 'F8', 'F2']

test.for(Object.keys(COMMAND_ADAPTERS))(
  'the conformance suite drives the %s adapter',
  { timeout: 600_000 },
  async (name) => {
    const report = await runClientConformance(await COMMAND_ADAPTERS[name](), {
      brokers: await brokersUnderTest(),
      only,
    })
    expect(
      report.results.map(({ status }) => status),
      formatReport(report),
    ).toEqual(only.map(() => 'passed'))
  },
)
