import { fileURLToPath } from 'node:url'
import { type MockCluster, type MockClusterOptions, startMockCluster } from '@tidemark/mock-broker'
import { silentLogger } from '@tidemark/shared'

/** The project in which Tidemark's built client and kafkajs are installed. */
export const PROJECT: string = fileURLToPath(new URL('../../..', import.meta.url))

/** The cases commit odd offsets on purpose, which the mock would warn of. */
export function startQuietMock(options: MockClusterOptions = {}): Promise<MockCluster> {
  return startMockCluster({ nodes: 3, logger: silentLogger, ...options })
}
