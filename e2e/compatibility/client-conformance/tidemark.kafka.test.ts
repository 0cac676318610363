import { formatReport, runClientConformance } from '@tidemark/conformance'
import { expect, test } from 'vitest'
import { describeKafka, kafkaBrokers } from '../../support/kafka/index.ts'
import { PROJECT } from './testing/set-up.ts'

describeKafka('client cases', () => {
  test('the proxy stages its faults in front of real Kafka as it does for the mock', {
    timeout: 300_000,
  }, async () => {
    const only = ['CLIENT-03', 'CLIENT-08', 'CLIENT-16', 'CLIENT-17', 'F1', 'F2', 'F9', 'F10']
    const report = await runClientConformance('tidemark', {
      brokers: kafkaBrokers(),
      directory: PROJECT,
      only,
    })
    expect(
      report.results.map(({ id, status }) => [id, status]),
      formatReport(report),
    ).toEqual(only.map((id) => [id, 'passed']))
  })
})
