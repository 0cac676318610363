import { type ConformanceReport, listClientCases, summarize } from '@tidemark/conformance'
import { escapeMarkdown, markdownTable } from '../../../packages/conformance/src/report/escape.ts'
import { KAFKA_3_VERSION, KAFKA_VERSION } from '../../support/kafka/index.ts'
import { LIBRDKAFKA_VERSION } from '../../support/peers.ts'

const STEERED = '3 nodes, suite settings, controls'

/** Each row's subject and set-up. kfake is pinned by its go.mod, and librdkafka by the Python requirements. */
export const BROKERS: Record<string, [string, string]> = {
  mock: ["Tidemark's mock", STEERED],
  kafka: [`Apache Kafka ${KAFKA_VERSION}`, STEERED],
  'kafka-defaults': [`Apache Kafka ${KAFKA_VERSION}`, '1 node, defaults'],
  'kafka-3': [`Apache Kafka ${KAFKA_3_VERSION}`, STEERED],
  kfake: ["franz-go's kfake, commit `01f206a7e32c`", '3 nodes, defaults'],
  librdkafka: ["librdkafka 2.16.0's mock", '3 nodes, defaults'],
}

/** Each row's set-up. The report names the client and its version. */
export const CLIENTS: Record<string, string> = {
  tidemark: 'push consumer',
  kafkajs: '`eachMessage`',
  platformatic: '`for await` over its stream',
  confluent: `\`eachMessage\`, librdkafka ${LIBRDKAFKA_VERSION}`,
  java: 'a `poll` loop',
  python: 'a `poll` loop',
  'franz-go': 'a `PollFetches` loop',
}

const MARKS = { passed: 'pass', failed: '**fail**', skipped: 'skip' }

function replaceBlock(page: string, name: string, table: string): string {
  const block = new RegExp(`(<!-- ${name} -->)[^]*(<!-- /${name} -->)`)
  return page.replace(block, (_, start, end) => `${start}\n\n${table}\n\n${end}`)
}

function casesTable(reports: ConformanceReport[]): string {
  const mark = ({ results }: ConformanceReport, id: string): string => {
    const result = results.find((entry) => entry.id === id)
    return result ? `${MARKS[result.status]}${result.unchecked ? ', in part' : ''}` : 'not run'
  }
  return markdownTable(
    ['Id', 'Case', ...Object.keys(CLIENTS)],
    listClientCases().map(({ id, title }) => [
      id,
      escapeMarkdown(title),
      ...reports.map((report) => mark(report, id)),
    ]),
  )
}

/** Rewrites what stands between the page's markers, as far as there are reports for it. */
export function withTables(page: string, reportOf: (name: string) => ConformanceReport | null): string {
  const published = page.split('\n').map((line) =>
    line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  )
  const rows = [...Object.keys(BROKERS), ...Object.keys(CLIENTS)].flatMap((name) => {
    const [report, key] = [reportOf(name), `\`${name}\``]
    if (report === null) return published.filter((cells) => cells[1] === key)
    const [subject, setUp] = BROKERS[name] ?? [escapeMarkdown(report.target), CLIENTS[name] ?? '']
    return [[subject, key, report.suite, setUp, ...Object.values(summarize(report)).map(String)]]
  })
  const header = ['Subject', '`NAME`', 'Cases', 'Set-up', 'Passed', 'Failed', 'Skipped']
  const updated = replaceBlock(page, 'totals', markdownTable(header, rows))
  const reports = Object.keys(CLIENTS).map(reportOf)
  return reports.every((report) => report !== null)
    ? replaceBlock(updated, 'cases', casesTable(reports))
    : updated
}
