import { parseArgs } from 'node:util'
import { messageOf } from '@tidemark/shared'
import { loadSimulation } from './bundle.ts'
import { describeFailure, Totals } from './report.ts'

const USAGE = `Usage: pnpm simulate [--seeds N] [--from S]   run N seeds (1000), starting at S (1)
       pnpm simulate --seed S                 replay one seed and print its trace`
const MAX_SEED = 2 ** 32 - 1

function parse(): { from: number; seeds: number; replay: boolean } {
  const option = { type: 'string' } as const
  const { values } = parseArgs({ options: { seeds: option, from: option, seed: option } })
  const whole = (name: keyof typeof values, least: number, fallback: number): number => {
    const text = values[name] ?? String(fallback)
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= MAX_SEED) return Number(text)
    throw new Error(`--${name} must be a whole number from ${least} to ${MAX_SEED}`)
  }
  if (values.seed === undefined)
    return { from: whole('from', 0, 1), seeds: whole('seeds', 1, 1000), replay: false }
  if (Object.keys(values).length > 1) throw new Error('--seed goes with no other option')
  return { from: whole('seed', 0, 1), seeds: 1, replay: true }
}

async function run({ from, seeds, replay }: ReturnType<typeof parse>): Promise<number> {
  const simulate = await loadSimulation()
  const totals = new Totals()
  const startedAt = performance.now()
  const cpuBefore = process.cpuUsage()
  let failed = 0
  for (let done = 1; done <= seeds; done++) {
    const outcome = await simulate(from + done - 1)
    totals.add(outcome)
    if (replay) console.log([JSON.stringify(outcome.scenario), ...outcome.trace, outcome.digest].join('\n'))
    if (outcome.violations.length > 0) {
      failed++
      console.log(describeFailure(outcome))
    }
    if (done % 250 === 0 && done < seeds) console.log(`${done} of ${seeds} seeds, ${failed} failed`)
  }
  const { user, system } = process.cpuUsage(cpuBefore)
  const each = (ms: number): string => (ms / seeds).toFixed(1)
  if (!replay) console.log(String(totals))
  console.log(
    `Seeds ${from} to ${from + seeds - 1}: ${seeds - failed} passed, ${failed} failed; ` +
      `${each(performance.now() - startedAt)} ms a seed, ${each((user + system) / 1000)} ms of CPU`,
  )
  return failed === 0 ? 0 : 1
}

let options: ReturnType<typeof parse>
try {
  options = parse()
} catch (error) {
  console.error(`${messageOf(error)}\n${USAGE}`)
  process.exit(2)
}
process.exitCode = await run(options)
