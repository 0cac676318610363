import { CONFORMANCE_BROKER_CONFIG, type ConformanceOptions, mockControls } from '@tidemark/conformance'
import { type MockClusterOptions, startMockCluster } from '@tidemark/mock-broker'
import { silentLogger } from '@tidemark/shared'

/** A new mock cluster on which every case can run. */
export async function startMockTarget(
  more: MockClusterOptions = {},
): Promise<AsyncDisposable & { options: ConformanceOptions }> {
  const cluster = await startMockCluster({
    nodes: 3,
    strict: true,
    acls: [],
    // The cases commit odd offsets on purpose, which the mock would warn of.
    logger: silentLogger,
    ...more,
    config: { ...CONFORMANCE_BROKER_CONFIG, 'allow.everyone.if.no.acl.found': true, ...more.config },
  })
  return {
    options: { name: 'Tidemark mock', brokers: cluster.brokers, acls: true, controls: mockControls(cluster) },
    [Symbol.asyncDispose]: () => cluster.close(),
  }
}
