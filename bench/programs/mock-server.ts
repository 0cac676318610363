// The mock in a process of its own. It ends with the harness.
import { type MockClusterOptions, startMockCluster } from '@tidemark/mock-broker'

process.on('disconnect', () => process.exit())
process.once('message', async (options: MockClusterOptions) => {
  const cluster = await startMockCluster({ ...options, config: { 'tidemark.max.log.bytes': 8 * 2 ** 30 } })
  process.send?.(cluster.brokers)
})
