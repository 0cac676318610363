import { parseArgs } from 'node:util'
import { messageOf } from '@tidemark/shared'
import { loadSimulation } from './bundle.ts'
import { describeFailure, Totals } from './report.ts'
import { GROUP_KINDS, type GroupKind } from './scenario.ts'

const USAGE = `Usage: pnpm simulate [--seeds N] [--from S]   run N seeds (1000), starting at S (1)
       pnpm simulate --seed S                 replay one seed and print its trace
       --group consumer|share                 play every seed with that kind of group`
const MAX_SEED = 2 ** 32 - 1

function parse(): { from: number; seeds: number; replay: boolean; group: GroupKind | undefined } {
  const option = { type: 'string' } as const
  const options = { seeds: option, from: option, seed: option, group: option }
  const { group: kind, ...values } = parseArgs({ options }).values
  const group = GROUP_KINDS.find((each) => each === kind)
  if (group !== kind) throw new Error(`--group must be ${GROUP_KINDS.join(' or ')}`)
  const whole = (name: keyof typeof values, least: number, fallback: number): number => {
    const text = values[name] ?? String(fallback)
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= MAX_SEED) return Number(text)
    throw new Error(`--${name} must be a whole number from ${least} to ${MAX_SEED}`)
  }
  if (values.seed === undefined)
    return { from: whole('from', 0, 1), seeds: whole('seeds', 1, 1000), replay: false, group }
  if (Object.keys(values).length > 1) throw new Error('--seed goes with no option but --group')
  return { from: whole('seed', 0, 1), seeds: 1, replay: true, group }
}

async function run({ from, seeds, replay, group }: ReturnType<typeof parse>): Promise<number> {
  const simulate = await loadSimulation()
  const totals = new Totals()
  const startedAt = performance.now()
  const cpuBefore = process.cpuUsage()
  let failed = 0
  for (let done = 1; done <= seeds; done++) {
    const outcome = await simulate(from + done - 1, group)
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
