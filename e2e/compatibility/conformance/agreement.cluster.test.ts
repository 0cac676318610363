import { compareReports, formatReport, runConformance } from '@tidemark/conformance'
import { expect, test } from 'vitest'
import { describeOwnKafka } from '../../support/kafka/index.ts'
import { startKafkaTarget } from './kafka-target.ts'
import { startMockTarget } from './mock-target.ts'

async function reportOf(start) {
  await using target = await start()
  return await runConformance(target.options)
}

describeOwnKafka('the broker suite', () => {
  test('real Kafka passes every case in full, and the mock differs from it nowhere', {
    timeout: 600_000,
  }, async () => {
    const real = await reportOf(startKafkaTarget)
    const shortfalls = real.results.filter(
      ({ status, unchecked, notRemoved }) => status !== 'passed' || unchecked || notRemoved,
    )
    expect(
      shortfalls.map(({ id }) => id),
      formatReport({ ...real, results: shortfalls }),
    ).toEqual([])
    const { same, different, notCompared } = compareReports(real, await reportOf(startMockTarget))
    expect({ different, notCompared }).toEqual({ different: [], notCompared: [] })
    expect(same.filter((id) => !id.startsWith('WIRE')).length).toBeGreaterThanOrEqual(112)
  })
})
