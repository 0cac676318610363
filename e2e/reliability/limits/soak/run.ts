// `pnpm soak [backlog] [churn] [idle] [--minutes N]`: measures the built client's memory, handles and idle CPU.
import { parseArgs } from 'node:util'
import { backlog } from './backlog.ts'
import { churn } from './churn.ts'
import { idle } from './idle.ts'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { minutes: { type: 'string', default: '10' } },
})
const minutes = Number(values.minutes)
if (!(minutes >= 1)) throw new Error('--minutes must be a number of at least 1')

const parts = new Map([
  ['idle', idle],
  ['backlog', backlog],
  ['churn', (): Promise<string[]> => churn(minutes)],
])
const unknown = positionals.find((name) => !parts.has(name))
if (unknown !== undefined) throw new Error(`"${unknown}" is not one of ${[...parts.keys()].join(', ')}`)

for (const [name, run] of parts) {
  if (positionals.length > 0 && !positionals.includes(name)) continue
  console.log(`\n${name}`)
  const problems = await run()
  console.log(problems.length === 0 ? 'PASSED' : `FAILED\n- ${problems.join('\n- ')}`)
  if (problems.length > 0) process.exitCode = 1
}
