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
    config: CONFORMANCE_BROKER_CONFIG,
    // The cases commit odd offsets on purpose, which the mock would warn of.
    logger: silentLogger,
    ...more,
  })
  return {
    options: { name: 'Tidemark mock', brokers: cluster.brokers, controls: mockControls(cluster) },
    [Symbol.asyncDispose]: () => cluster.close(),
  }
}
