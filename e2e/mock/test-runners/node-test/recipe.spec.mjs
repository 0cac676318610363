import assert from 'node:assert/strict'
import { test } from 'node:test'
import { startMockCluster } from 'tidemark/mock-broker'

async function clusterFor(t, options) {
  const cluster = await startMockCluster(options)
  t.after(async () => {
    await cluster.close()
    cluster.assertNoFindings()
  })
  return cluster
}

test('starts with what it is given', async (t) => {
  const cluster = await clusterFor(t, { topics: { orders: 3 } })
  await cluster.append('orders', [{ key: 'o-17', value: 'paid' }])
  assert.equal(String(cluster.records('orders')[0].value), 'paid')
})
