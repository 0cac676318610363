import { parseArgs } from 'node:util'
import { startKafka } from '../../support/kafka/index.ts'
import { AUTHORIZER_CONFIG, REFERENCE_CONFIG, studyKafka } from './reference.ts'
import { EXCLUSIVE, THEMES, type ThemeName, type WalkPlan, walk } from './walk.ts'

const USAGE = `Usage: pnpm same-answers [--nodes 1] [--requests 100000] [--authorizer] [--from SEED] [--theme NAME]
       pnpm same-answers [--nodes 1] --theme NAME --seed SEED    replay one walk and print it
The themes are ${Object.keys(THEMES).join(', ')}.
--brokers names nodes 1 and up of a running cluster that nothing else uses, and --patience is how many
milliseconds Kafka may lag.`
const STEPS = 200
const AT_ONCE = 10
/** How many walks of each shared theme come between two that have the cluster to themselves. */
const ROUNDS = 6

const text = { type: 'string' } as const
const { values } = parseArgs({
  options: {
    nodes: text,
    requests: text,
    from: text,
    seed: text,
    theme: text,
    brokers: text,
    patience: text,
    authorizer: { type: 'boolean' },
  },
})

function refuse(problem: string): never {
  console.error(`${problem}\n${USAGE}`)
  process.exit(2)
}

function whole(name: Exclude<keyof typeof values, 'authorizer'>, fallback: number): number {
  const given = values[name] ?? String(fallback)
  return /^[1-9]\d{0,8}$/.test(given) ? Number(given) : refuse(`--${name} must be a positive whole number`)
}

const themes = (values.theme?.split(',') ?? Object.keys(THEMES)) as ThemeName[]
if (!themes.every((theme) => Object.hasOwn(THEMES, theme))) refuse('--theme must name a theme')
const [nodes, wanted, patienceMs] = [whole('nodes', 1), whole('requests', 100_000), whole('patience', 15_000)]
let seed = whole('seed', whole('from', 1))

await using kafka =
  values.brokers === undefined
    ? await startKafka({
        nodes,
        config: { ...REFERENCE_CONFIG, ...(values.authorizer && AUTHORIZER_CONFIG) },
        heapMb: 768,
      })
    : null
const reference = await studyKafka(kafka?.brokers ?? values.brokers?.split(',') ?? [])
const counts = new Map<string, number>()
const errors = new Set<string>()
const totals = { requests: 0, walks: 0, differences: 0, passing: 0 }

/** Kafka can stall for longer than any patience, so a difference counts only if a second run has one too. */
async function run(plan: WalkPlan): Promise<void> {
  const first = await walk(reference, plan)
  const result = first.difference === null ? first : await walk(reference, plan)
  for (const [api, count] of result.counts) {
    counts.set(api, (counts.get(api) ?? 0) + count)
    totals.requests += count
  }
  for (const error of result.errors) errors.add(error)
  if (++totals.walks % 10 === 0) console.error(`${totals.requests} requests`)
  const difference = result.difference ?? first.difference
  if (difference === null) return
  totals[result.difference === null ? 'passing' : 'differences']++
  const verdict = result.difference === null ? 'only in the first of two runs' : 'DIFFERENCE'
  console.log(
    `${verdict}, --theme ${plan.theme} --seed ${plan.seed}: ${difference.summary}\n  ${difference.detail}`,
  )
}

if (values.seed !== undefined) {
  const { transcript, difference } = await walk(reference, {
    theme: themes[0] as ThemeName,
    seed,
    steps: STEPS,
    patienceMs,
  })
  console.log(
    `${transcript()}\n${difference === null ? 'No difference' : `${difference.summary}\n  ${difference.detail}`}`,
  )
  process.exitCode = difference === null ? 0 : 1
} else {
  const plan = (theme: ThemeName): WalkPlan => ({ theme, seed: seed++, steps: STEPS, patienceMs })
  const shared = themes.filter((theme) => !EXCLUSIVE.includes(theme))
  while (totals.requests < wanted) {
    const queue = Array.from({ length: ROUNDS }, () => shared)
      .flat()
      .map(plan)
    const work = async (): Promise<void> => {
      for (let next = queue.shift(); next !== undefined && totals.requests < wanted; next = queue.shift())
        await run(next)
    }
    await Promise.all(Array.from({ length: AT_ONCE }, work))
    for (const theme of themes) if (EXCLUSIVE.includes(theme)) await run(plan(theme))
  }
  console.log(
    [...counts]
      .sort()
      .map(([api, count]) => `${api} ${count}`)
      .join(', '),
  )
  console.log(
    `${totals.requests} requests to ${counts.size} APIs in ${totals.walks} walks on ${reference.brokers.length} node(s), with ${errors.size} pairs of API and error: ` +
      `${totals.differences} differences, and ${totals.passing} that did not recur`,
  )
  process.exitCode = totals.differences === 0 ? 0 : 1
}
