// The mock in a process of its own. It ends with the harness.
import { startMockCluster } from '@tidemark/mock-broker'

process.on('disconnect', () => process.exit())
process.send?.((await startMockCluster()).brokers)
