import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { ROOT } from '../../e2e/support/toolchains.ts'
import type { Result } from '../harness/contest.ts'
import { SCENARIOS } from '../scenarios/index.ts'
import { rateChart } from './chart.ts'
import { scenarioTable, targetTable } from './tables.ts'
import { judgeTargets } from './targets.ts'

const CHARTED = ['produce', 'send', 'consume', 'consume-batches']

/** Replaces what stands between `<!-- name -->` and `<!-- /name -->`. */
export function replaceSection(page: string, name: string, content: string): string {
  const [opening, closing] = [`<!-- ${name} -->`, `<!-- /${name} -->`]
  const [start, end] = [page.indexOf(opening), page.indexOf(closing)]
  if (start < 0 || end < start) throw new Error(`The page has no section from ${opening} to ${closing}`)
  return `${page.slice(0, start)}${opening}\n\n${content}\n\n${page.slice(end)}`
}

function unpadded(page: string): string {
  return page.replace(/ {2,}\|/g, ' |').replace(/\| -{4,}/g, '| ---')
}

/** Rewrites the figures of docs/performance.md and its chart, and leaves the prose around them. */
export function publish(results: readonly Result[], setting: string): void {
  const verdicts = judgeTargets(results)
  const met = verdicts.filter((verdict) => verdict.met).length
  const details = SCENARIOS.map((scenario) => {
    const own = results.filter((result) => result.scenario === scenario.id)
    return `### ${scenario.title} (\`${scenario.id}\`)\n\n${scenarioTable(scenario, own)}`
  })
  const file = join(ROOT, 'docs/performance.md')
  const targets = `${setting}\n\n${met} of the ${verdicts.length} measurements meet their target.\n\n${targetTable(verdicts)}`
  const page = replaceSection(readFileSync(file, 'utf8'), 'targets', targets)
  writeFileSync(file, unpadded(replaceSection(page, 'figures', details.join('\n\n'))))
  writeFileSync(
    join(ROOT, 'docs/performance.svg'),
    rateChart(
      'Records a second on Apache Kafka, 100-byte values',
      SCENARIOS.filter(({ id }) => CHARTED.includes(id)),
      results.filter(({ broker }) => broker === 'kafka'),
    ),
  )
}
