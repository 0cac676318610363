import { formatReport, listBrokerCases, runConformance } from '@tidemark/conformance'
import { apis, Connection, parseBrokers } from '@tidemark/shared'
import { expect, test } from 'vitest'
import { startMockTarget } from './mock-target.ts'

const GROUP_RESOURCE = 32

async function inventory(brokers) {
  const topics = new Set()
  const groups = []
  for (const address of parseBrokers(brokers)) {
    const connection = new Connection(address)
    for (const { name } of (await connection.request(apis.Metadata, { topics: null })).topics)
      topics.add(name)
    groups.push(...(await connection.request(apis.ListGroups, {})).groups.map(({ groupId }) => groupId))
    const { configResources } = await connection.request(apis.ListConfigResources, {
      resourceTypes: [GROUP_RESOURCE],
    })
    groups.push(...configResources.map(({ resourceName }) => resourceName))
    connection.close()
  }
  return { topics: [...topics].filter((name) => !name.startsWith('__')), groups }
}

test('the mock passes every case in full, and the run leaves only what was there', async () => {
  await using target = await startMockTarget({ topics: { 'tidemark-conformance-of-someone-else': 1 } })
  const { results } = await runConformance(target.options)
  expect(
    results.filter(({ status, unchecked, notRemoved }) => status !== 'passed' || unchecked || notRemoved),
  ).toEqual([])
  expect(results).toHaveLength(listBrokerCases().length)
  expect(await inventory(target.options.brokers)).toEqual({
    topics: ['tidemark-conformance-of-someone-else'],
    groups: [],
  })
})

test('a topic that the cluster will not delete is reported, and the case still passes', async () => {
  await using target = await startMockTarget({ config: { 'delete.topic.enable': false } })
  const report = await runConformance({ ...target.options, only: ['COMMIT-01'], prefix: 'mine' })
  expect(report.results[0].status).toBe('passed')
  expect(formatReport(report)).toMatch(
    /Could not remove:\n {2}topic mine-\S+ \(TOPIC_DELETION_DISABLED\)\n\n/,
  )
})

test('an aborted run rejects after removing what its cases made', async () => {
  await using target = await startMockTarget()
  const abort = new AbortController()
  const { brokers } = target.options
  // Without a clock control this case waits for a minute, so it is under way when the other one ends.
  const run = runConformance({
    brokers,
    only: ['EXPIRE-01', 'COMMIT-05'],
    signal: abort.signal,
    onProgress: () => abort.abort(new Error('enough')),
  })
  await expect(run).rejects.toThrow('enough')
  expect(await inventory(brokers)).toEqual({ topics: [], groups: [] })
})
