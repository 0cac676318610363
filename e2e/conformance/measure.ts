// Runs the broker suite against one target and prints the report, with each failure in full.
// Usage: tsx e2e/conformance/measure.ts TARGET [CASE_OR_GROUP...]
import { formatReport, formatResult, runConformance } from '@tidemark/conformance'
import { TARGETS } from './measured-brokers.ts'

const [name = '', ...only] = process.argv.slice(2)
const start = TARGETS[name]
if (!start) throw new Error(`Name a target: ${Object.keys(TARGETS).join(', ')}`)
await using target = await start()
const report = await runConformance({
  ...target.options,
  only: only.length > 0 ? only : undefined,
  onProgress: ({ result, finished, total }) => console.error(`${finished}/${total} ${formatResult(result)}`),
})
process.stdout.write(formatReport(report))
