/** Sends a record with each codec through a new mock, and gives back the values that a consumer saw. */
module.exports = async function roundTrip({ createClient }, { startMockCluster }) {
  const cluster = await startMockCluster({ topics: { orders: 1 } })
  const client = createClient({ brokers: cluster.brokers })
  try {
    for (const compression of ['none', 'gzip', 'snappy', 'lz4', 'zstd']) {
      await client.producer({ compression }).send({ topic: 'orders', value: compression })
    }
    const seen = []
    await client.pushConsumer({
      groupId: 'billing',
      topics: ['orders'],
      commitIntervalMs: 20,
      onRecord: (record) => void seen.push(String(record.value)),
    })
    await cluster
      .group('billing')
      .waitForCommit({ topic: 'orders', partition: 0, nextOffset: 5n }, { timeoutMs: 30_000 })
    return seen.join()
  } finally {
    await client.close()
    await cluster.close()
  }
}
