// Measures brokers and clients, and rewrites the tables of docs/conformance-results.md. Build first.
// Usage: pnpm conformance-results [NAME...]. With no name it measures everything; a row with no report stays as it is.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import {
  type ClientConformanceOptions,
  type ConformanceReport,
  formatReport,
  formatResult,
  type Progress,
  parseReport,
  runClientConformance,
  runConformance,
} from '@tidemark/conformance'
import { installPeer, PEERS_FOLDER } from '../../support/peers.ts'
import { node24, ROOT } from '../../support/toolchains.ts'
import { TARGETS } from '../conformance/measured-brokers.ts'
import { COMMAND_ADAPTERS } from './command-adapters.ts'
import { BROKERS, CLIENTS, withTables } from './results-page.ts'
import { PROJECT, startQuietMock } from './testing/set-up.ts'

const REPORTS = join(ROOT, '.cache/conformance')
const PAGE = join(ROOT, 'docs/conformance-results.md')

function onProgress({ result, finished, total }: Progress): void {
  const why = result.status === 'failed' ? `: ${result.reason}: ${result.actual}` : ''
  console.error(`${finished}/${total} ${formatResult(result)}${why}`)
}

async function measureBroker(name: string): Promise<ConformanceReport> {
  const start = TARGETS[name]
  if (!start) throw new Error(`No broker is named ${name}`)
  await using target = await start()
  return await runConformance({ ...target.options, onProgress })
}

async function measureClient(name: string): Promise<ConformanceReport> {
  const execPath = await node24()
  const isPeer = name === 'platformatic' || name === 'confluent'
  if (isPeer) installPeer(name, execPath)
  await using cluster = await startQuietMock()
  const options: ClientConformanceOptions = {
    brokers: cluster.brokers,
    directory: isPeer ? PEERS_FOLDER : PROJECT,
    execPath,
    // Fewer than usual, so that the suite's own load is no cause of a failure.
    concurrency: 5,
    onProgress,
  }
  const adapter = (await COMMAND_ADAPTERS[name]?.()) ?? name
  const report = await runClientConformance(adapter, options)
  const only = report.results.filter(({ status }) => status === 'failed').map(({ id }) => id)
  if (only.length === 0 || name === 'tidemark') return report
  // Another project gets the benefit of the doubt: a failure counts only if it happens twice.
  const again = await runClientConformance(adapter, { ...options, only })
  return {
    ...report,
    results: report.results.map((first) => again.results.find(({ id }) => id === first.id) ?? first),
  }
}

const all = [...Object.keys(BROKERS), ...Object.keys(CLIENTS)]
const names = process.argv.length > 2 ? process.argv.slice(2) : all
const unknown = names.find((name) => !all.includes(name))
if (unknown !== undefined) throw new Error(`"${unknown}" is not one of ${all.join(', ')}`)

mkdirSync(REPORTS, { recursive: true })
const pathOf = (name: string, extension = 'json'): string => join(REPORTS, `${name}.${extension}`)
for (const name of names) {
  const report = await (name in CLIENTS ? measureClient(name) : measureBroker(name))
  writeFileSync(pathOf(name), formatReport(report, 'json'))
  writeFileSync(pathOf(name, 'txt'), formatReport(report))
}

const reportOf = (name: string): ConformanceReport | null =>
  existsSync(pathOf(name)) ? parseReport(readFileSync(pathOf(name), 'utf8')) : null
writeFileSync(PAGE, withTables(readFileSync(PAGE, 'utf8'), reportOf))
console.error(`The full reports are in ${REPORTS}`)
