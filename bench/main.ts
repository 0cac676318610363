import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { canStartKafka, hasJava } from '../e2e/support/kafka/source.ts'
import { installPeer } from '../e2e/support/peers.ts'
import { node24 } from '../e2e/support/toolchains.ts'
import { Broker, ROUTES } from './harness/broker.ts'
import type { Result, Series } from './harness/contest.ts'
import { buildFranzGo } from './harness/franz-go.ts'
import { buildPrograms, CACHE, prepareBaseline } from './harness/toolchain.ts'
import type { Launcher } from './harness/worker-process.ts'
import { leftOut, type Plan, PUBLISHED, readPlan, USAGE } from './plan.ts'
import { baselineTable } from './report/baseline.ts'
import { labelOf } from './report/figures.ts'
import { publish } from './report/publish.ts'
import { serviceTables } from './report/services.ts'
import { describeSetting } from './report/setting.ts'
import { scenarioTable, targetTable } from './report/tables.ts'
import { judgeTargets } from './report/targets.ts'

async function prepare(plan: Plan): Promise<Launcher> {
  if (plan.brokers.includes('kafka') && !canStartKafka())
    throw new Error('The broker "kafka" needs Java 17 and Maven, or Docker. See e2e/support/kafka/README.md.')
  if (plan.entrants.has('java') && !hasJava()) throw new Error('The peer "java" needs Java 17 and Maven.')
  const execPath = plan.node24 ? await node24() : process.execPath
  for (const peer of ['platformatic', 'confluent'] as const)
    if (plan.entrants.has(peer)) installPeer(peer, execPath)
  if (plan.entrants.has('franz-go')) await buildFranzGo()
  await buildPrograms()
  if (plan.baseline !== undefined) prepareBaseline(plan.baseline)
  return {
    execPath,
    execArgv: plan.profile ? ['--cpu-prof', `--cpu-prof-dir=${join(CACHE, 'profiles')}`] : [],
  }
}

function secondsSince(startedAt: number): string {
  return `${Math.round((performance.now() - startedAt) / 1000)} s`
}

async function runOn(broker: Broker, plan: Plan, launcher: Launcher): Promise<Result[]> {
  const results: Result[] = []
  for (const scenario of plan.scenarios) {
    const startedAt = performance.now()
    const series = await scenario
      .run({ ...plan, broker, launcher })
      .finally(() => broker.dropTopics())
      .catch((error: Error): Series[] => [{ entrant: 'tidemark', samples: [], error: error.message }])
    const own = series.map((line) => ({ ...line, scenario: scenario.id, broker: line.broker ?? broker.name }))
    console.log(
      `\n${scenario.title} (${scenario.id}, ${secondsSince(startedAt)})\n${scenarioTable(scenario, own)}`,
    )
    for (const line of own)
      if (line.error !== undefined) console.error(`${labelOf(line)} failed: ${line.error}`)
    results.push(...own)
  }
  return results
}

async function main(plan: Plan): Promise<void> {
  const launcher = await prepare(plan)
  const setting = describeSetting(plan, launcher.execPath)
  console.log(setting)
  const startedAt = performance.now()
  const results: Result[] = []
  for (const name of plan.brokers) {
    for (const route of ROUTES) {
      const scenarios = plan.scenarios.filter(
        (it) => (it.only ?? name) === name && (it.route ?? 'direct') === route,
      )
      if (scenarios.length === 0) continue
      const broker = await Broker.start(name, launcher, route)
      results.push(...(await runOn(broker, { ...plan, scenarios }, launcher).finally(() => broker.close())))
    }
  }
  mkdirSync(CACHE, { recursive: true })
  writeFileSync(join(CACHE, 'results.json'), JSON.stringify({ setting, results }))
  const verdicts = judgeTargets(results)
  if (verdicts.length > 0) console.log(`\n${targetTable(verdicts)}`)
  if (results.some(({ scenario }) => PUBLISHED.includes(scenario))) console.log(`\n${serviceTables(results)}`)
  if (plan.baseline !== undefined) console.log(`\n${baselineTable(plan.scenarios, results)}`)
  console.log(`\nThe run took ${secondsSince(startedAt)}. Every sample is in .cache/bench/results.json.`)
  const omissions = leftOut(plan)
  if (omissions !== null) console.log(omissions)
  const failed = results.filter(({ error }) => error !== undefined)
  if (plan.publish) publish(results, setting)
  if (failed.length > 0)
    throw new Error(
      `Failed: ${failed.map((line) => `${labelOf(line)} in ${line.scenario} on ${line.broker}`).join('; ')}`,
    )
}

try {
  const plan = readPlan(process.argv.slice(2))
  if (plan === null) console.log(USAGE)
  else await main(plan)
} catch (error) {
  console.error((error as Error).message)
  process.exitCode = 1
}
