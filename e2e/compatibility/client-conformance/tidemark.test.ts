import { formatReport, listClientCases, runClientConformance } from '@tidemark/conformance'
import { expect, test } from 'vitest'
import { PROJECT, startQuietMock } from './testing/set-up.ts'

test('Tidemark passes every client case in full, and the run leaves nothing', {
  timeout: 600_000,
}, async () => {
  await using cluster = await startQuietMock()
  const report = await runClientConformance('tidemark', { brokers: cluster.brokers, directory: PROJECT })
  expect(
    report.results.map(({ id, status, unchecked, notRemoved }) => ({ id, status, unchecked, notRemoved })),
    formatReport(report),
  ).toEqual(listClientCases().map(({ id }) => ({ id, status: 'passed' })))
  expect(cluster.topics().filter((name) => !name.startsWith('__'))).toEqual([])
  expect(cluster.groups()).toEqual([])
})

test('a run removes a group that empties only a moment after its last member has left', async () => {
  await using cluster = await startQuietMock()
  const refusal = cluster.fault({ api: 'DeleteGroups', times: 4 }, { error: 'NON_EMPTY_GROUP' })
  const options = { brokers: cluster.brokers, directory: PROJECT, only: ['CLIENT-01'] }
  const report = await runClientConformance('tidemark', options)
  expect(refusal.hits).toBe(4)
  expect(formatReport(report)).not.toContain('Could not remove')
  expect(cluster.groups()).toEqual([])
})
