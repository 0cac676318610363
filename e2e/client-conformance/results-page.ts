import { type ConformanceReport, listClientCases, summarize } from '@tidemark/conformance'
import { LIBRDKAFKA_VERSION } from '../../bench/harness/toolchain.ts'
import { escapeMarkdown, markdownTable } from '../../packages/conformance/src/report/escape.ts'
import { KAFKA_VERSION } from '../kafka/index.ts'

const STEERED = '3 nodes, suite settings, controls'

/** Each row's subject and set-up. kfake is pinned by its go.mod, and librdkafka by the Python requirements. */
export const BROKERS: Record<string, [string, string]> = {
  mock: ["Tidemark's mock", STEERED],
  kafka: [`Apache Kafka ${KAFKA_VERSION}`, STEERED],
  kfake: ["franz-go's kfake, commit `01f206a7e32c`", '3 nodes, defaults'],
  librdkafka: ["librdkafka's mock, from confluent-kafka 2.16.2", '3 nodes, defaults'],
}

/** Each row's set-up. The report names the client and its version. */
export const CLIENTS: Record<string, string> = {
  tidemark: 'push consumer',
  kafkajs: '`eachMessage`',
  platformatic: '`for await` over its stream',
  confluent: `\`eachMessage\`, librdkafka ${LIBRDKAFKA_VERSION}`,
}

const MARKS = { passed: 'pass', failed: '**fail**', skipped: 'skip' }

/** Replaces what stands between the page's markers. */
export function withTables(page: string, reportOf: (name: string) => ConformanceReport): string {
  const counts = (name: string): string[] => Object.values(summarize(reportOf(name))).map(String)
  const totals = markdownTable(
    ['Subject', '`NAME`', 'Cases', 'Set-up', 'Passed', 'Failed', 'Skipped'],
    [
      ...Object.entries(BROKERS).map(([name, [subject, setUp]]) => [
        subject,
        `\`${name}\``,
        'broker',
        setUp,
        ...counts(name),
      ]),
      ...Object.entries(CLIENTS).map(([name, setUp]) => [
        escapeMarkdown(reportOf(name).target),
        `\`${name}\``,
        'client',
        setUp,
        ...counts(name),
      ]),
    ],
  )
  const reports = Object.keys(CLIENTS).map(reportOf)
  const cases = markdownTable(
    ['Id', 'Case', ...Object.keys(CLIENTS)],
    listClientCases().map(({ id, title }) => [
      id,
      escapeMarkdown(title),
      ...reports.map(({ results }) => {
        const result = results.find((entry) => entry.id === id)
        return result ? `${MARKS[result.status]}${result.unchecked ? ', in part' : ''}` : 'not run'
      }),
    ]),
  )
  return Object.entries({ totals, cases }).reduce(
    (text, [name, table]) =>
      text.replace(
        new RegExp(`(<!-- ${name} -->)[^]*(<!-- /${name} -->)`),
        (_, start, end) => `${start}\n\n${table}\n\n${end}`,
      ),
    page,
  )
}
