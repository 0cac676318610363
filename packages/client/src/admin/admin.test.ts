import { expect, test } from 'vitest'
import { virtualCluster } from '../cluster/testing/virtual-cluster.ts'
import { memoryOffsetStore } from '../stores/memory-store.ts'

const at = (nextOffset: bigint, partition = 0) => ({ topic: 'orders', partition, nextOffset })

test('a change whose response is lost is not reported as a conflict with itself', async () => {
  const { client, mock, run } = await virtualCluster()
  const { admin } = client
  for (const api of ['CreateTopics', 'CreatePartitions', 'DeleteTopics', 'DeleteGroups'] as const)
    mock.fault({ api, times: 1 }, { disconnect: 'after-apply' })
  expect(await run(admin.createTopics([{ topic: 'new' }]))).toEqual(['new'])
  await run(admin.createPartitions([{ topic: 'new', partitions: 2 }]))
  expect(await run(admin.deleteTopics(['new']))).toEqual(['new'])
  await run(admin.setOffsets('g', [at(0n)]))
  await run(admin.deleteGroups(['g']))
  expect(await run(admin.listGroups())).toEqual([])
})

test('the lag of all groups is gathered from every broker, through a coordinator move', async () => {
  const { client, mock, run } = await virtualCluster({ nodes: 3, topics: { orders: 3 } })
  const groups = ['a', 'b', 'c', 'd']
  await run(
    client.producer().sendMany([0, 1, 2].map((partition) => ({ topic: 'orders', partition, value: 'x' }))),
  )
  for (const groupId of groups) await run(client.admin.setOffsets(groupId, [at(0n), at(1n, 2)]))
  const [a] = await run(client.admin.describeGroups(['a']))
  await run(mock.group('a').moveCoordinator(a?.coordinator === 1 ? 2 : 1))
  mock.fault({ api: 'ListOffsets', times: 1 }, { error: 'NOT_LEADER_OR_FOLLOWER' })
  const rows = await run(client.admin.lag())
  expect(rows.map(({ groupId, lag }) => `${groupId} ${lag}`)).toEqual(
    groups.flatMap((id) => [`${id} 1`, `${id} null`, `${id} 0`]),
  )
})

test('a stored offset of a deleted or recreated topic has no lag', async () => {
  const { client, run } = await virtualCluster()
  const { admin } = client
  const store = memoryOffsetStore()
  await run(admin.setOffsets('g', [at(0n)], { store }))
  await run(admin.deleteTopics(['orders']))
  expect(await run(admin.lag('g', { store }))).toMatchObject([{ committed: 0n, logEnd: null, lag: null }])
  await run(admin.createTopics([{ topic: 'orders' }]))
  expect(await run(admin.lag('g', { store }))).toMatchObject([{ committed: null, logEnd: 0n, lag: null }])
})

test('a signal ends a call that is waiting', async () => {
  const { client, mock, run, failure } = await virtualCluster()
  const controller = new AbortController()
  const hold = mock.hold({ api: 'CreateTopics' }, 'before-apply')
  const creating = client.admin.createTopics([{ topic: 'new' }], { signal: controller.signal })
  await run(hold.reached)
  controller.abort()
  expect(await failure(creating)).toMatchObject({
    error: { code: 'ABORTED', outcomeUnknown: true },
    tookMs: 0,
  })
})

test('refuses a Map of configs, which would read as empty, and a controller in place of its signal', async () => {
  const { client, mock, failure } = await virtualCluster()
  const { admin } = client
  const config = new Map([['retention.ms', 1000]])
  const problemOf = async (call) => (await failure(call)).error.message
  expect(await problemOf(admin.alterConfigs({ topic: 'orders' }, config))).toContain(
    '"changes" must be an object',
  )
  expect(await problemOf(admin.createTopics([{ topic: 'new', config }]))).toContain(
    '"topics.0.config" must be an object',
  )
  expect(await problemOf(admin.listTopics({ signal: new AbortController() }))).toContain(
    '"signal" must be an AbortSignal',
  )
  expect(mock.topics()).toEqual(['orders'])
})
