// The mock in a process of its own. It ends with the harness.
import { startMockCluster } from '@tidemark/mock-broker'

process.on('disconnect', () => process.exit())
const { brokers } = await startMockCluster({ config: { 'tidemark.max.log.bytes': 8 * 2 ** 30 } })
process.send?.(brokers)
