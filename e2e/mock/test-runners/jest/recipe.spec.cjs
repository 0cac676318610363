const { startMockCluster } = require('tidemark/mock-broker')

let cluster

beforeEach(async () => {
  cluster = await startMockCluster({ topics: { orders: 3 } })
})

afterEach(async () => {
  await cluster.close()
  cluster.assertNoFindings()
})

test('starts with what it is given', async () => {
  await cluster.append('orders', [{ key: 'o-17', value: 'paid' }])
  expect(cluster.records('orders').map(({ value }) => String(value))).toEqual(['paid'])
})
