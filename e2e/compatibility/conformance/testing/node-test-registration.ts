// Run by registration.test.ts under node:test: one case passes, one fails and one is skipped.
import { after, test } from 'node:test'
import { registerConformance } from '@tidemark/conformance'
import { startMockCluster } from '@tidemark/mock-broker'

const cluster = await startMockCluster()
cluster.fault({ api: 'OffsetCommit' }, { error: 'UNKNOWN_SERVER_ERROR' })
after(() => cluster.close())
registerConformance(test, { brokers: cluster.brokers, only: ['FETCH-02', 'COMMIT-01', 'STORE-13'] })
